#!/bin/bash
# One hybrid MPI and OpenMP run, which requeues itself at the time limit until it is finished.
#   sbatch --nodes 4 --cpus-per-task 48 jobs/classify.slurm --db db.h5 -q reads.fq.gz -o result.h5
# LAUNCHER is srun (default) or mpirun; NCDSEQ is the program. srun uses PMIx unless SLURM_MPI_TYPE names another.
#SBATCH --job-name=ncdseq
#SBATCH --ntasks-per-node=1
#SBATCH --time=24:00:00
#SBATCH --signal=B:USR1@180
#SBATCH --requeue
#SBATCH --open-mode=append
set -u

if [[ ${LAUNCHER:-srun} == mpirun ]]; then
  launch=(mpirun --bind-to none -np "$SLURM_NTASKS")
  # Intel's mpirun is a shell script around this, and the warning below would kill it.
  if [[ $(mpirun --version 2>&1) == *Intel* ]]; then launch[0]=mpiexec.hydra; fi
else
  launch=(srun --mpi="${SLURM_MPI_TYPE:-pmix}" --kill-on-bad-exit --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}")
fi
"${launch[@]}" "${NCDSEQ:-ncdseq}" classify "$@" &
run=$!

# Slurm warns only this shell. Either launcher passes the signal on, and ncdseq stops with status 75.
trap 'kill -USR1 "$run"; warned=1' USR1
wait "$run"
status=$?
if [[ -v warned ]]; then
  wait "$run"
  status=$?
fi
if ((status == 75)); then scontrol requeue "$SLURM_JOB_ID"; fi
exit "$status"
