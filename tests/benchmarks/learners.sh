#!/usr/bin/env bash
# usage: learners.sh CORPUS_FOLDER [PART...]
# Prints the learner benchmarks as Markdown. The parts are weka, peers (after weka), live,
# threads, classes, checkpoints, append, rows, missing and wide; the default is all. Run it on an
# idle machine.
#
#   BUILD  a Release build with the target learner_benchmark (default: build)
#   PEERS  a conda environment for the peers, made by micromamba if absent (default: BUILD/peers)
#   SETS   data sets in place of the ten published ones
#   WORK   a folder that keeps WEKA's times between runs (default: none, so WEKA is timed anew)
set -euo pipefail

here=$(dirname "$(realpath "$0")")
corpus=${1:?usage: learners.sh CORPUS_FOLDER [PART...]}
shift
(($#)) || set -- weka peers live threads classes checkpoints append rows missing wide
build=${BUILD:-$here/../../build}
peers=${PEERS:-$build/peers}
read -ra sets <<<"${SETS-}"
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
work=${WORK:-$scratch}

for part in "$@"; do
  printf '\n### %s\n\n' "$part"
  if [[ $part == peers ]]; then
    "$here/../../run" setup r-cran-ranger >&2
    [[ -d $peers ]] || micromamba create --yes --quiet --prefix "$peers" --channel conda-forge \
      python=3.12 scikit-learn=1.7 scikit-learn-intelex >&2
    OMP_NUM_THREADS=1 env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE \
      "$peers/bin/python" -W ignore "$here/peers.py" "$work"
  else
    "$build/bin/learner_benchmark" "$part" "$corpus" "$work" "${sets[@]}"
  fi
  echo "$part done after $SECONDS s" >&2
done
