"""Schedulers and launchers that the tests have only stand-ins for."""

import os
import signal
import subprocess

import pytest
from harness import NCDSEQ, ROOT, environment, ncdseq
from hosts import script
from long_run import has_progress


def with_programs(folder, programs, **variables):
    """An environment in which these shell scripts come first."""
    for name, text in programs.items():
        script(folder / name, f"#!/bin/bash\n{text}\n")
    return environment(PATH=f"{folder}:{os.environ['PATH']}", **variables)


def test_pbs_resubmits_to_its_queue_and_account(tmp_path):
    status = """Job Id: 7.server
    Job_Name = ncdseq
    queue = routed
    Account_Name = lab 12
    Resource_List.ncpus = 64
    Resource_List.select = 4:ncpus=16
    project = genomes"""
    programs = {"mpirun": "exit 75", "qstat": f"echo '{status}'", "qsub": 'printf "%s\\n" "$@"'}
    job = {"PBS_O_WORKDIR": str(tmp_path), "PBS_O_QUEUE": "long", "PBS_JOBID": "7.server", "CONFIG": "run.toml"}
    done = subprocess.run(
        ["bash", ROOT / "jobs" / "classify.pbs"],
        env=with_programs(tmp_path, programs, **job),
        capture_output=True,
        text=True,
    )
    words = done.stdout.splitlines()
    options = dict(zip(words[::2], words[1::2]))
    assert done.returncode == 75 and options.pop("-v").startswith("CONFIG=run.toml,")
    assert options == {"-q": "long", "-A": "lab 12", "-P": "genomes", "-l": "select=4:ncpus=16"}


def test_a_job_requeues_under_intels_launcher(tmp_path, long_run):
    programs = {
        "mpirun": '[[ $1 == --version ]] && echo "Intel(R) MPI Library" && exit; mpiexec.hydra "$@"; exit',
        "mpiexec.hydra": 'shift 4; exec "$@"',
        "scontrol": 'echo "$@"',
    }
    variables = with_programs(
        tmp_path, programs, LAUNCHER="mpirun", SLURM_NTASKS="1", SLURM_JOB_ID="7", NCDSEQ=str(NCDSEQ)
    )
    options = long_run.job(tmp_path / "r.h5", "--tile-queries", 32, "--tile-references", 400)[1:]
    job = ["bash", ROOT / "jobs" / "classify.slurm", *map(str, options)]
    with subprocess.Popen(job, env=variables, stdout=subprocess.PIPE, text=True) as shell:
        while not has_progress(tmp_path / "r.h5"):
            assert shell.poll() is None
        shell.send_signal(signal.SIGUSR1)
        assert (shell.stdout.read(), shell.wait()) == ("requeue 7\n", 75)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one CPU cannot be left idle")
def test_grid_engines_slots_bound_the_threads(tmp_path, community, database):
    job = ("classify", "--db", database, "-q", community.queries, "--dry-run")
    for slots in "12":
        log = ncdseq(*job, env={"NSLOTS": slots, "OMP_NUM_THREADS": ""}, cwd=tmp_path).stderr
        assert f"and {slots} threads in all" in log
