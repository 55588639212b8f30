#!/usr/bin/env bash
# After `./run package`: builds the example station as a project of its own, through find_package
# and through FetchContent from this repository's HEAD, and runs each against a real server.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cp "$root/tests/deploy/consumer/CMakeLists.txt" "$root/examples/station.cc" "$folder"

# usage: consume NAME CMAKE_FLAGS...
consume() {
  local build=$folder/$1
  cmake -S "$folder" -B "$build" -G Ninja --log-level=WARNING "${@:2}"
  cmake --build "$build" | sed '/^\[[0-9]*\/[0-9]*\]/d'
  # shellcheck disable=SC2016
  PATH=$root/build/bin:$PATH "$root/examples/with_server.sh" bash -ec \
    '"$0/my_station" "$FOREWARN_SERVER" "$0/spool"; forewarn show example-cpp --json >"$0/shown"' "$build"
  python3 -c 'import json, sys; assert json.load(sys.stdin)["sample_count"] == 300' <"$build/shown"
  echo "ok: $1"
}

dpkg-deb --extract "$root"/build/packages/libforewarn-dev_*.deb "$folder/installed"
consume find_package -DCMAKE_PREFIX_PATH="$folder/installed/usr"
consume FetchContent -DFOREWARN_GIT_URL="file://$root" \
  -DFOREWARN_GIT_TAG="$(git -C "$root" rev-parse HEAD)"
