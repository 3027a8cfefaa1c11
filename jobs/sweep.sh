#!/bin/bash
# Submits a sweep as a Slurm array, and a job that then collects it. Submit again to finish what is left.
#   jobs/sweep.sh table.tsv PLAN.toml [sweep options]
# SBATCH_OPTIONS adds to both jobs' options, such as "--partition long --cpus-per-task 16"; NCDSEQ is the program.
set -euo pipefail
table=$1
shift
sweep=$(printf '%q ' "${NCDSEQ:-ncdseq}" sweep "$@")
read -ra options <<<"${SBATCH_OPTIONS:-}"
last_options=()
for option in "${options[@]}"; do [[ $option == --array=* ]] || last_options+=("$option"); done

tasks=$("${NCDSEQ:-ncdseq}" sweep "$@" --count)
array=$(sbatch --parsable --job-name=ncdseq-sweep --array="1-$tasks" --signal=B:USR1@180 "${options[@]}" \
  <<<"#!/bin/bash"$'\n'"exec $sweep")
# afterany, because the table names the tasks that did not finish.
sbatch --job-name=ncdseq-collect "${last_options[@]}" --dependency="afterany:${array%%;*}" \
  <<<"#!/bin/bash"$'\n'"$sweep --collect >$(printf %q "$table")"
