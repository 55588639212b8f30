# shellcheck shell=bash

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
