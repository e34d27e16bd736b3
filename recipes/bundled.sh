#!/usr/bin/env bash
# Rebuilds the bundled model from the data in $SHARED, by default beside the checkout.
# Needs the extras `train` and `accurate`.
# Usage: recipes/bundled.sh [TRAIN [OUTPUT [OPTION...]]]
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
shared=${SHARED:-$root/../shared}
corpus=$shared/corpus
train=("$corpus/train.jsonl.gz" "$corpus/train-more.jsonl.gz")
[ $# -eq 0 ] || train=("$1")
output=${2:-$root/src/meshtag/data/model}
shift $(($# < 2 ? $# : 2))

# With options of your own, the accurate profile is left out unless they ask for it.
[ $# -gt 0 ] || set -- --set accurate=encoder --set encoder.length=72 --set encoder.condensed=true \
  --set encoder.records=22000

meshtag train stack "${train[@]}" -o "$output" \
  --valid "$corpus/valid.jsonl.gz" --valid "$corpus/valid-random.jsonl.gz" \
  --unlabelled "$corpus/unlabelled.jsonl.gz" --headings-only "$corpus/headings-only.tsv.gz" \
  --mesh "$shared/mesh" \
  --set seed=0 --set candidates=256 --set reranker_records=22000 --set epochs=6 \
  --set linear.weights=2000000 --set neighbours.records=62000 "$@"
