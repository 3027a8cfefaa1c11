#!/bin/bash
# Submits one run as a Slurm array of shards, each of which requeues itself, and a job that then merges them.
#   jobs/shards.sh 100 result.h5 --db db.h5 -q reads.fq.gz
# SBATCH_OPTIONS adds to both jobs' options, such as "--partition long --cpus-per-task 16"; NCDSEQ is the program.
set -euo pipefail
count=$1
result=$2
shift 2
read -ra options <<<"${SBATCH_OPTIONS:-}"
last_options=()
for option in "${options[@]}"; do [[ $option == --array=* ]] || last_options+=("$option"); done
mkdir -p "$result.shards"
shards=$(printf %q "$result.shards")
classify=$(printf '%q ' bash "$(realpath "$(dirname "$0")")/classify.slurm" "$@")

array=$(sbatch --parsable --job-name=ncdseq-shard --array="1-$count" --ntasks=1 --signal=B:USR1@180 --requeue \
  --open-mode=append "${options[@]}" \
  <<<"#!/bin/bash"$'\n'"exec $classify --shard \$SLURM_ARRAY_TASK_ID/$count -o $shards/\$SLURM_ARRAY_TASK_ID.h5")
# afterany, because merge names the shards that are missing.
sbatch --job-name=ncdseq-merge "${last_options[@]}" --dependency="afterany:${array%%;*}" \
  <<<"#!/bin/bash"$'\n'"$(printf '%q ' "${NCDSEQ:-ncdseq}" merge -o "$result") $shards/*.h5"
