#!/usr/bin/env bash
# Rebuilds the bundled model from the data beside the checkout. Needs the extras `train` and `accurate`.
# Usage: recipes/bundled.sh [TRAIN [OUTPUT [OPTION...]]]
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
shared=$root/../shared
train=${1:-$shared/corpus/train.jsonl.gz}
output=${2:-$root/src/meshtag/data/model}
shift $(($# < 2 ? $# : 2))

meshtag train stack "$train" -o "$output" \
  --valid "$shared/corpus/valid.jsonl.gz" \
  --unlabelled "$shared/corpus/unlabelled.jsonl.gz" \
  --mesh "$shared/mesh" \
  --set seed=0 --set neighbours.records=40000 --set accurate=encoder "$@"
