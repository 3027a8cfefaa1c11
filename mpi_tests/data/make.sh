#!/usr/bin/env bash
# Writes a small database and result in the current format version, with the tables that they export to.
# Run it once for each new version, and keep the files of the older ones: test_own_files.py opens them all.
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
mv database.h5 "format-$version-database.h5"
mv result.h5 "format-$version-result.h5"
