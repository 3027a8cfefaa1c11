"""Whatever happens to a run, the same command finishes it with the same result."""

import fcntl
import os
import random
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import h5py
import pytest
from harness import Community, answers, command, export, ncdseq, refused, write_fasta
from long_run import LongRun, Running, has_progress, kill_at_random, resumed_percent, workspace_of


@pytest.fixture
def output(tmp_path):
    return tmp_path / "r.h5"


def finish(run, output, **options):
    log = ncdseq(*run.job(output), **options).stderr
    assert answers(output) == run.expected
    assert not workspace_of(output).exists()
    return log


def stop_partway(run, output):
    """Leaves finished rows in the journal and open evidence in the snapshot."""
    running = Running(output.with_suffix(".log"), *run.job(output, "--threads", 1))
    journal = workspace_of(output) / "scoring.journal"
    assert running.wait_for(lambda: journal.exists() and journal.stat().st_size > 0)
    running.process.terminate()
    assert running.process.wait() == 75


@pytest.mark.parametrize("run", ["long_run", "long_dna_run"])
def test_kills_at_random_moments(request, run, output):
    """NCDSEQ_KILLS makes this the long form, whose printed lines bench/cluster.py reads."""
    long_run = request.getfixturevalue(run)
    rng = random.Random(1)
    kills, done = 0, 0.0
    while kills < int(os.environ.get("NCDSEQ_KILLS", 8)):
        started = time.time()
        moment, running = kill_at_random(long_run, output, rng, 0.4)
        if moment:
            kills += 1
            saves = [path.stat().st_mtime for path in workspace_of(output).glob("scoring.*") if path.stat().st_size]
            age = running.killed_at - max(saves) if saves and max(saves) > started and moment == "scoring" else 0
            print(f"killed: {moment}; seconds since the last commit: {age:.3f}")
        if "scoring: resuming" in running.log():
            assert resumed_percent(running.log()) >= done
            done = resumed_percent(running.log())
        if output.exists():
            assert "already finished" in finish(long_run, output)
            output.unlink()
            done = 0.0
    finish(long_run, output, ranks=2)


@pytest.mark.parametrize(
    "sent, ranks, target",
    [
        (signal.SIGTERM, None, "launcher"),
        (signal.SIGINT, None, "launcher"),
        (signal.SIGUSR1, 2, "launcher"),
        (signal.SIGTERM, 2, "last rank"),
    ],
)
def test_a_signal_stops_the_run_and_keeps_its_work(long_run, output, sent, ranks, target):
    running = Running(output.with_suffix(".log"), *long_run.job(output, "--threads", 1), ranks=ranks)
    assert running.wait_for(lambda: has_progress(output))
    os.kill(running.process.pid if target == "launcher" else running.pids("ncdseq")[-1], sent)
    assert running.process.wait() == 75, running.log()
    assert "same command" in running.log() and not output.exists()
    assert resumed_percent(finish(long_run, output)) > 0


def test_few_queries_against_many_references_keep_partial_heaps(tmp_path, output):
    run = LongRun(tmp_path, "-k", 20, genome_length=40_000, read_count=3)
    percents = []
    while not output.exists():
        job = command(*run.job(output, "--max-time", 0, "--tile-references", 300, "--threads", 1))
        done = subprocess.run(job, capture_output=True, text=True)
        assert done.returncode in (0, 75) and len(percents) < 1000, done.stderr
        percents.append(resumed_percent(done.stderr))
    assert len(set(percents)) > 4 and percents == sorted(percents)
    assert answers(output) == run.expected


def test_slurms_deadline_stops_the_run(long_run, output):
    log = ncdseq(*long_run.job(output), env={"SLURM_JOB_END_TIME": str(int(time.time()) + 1)}, status=75).stderr
    assert "time limit" in log
    finish(long_run, output)


@pytest.mark.parametrize("change", ["setting", "queries"])
def test_a_changed_command_needs_no_force(tmp_path, long_run, output, change):
    queries = shutil.copy(long_run.community.queries, tmp_path)
    job = ("classify", "--db", long_run.database, "-q", queries)
    ncdseq(*job, "--max-time", 0, "-o", output, status=75)
    if change == "setting":
        job += ("--strand", "forward", "--subsample", 50)
    else:
        write_fasta(tmp_path / "reads.fa", long_run.community.reads[10:20])
    log = ncdseq(*job, "-o", output).stderr
    assert change == "queries" or "--strand was both and is now forward" in log
    ncdseq(*job, "-o", tmp_path / "fresh.h5")
    assert answers(output) == answers(tmp_path / "fresh.h5")
    assert workspace_of(output).exists() == (change == "setting")


@pytest.mark.parametrize("ranks", [None, 2])
@pytest.mark.parametrize("role, how", [("query", "renamed"), ("query", "written"), ("database", "emptied")])
def test_an_input_that_changes_during_the_run_is_named(tmp_path, long_run, output, role, how, ranks):
    sound = {"query": long_run.community.queries, "database": long_run.database}
    paths = {name: Path(shutil.copy(path, tmp_path)) for name, path in sound.items()}
    job = ("classify", "--db", paths["database"], "-q", paths["query"], "--rule", "average", "-o", output)
    running = Running(output.with_suffix(".log"), *job, "--checkpoint-seconds", 0.05, "--threads", 1, ranks=ranks)
    journal = workspace_of(output) / "scoring.journal"
    assert running.wait_for(lambda: journal.exists() and journal.stat().st_size > 0)
    other = b"" if how == "emptied" else paths[role].read_bytes().replace(b"AC", b"CA")
    if how == "renamed":
        paths[role].unlink()
    paths[role].write_bytes(other)
    assert running.process.wait() == 2, running.log()
    assert f"{paths[role]}: the {role} file was changed" in running.log() and not output.exists()
    shutil.copy(sound[role], paths[role])
    assert resumed_percent(ncdseq(*job).stderr) > 0
    assert answers(output) == long_run.expected


def test_the_lock_is_one_that_other_nodes_see(long_run, output):
    running = Running(output.with_suffix(".log"), *long_run.job(output))
    assert running.wait_for(lambda: "core-hours" in running.log())
    with open(workspace_of(output) / "lock", "w") as lock, pytest.raises(BlockingIOError):
        fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    running.kill()


def test_a_mended_refusal_keeps_the_finished_work(tmp_path, community, output):
    labels = tmp_path / "labels.tsv"
    labels.write_text("".join(community.labels.read_text().splitlines(True)[:-1]))
    job = ("classify", "-r", community.folder, "--labels", labels, "-q", community.queries, "-o", output)
    assert "no label" in refused(*job)
    shutil.copy(community.labels, labels)
    done = ncdseq(*job, "--memory", "2M", status=2)
    assert "resuming with 12 of 12" in done.stderr and "raise --memory" in done.stderr
    assert "resuming with 12 of 12" in ncdseq(*job).stderr
    ncdseq(*job[:-1], tmp_path / "fresh.h5")
    assert answers(output) == answers(tmp_path / "fresh.h5")


def test_slips_do_not_cost_what_was_scored(long_run, output):
    stop_partway(long_run, output)
    refused(*long_run.job(output, "--memory", "2M"))
    assert "-k was 5 and is now 7" in ncdseq(*long_run.job(output, "-k", 7, "--max-time", 0), status=75).stderr
    refused(*long_run.job(output, "-k", 9, "--memory", "30M"))
    ncdseq(*long_run.job(output, "--subsample", 5))
    output.unlink()
    assert resumed_percent(ncdseq(*long_run.job(output, "--force")).stderr) > 0
    assert answers(output) == long_run.expected and not workspace_of(output).exists()


def test_a_finished_run_leaves_anothers_progress_alone(long_run, output):
    small = long_run.job(output, "--subsample", 5)
    ncdseq(*small)
    ncdseq(*long_run.job(output, "--force", "--max-time", 0), status=75)
    assert "already finished" in ncdseq(*small).stderr
    assert "resuming" in ncdseq(*long_run.job(output, "--force")).stderr
    assert answers(output) == long_run.expected


def test_two_jobs_cannot_share_an_output(long_run, output):
    first = Running(output.with_suffix(".log"), *long_run.job(output))
    assert first.wait_for(lambda: "core-hours" in first.log())
    first.process.send_signal(signal.SIGSTOP)
    try:
        assert "another job" in refused(*long_run.job(output, "--force"))
    finally:
        first.process.send_signal(signal.SIGCONT)
    assert first.process.wait() == 0
    assert answers(output) == long_run.expected


@pytest.mark.parametrize("name", ["scoring.journal", "scoring.*.snapshot", "identity"])
@pytest.mark.parametrize("harm", ["torn", "corrupted"])
def test_a_damaged_checkpoint_is_computed_again(long_run, output, name, harm):
    stop_partway(long_run, output)
    path = next(workspace_of(output).glob(name))
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 0x10
    path.write_bytes(content if harm == "corrupted" else content[: len(content) // 2])
    assert "damaged" in finish(long_run, output)


def test_no_room_at_any_point_is_an_error_and_not_a_result(tmp_path, community, output):
    job = ("classify", *community.references, "--sampling", "fragments", "-k", 300, "-q", community.queries)
    ncdseq(*job, "-o", tmp_path / "expected.h5")
    size = (tmp_path / "expected.h5").stat().st_size
    for limit in (100, 1200, 3000, 20_000, size // 2, size * 3 // 4, size - 2000):
        log = ncdseq(
            *job, "-o", output, status=1, preexec_fn=lambda n=limit: resource.setrlimit(resource.RLIMIT_FSIZE, (n, n))
        ).stderr
        assert "cannot write" in log and "HDF5-DIAG" not in log and not output.exists()
    ncdseq(*job, "-o", output)
    assert answers(output) == answers(tmp_path / "expected.h5")


@pytest.fixture
def disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", disk], capture_output=True).returncode != 0:
        pytest.skip("mounting a small disk needs root")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def resize(disk, size):
    subprocess.run(["mount", "-o", f"remount,size={size}", disk], check=True)


def test_a_full_disk(disk, long_run):
    assert "No space left" in ncdseq(*long_run.job(disk / "r.h5"), ranks=2, status=1).stderr
    assert not (disk / "r.h5").exists()
    resize(disk, "200m")
    finish(long_run, disk / "r.h5")


def test_a_dna_build_is_run_again_on_a_full_disk(disk, community):
    """A draft that was cut short has holes, and reading those through a mapping needs room on the disk."""
    job = ("build", *community.references, "--compressor", "dna", "--no-calibration", "-o", disk / "db.h5")
    causes = set()
    for kilobytes in range(200, 4000, 100):
        resize(disk, f"{kilobytes}k")
        if ncdseq(*job, status=None).returncode == 0:
            break
        message = ncdseq(*job, status=1).stderr.splitlines()[-1]
        assert "No space left" in message and not (disk / "db.h5").exists()
        causes.add("database-" in message)
    assert causes == {False, True} and len(export(disk / "db.h5", "manifest")) == 12


def test_a_build_resumes(tmp_path, output):
    community = Community(tmp_path, genome_length=200_000, read_count=20)
    job = ("build", *community.references, "--sampling", "fragments", "--compressor", "bzip2", "--threads", 1)
    ncdseq(*job, "-o", tmp_path / "expected.h5")
    logs = ""
    while "compressing references: resuming" not in logs:
        logs += ncdseq(*job, "--max-time", 0, "-o", output, status=75).stderr
    assert "reading references: resuming" in logs
    for pattern in ("scan-*", "index-*"):
        damaged = next(workspace_of(output).glob(pattern))
        damaged.write_bytes(b"\xff\x00" + damaged.read_bytes()[2:])
    ncdseq(*job, "-o", output, ranks=3)
    assert "already finished" in ncdseq(*job, "-o", output).stderr
    with h5py.File(output) as resumed, h5py.File(tmp_path / "expected.h5") as expected:
        assert all((resumed[name][:] == expected[name][:]).all() for name in ("packed/sizes", "packed/bases"))
        assert resumed["manifest"].attrs["digest"] == expected["manifest"].attrs["digest"]
