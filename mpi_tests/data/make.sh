#!/usr/bin/env bash
# Writes a small database, a model and their results in the current format version, with the tables that they export to.
# Run it once for each new version, and keep the files of the older ones: the tests open them all.
set -euo pipefail
cd "$(dirname "$0")"
ncdseq=$(realpath "${NCDSEQ:-../../build/ncdseq}")
examples=../../examples

# The commands are recorded in the files, so they name only relative paths.
"$ncdseq" build -r $examples/queries.fa --labels $examples/truth.tsv --sampling balanced --rank phylum --per-class 3 \
  -o database.h5 --force --quiet
"$ncdseq" classify --db database.h5 -q $examples/queries.fa --subsample 4 -k 2 -o result.h5 --force --quiet
version=$(h5dump -a format_version result.h5 | sed -n 's/^ *(0): //p')
"$ncdseq" export result.h5 --format hits -o "format-$version-hits.tsv"
"$ncdseq" train -r $examples/queries.fa --labels $examples/truth.tsv --ranks superkingdom phylum --window 60 --layers 1 \
  --width 4 --inner-width 4 --filter-width 2 --steps 50 -o model.h5 --force --quiet
"$ncdseq" classify --model model.h5 -q $examples/queries.fa -o "format-$version-model-result.h5" --force --quiet
"$ncdseq" build -r $examples/queries.fa --labels $examples/truth.tsv --compressor dna -o "format-$version-dna.h5" \
  --force --quiet
"$ncdseq" classify --db "format-$version-dna.h5" -q $examples/references.fa.gz --subsample 40 \
  -o "format-$version-dna-result.h5" --force --quiet
gzip -9nf "format-$version-dna.h5"
mv model.h5 "format-$version-model.h5"
mv database.h5 "format-$version-database.h5"
mv result.h5 "format-$version-result.h5"
