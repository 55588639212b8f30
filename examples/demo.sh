#!/usr/bin/env bash
# Streams three simulated inspection stations to the server in FOREWARN_SERVER. `./run` runs this.
set -euo pipefail

# usage: stream STATION DESCRIPTION SIMULATE_FLAGS...
stream() {
  printf '\n== %s: %s\n' "$1" "$2"
  forewarn simulate --samples 1000 --rules 2 "${@:3}" |
    forewarn send "$1" - --target-error 12% --planned-samples 5000 --wait
}

echo "Three stations plan to label 5,000 parts each, and need an error of 12% or less."
echo "Each sends its first 1,000 to the server at $FOREWARN_SERVER."
stream learnable "the features show what the operator judges by" --features 74
stream missing-information "the operator judges by size and contrast, which no feature measures" \
  --withhold size,contrast
stream random-labels "the operator tosses a coin" --noise 1

printf '\n== forewarn status\n'
forewarn status

printf '\n== forewarn model learnable -o learnable.onnx\n'
forewarn model learnable -o learnable.onnx
printf '\n== forewarn validate learnable, on 2,000 new parts\n'
forewarn simulate --samples 2000 --rules 2 --features 74 --seed 1 | forewarn validate learnable -
printf '\nNow try a file of your own: ./run analyze FILE.csv --target-error 5%%\n'
