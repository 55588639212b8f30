#!/usr/bin/env bash
# usage: with_server.sh COMMAND...
# Runs the command with FOREWARN_SERVER naming a server of its own, on a free loopback port and with
# a database that is deleted afterwards. forewarn-server must be on the PATH.
set -euo pipefail

# Settings meant for a real server must not reach this one.
unset "${!FOREWARN_@}"

folder=$(mktemp -d)
touch "$folder/log"
forewarn-server --listen 127.0.0.1:0 --db "$folder/forewarn.db" 2>"$folder/log" &
server=$!
trap 'kill "$server" 2>/dev/null && wait "$server" || true; rm -r "$folder"' EXIT

until [[ $(<"$folder/log") =~ listening\ on\ (127\.0\.0\.1:[0-9]+) ]]; do
  if ! kill -0 "$server" 2>/dev/null; then
    cat "$folder/log" >&2
    exit 1
  fi
  sleep 0.05
done
FOREWARN_SERVER=${BASH_REMATCH[1]} "$@"
