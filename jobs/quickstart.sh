#!/usr/bin/env bash
# Installs what is missing, builds build/ncdseq, classifies examples/ under mpirun and prints the calls.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/setup.sh"
# shellcheck disable=SC2119 # CMake needs no option here.
set_up

launcher=(mpirun -np 2)
if [[ $(mpirun --version 2>&1) == *open-mpi* ]]; then
  # Open MPI would bind each rank to one core, and refuse two ranks on a one-core machine.
  launcher+=(--bind-to none --oversubscribe)
fi

say "classifying 16S genes of known origin (examples/truth.tsv) into build/example.h5"
"${launcher[@]}" build/ncdseq classify -r examples/references.fa.gz --labels examples/labels.tsv \
  --compressor gzip -q examples/queries.fa -o build/example.h5 --force
build/ncdseq export build/example.h5 --format calls
