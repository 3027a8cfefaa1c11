"""The job scripts, on a real one-node Slurm without a default partition."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from harness import NCDSEQ, ROOT, answers, environment, ncdseq, rows_of
from long_run import has_progress, resumed_percent

pytestmark = [
    pytest.mark.skipif(os.geteuid() != 0, reason="a test Slurm needs root"),
    pytest.mark.skipif(not all(map(shutil.which, ("slurmctld", "munged"))), reason="not installed: slurm-wlm, munge"),
]
PARTITION = "--partition=all"
SBATCH = ("sbatch", "--parsable", PARTITION, "--ntasks-per-node=2")


def wait_until(condition, describe=lambda: ""):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline, describe()
        time.sleep(0.02)


@pytest.fixture(scope="module")
def slurm():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, open(f"{folder}/log", "w") as log:
        script = Path(__file__).with_name("slurm.sh")
        daemons = subprocess.Popen(["bash", script, folder, str(port)], stdout=log, stderr=log)

        def run(*args, cwd=None, **variables):
            env = environment(SLURM_CONF=f"{folder}/slurm.conf", NCDSEQ=str(NCDSEQ), **variables)
            done = subprocess.run(list(map(str, args)), env=env, cwd=cwd, capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
            return done.stdout.strip()

        try:
            wait_until(Path(folder, "slurmd.pid").exists, Path(log.name).read_text)
            wait_until(lambda: run("sinfo", "--noheader", "--format=%T") == "idle", Path(log.name).read_text)
            yield run
            run("scancel", "--me")
        finally:
            daemons.terminate()
            daemons.wait()


def drain(slurm):
    wait_until(lambda: not slurm("squeue", "--noheader"), lambda: slurm("squeue"))


@pytest.mark.parametrize("launcher", ["srun", "mpirun"])
def test_a_hybrid_run_requeues_itself(tmp_path, slurm, long_run, launcher):
    output = tmp_path / "r.h5"
    # Tiny tiles slow the run, so that the warning surely comes before its end.
    options = long_run.job(output, "--tile-queries", 32, "--tile-references", 400)[1:]
    script = ROOT / "jobs" / "classify.slurm"
    job = slurm(*SBATCH, script, *options, cwd=tmp_path, LAUNCHER=launcher)
    log = (tmp_path / f"slurm-{job}.out").read_text
    wait_until(lambda: has_progress(output), log)
    slurm("scancel", "--batch", "--signal=USR1", job)  # What Slurm sends ahead of the time limit.
    wait_until(lambda: slurm("squeue", "--noheader", "--format=%T") in ("PENDING", ""), log)
    assert "Restarts=1" in slurm("scontrol", "show", "job", job), log()
    drain(slurm)
    assert "stopped by SIGUSR1" in log() and "2 ranks and 2 threads" in log() and resumed_percent(log()) > 0
    assert answers(output) == long_run.expected


def test_a_job_submitted_from_an_interactive_shell_is_one_run(tmp_path, slurm, community, database):
    options = ("--db", database, "-q", community.queries, "-o", tmp_path / "r.h5")
    submit = (*SBATCH, ROOT / "jobs" / "classify.slurm", *options)
    job = slurm(*submit, cwd=tmp_path, SLURM_PTY_PORT="40000")
    drain(slurm)
    assert "Restarts=0" in slurm("scontrol", "show", "job", job)
    assert "2 ranks" in (tmp_path / f"slurm-{job}.out").read_text() and (tmp_path / "r.h5").exists()


def test_srun_without_mpi_is_refused(tmp_path, slurm, community, database):
    job = (NCDSEQ, "classify", "--db", database, "-q", community.queries, "-o", tmp_path / "r.h5")
    with pytest.raises(AssertionError, match="rank 0 of 1"):
        slurm("srun", PARTITION, "--mpi=none", "--ntasks=2", *job)
    assert not list(tmp_path.iterdir())


def test_an_array_sweep_is_collected(tmp_path, slurm, community):
    plan = tmp_path / "my plan.toml"
    plan.write_text("[grid]\nseed = [1, 2, 3]\nper-class = [10, 20]\n")
    slurm(
        ROOT / "jobs" / "sweep.sh",
        "table.tsv",
        plan,
        *community.references,
        "-q",
        community.queries,
        cwd=tmp_path,
        SBATCH_OPTIONS=PARTITION,
    )
    drain(slurm)
    rows = rows_of((tmp_path / "table.tsv").read_text())
    assert {(row["task"], row["status"]) for row in rows} >= {(task, "finished") for task in "123"}
    assert all(row["status"] != "unfinished" for row in rows)


@pytest.mark.parametrize("launcher", ["srun", "mpirun"])
def test_an_array_of_shards_is_merged(tmp_path, slurm, community, database, launcher):
    options = ("--db", database, "-q", community.queries)
    slurm(
        ROOT / "jobs" / "shards.sh",
        3,
        "my result.h5",
        *options,
        cwd=tmp_path,
        LAUNCHER=launcher,
        SBATCH_OPTIONS=f"{PARTITION} --array=1-3%2",
    )
    drain(slurm)
    assert len(list(tmp_path.glob("slurm-*.out"))) == 4
    ncdseq("classify", *options, "-o", tmp_path / "whole.h5")
    assert answers(tmp_path / "my result.h5") == answers(tmp_path / "whole.h5")
