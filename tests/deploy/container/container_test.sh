#!/usr/bin/env bash
# usage: container_test.sh [FOLDER_OF_DEBS]
# Builds the image, from the given packages or else from source, and uses it as a plant would.
set -euo pipefail
# podman's cache does not notice that the packages have changed.
[[ $# == 0 ]] || packages=(--no-cache --build-context "packages=$(realpath "$1")")
cd "$(dirname "$0")/../../.."
source tests/deploy/container/engine.sh
source tests/deploy/container/expect.sh

name=forewarn-test-$$
image=localhost/$name
folder=$(mktemp -d)
clean_up() {
  (($? == 0)) || "${engine[@]}" logs --tail 20 "$name" || true
  {
    "${engine[@]}" rm --force "$name" || true
    "${engine[@]}" volume rm "$name" || true
    "${engine[@]}" rmi "$image" || true
  } &>/dev/null
  rm -r "$folder"
}
trap clean_up EXIT

locked_down=("${run_flags[@]}" --read-only --tmpfs /tmp --cap-drop all --security-opt no-new-privileges)
inside() { "${engine[@]}" exec "$name" "$@"; }

# Runs a shell command in another container, which has the server's network but not its volume:
# only the certificate and the token that were copied out of it.
remote() {
  "${engine[@]}" run --rm "${locked_down[@]}" --no-healthcheck --network "container:$name" \
    --volume "$folder:/keys:ro" --env FOREWARN_CERTIFICATE=/keys/server.crt \
    --env FOREWARN_TOKEN_FILE=/keys/admin.token "$image" bash -o pipefail -c "$1"
}

send() { remote "forewarn simulate --noise 1 --samples $1 | forewarn send line1 - --target-error 1% --planned-samples 2000"; }

"${engine[@]}" build "${build_flags[@]}" "${packages[@]}" --build-arg "BASE_IMAGE=$base_image" \
  --tag "$image" .

# A network of its own lets the server listen as it does by default without being exposed.
"${engine[@]}" run --detach --name "$name" "${locked_down[@]}" --network none \
  --volume "$name:/data" "$image" >/dev/null
patience=60 expect "the server becomes healthy" 0 '' inside forewarn-server --check-health
expect "it does not run as root" 0 '^10001$' inside stat --format %u /proc/1
expect "its secrets are private" 0 $'^600\n600$' inside stat --format %a admin.token server.key
expect "the CLI works inside the container" 0 '' inside forewarn status

chmod 755 "$folder"
for file in server.crt admin.token; do inside cat "$file" >"$folder/$file"; done
tr 'a-z0-9' 'b-za1-90' <"$folder/admin.token" >"$folder/wrong.token"
chmod 644 "$folder"/*
expect "the installed package analyses a file" 0 '"verdict": ?"VERDICT_STOP"' remote \
  'forewarn simulate --noise 1 --samples 500 >/tmp/a.csv && forewarn analyze /tmp/a.csv --target-error 1% --planned-samples 2000 --json'
expect "plain text is refused" 3 'TLS|certificate' remote \
  'unset FOREWARN_CERTIFICATE FOREWARN_TOKEN_FILE; forewarn check line1'
expect "no token is refused" 3 'token' remote 'unset FOREWARN_TOKEN_FILE; forewarn check line1'
expect "a wrong token is refused" 3 'token' remote \
  'FOREWARN_TOKEN_FILE=/keys/wrong.token forewarn check line1'

expect "samples stream in" 0 '' send 500
patience=180 expect "polling shows STOP" 2 'STOP' remote 'forewarn check line1'

expect "more samples are acknowledged" 0 '' send 2000
"${engine[@]}" kill --signal KILL "$name" >/dev/null
expect "the server dies" 0 '^137$' "${engine[@]}" wait "$name"
"${engine[@]}" start "$name" >/dev/null
patience=60 expect "it restarts on the same volume" 0 '' inside forewarn-server --check-health
expect "the old keys find every acknowledged sample" 0 '^2000$' remote \
  'forewarn export line1 2>/dev/null | tail -n +2 | wc -l'
patience=180 expect "the checkpoints are completed" 0 CHECKPOINT_STATE_CURRENT \
  remote 'forewarn show line1 --json'
expect "the verdict stands" 2 'STOP' remote 'forewarn check line1'

"${engine[@]}" stop "$name" >/dev/null
expect "SIGTERM ends it cleanly" 0 '^0$' "${engine[@]}" wait "$name"
"${engine[@]}" logs "$name" &>"$folder/log"
expect "the log was captured" 0 '' grep 'listening on' "$folder/log"
expect "the token is not in the log" 1 '' grep --fixed-strings --file "$folder/admin.token" "$folder/log"

# The same server on a small file system, which another file then fills.
"${engine[@]}" rm "$name" >/dev/null
"${engine[@]}" run --detach --name "$name" "${locked_down[@]}" --network none --volume "$name:/data" \
  --tmpfs /small:size=32m,mode=1777 --env FOREWARN_DB=/small/forewarn.db \
  --env FOREWARN_CERTIFICATE=/small/server.crt --env FOREWARN_TOKEN_FILE=/small/admin.token \
  "$image" >/dev/null
send_inside() { inside bash -c 'forewarn simulate --samples 90 | forewarn send line1 -'; }
patience=60 expect "it starts on a small disk" 0 '' inside forewarn status
expect "the disk fills" 1 'No space' inside cp /dev/zero /small/filler
expect "a full disk refuses samples" 1 'disk is full' send_inside
expect "a full disk serves reads" 0 '' inside forewarn status
inside rm /small/filler
expect "samples are stored once there is room" 0 '' send_inside
