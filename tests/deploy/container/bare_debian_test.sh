#!/usr/bin/env bash
# Proves the README's two commands on a bare Debian 12 that has nothing but the committed files.
set -euo pipefail
cd "$(dirname "$0")/../../.."
source tests/deploy/container/engine.sh

git archive --prefix=src/ HEAD |
  "${engine[@]}" run --rm --interactive "${run_flags[@]}" "${online_flags[@]}" "$base_image" \
    bash -ec 'tar -x -C /; cd /src; time ./run; time ./run test'
