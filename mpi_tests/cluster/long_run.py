"""A run that lasts long enough to be interrupted, and ways to interrupt it."""

import contextlib
import os
import re
import signal
import subprocess
import time
from pathlib import Path

from harness import Community, answers, command, environment, export, ncdseq


class LongRun:
    """More reads than one chunk holds, so that both finished rows and open evidence are checkpointed."""

    def __init__(self, folder, *options, genome_length=10_000, read_count=18_000, build=("--sampling", "fragments")):
        self.community = Community(folder, genome_length, read_count)
        self.database = folder / "db.h5"
        ncdseq("build", *self.community.references, *build, "-o", self.database)
        self.tile_references = len(export(self.database, "manifest")) // 4
        self.options = ("classify", "--db", self.database, "-q", self.community.queries, *options)
        ncdseq(*self.options, "-o", folder / "expected.h5")
        self.expected = answers(folder / "expected.h5")

    def job(self, output, *options):
        return (*self.options, "--checkpoint-seconds", 0.05, "-o", output, *options)


def workspace_of(output):
    return Path(f"{output}.partial")


def has_progress(output):
    """Finished rows or a snapshot of a chunk's evidence."""
    files = (*workspace_of(output).glob("scoring.journal"), *workspace_of(output).glob("scoring.*.snapshot"))
    with contextlib.suppress(FileNotFoundError):
        return any(path.stat().st_size > 0 for path in files)


def resumed_percent(log):
    found = re.search(r"scoring: resuming with ([\d.]+)%", log)
    return float(found[1]) if found else 0.0


class Running:
    """The program in a session of its own, with its log in a file."""

    def __init__(self, log_path, *args, ranks=None):
        self.log_path = log_path
        with open(log_path, "w") as log:
            self.process = subprocess.Popen(
                command(*args, ranks=ranks),
                stderr=log,
                stdin=subprocess.DEVNULL,
                env=environment(OMPI_MCA_odls_base_sigkill_timeout="0", TMPDIR=str(log_path.parent)),
                start_new_session=True,
            )
        self.sessions = {self.process.pid}

    def log(self):
        return self.log_path.read_text()

    def wait_for(self, condition):
        """Whether the condition came true before the program ended."""
        while not condition():
            if self.process.poll() is not None:
                return False
            time.sleep(0.0005)
        return True

    def pids(self, name=None):
        """Those in its sessions. MPICH's launcher starts each child in a new one."""
        processes = {}
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with contextlib.suppress(OSError):
                head, tail = stat.read_text().rsplit(") ", 1)
                state, parent, _, session = tail.split()[:4]
                if state != "Z":
                    processes[int(stat.parent.name)] = (head.split("(", 1)[1], int(parent), int(session))
        while True:
            own = {pid for pid, (_, _, session) in processes.items() if session in self.sessions}
            new = {session for _, parent, session in processes.values() if parent in own} - self.sessions
            if not new:
                return sorted(pid for pid in own if name in (None, processes[pid][0]))
            self.sessions |= new

    def kill(self, pids=None):
        """Kills those processes, or all, and waits until the rest have followed."""
        for pid in pids or self.pids():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.process.wait(120)
        while self.pids():
            self.kill()


def kill_at_random(run, output, rng, seconds):
    """Starts or resumes the run on a random layout and kills it. Returns the moment, or None if the run ended first."""
    workspace = workspace_of(output)
    layout = (
        "--threads",
        rng.choice([1, 2]),
        *rng.choice([(), ("--tile-queries", 300, "--tile-references", run.tile_references)]),
    )
    running = Running(output.with_suffix(".log"), *run.job(output, *layout), ranks=rng.choice([None, 2, 3]))
    moment = rng.choice(["scoring", "scoring", "scoring", "commit", "commit", "final write"])
    running.wait_for(lambda: "core-hours" in running.log())
    if rng.random() < 0.8:
        running.wait_for(lambda: "calibration:" in running.log())
    victims = [rng.choice(running.pids("ncdseq") or [running.process.pid])] if rng.random() < 0.5 else running.pids()
    until = time.monotonic() + rng.uniform(0, seconds)
    conditions = {
        "scoring": lambda: time.monotonic() > until,
        "commit": lambda: time.monotonic() > until and any(workspace.glob(".*.snapshot.*.draft")),
        "final write": lambda: re.search("scoring: .* pairs in", running.log()),
    }
    if not running.wait_for(conditions[moment]):
        assert running.process.returncode == 0, running.log()
        return None, running
    running.killed_at = time.time()
    running.kill(victims)
    return moment, running
