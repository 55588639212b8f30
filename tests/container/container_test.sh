#!/usr/bin/env bash
# usage: container_test.sh [FOLDER_OF_DEBS]
# Builds the image, from the given packages or else from source, and uses it as a plant would.
set -euo pipefail
[[ $# == 0 ]] || packages=(--build-context "packages=$(realpath "$1")")
cd "$(dirname "$0")/../.."
source tests/container/engine.sh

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

# usage: expect WHAT EXIT_CODE PATTERN COMMAND...
# Tries for `patience` seconds until the command ends with that code and its output matches.
expect() {
  local deadline=$((SECONDS + ${patience:-0})) code output
  while true; do
    code=0
    output=$("${@:4}" 2>&1) || code=$?
    [[ $code == "$2" && $output =~ $3 ]] && break
    if ((SECONDS >= deadline)); then
      printf 'FAILED: %s\nwanted exit code %s and /%s/, got %s and:\n%s\n' "$1" "$2" "$3" "$code" "$output"
      exit 1
    fi
    sleep 0.5
  done
  echo "ok: $1"
}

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
