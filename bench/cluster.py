#!/usr/bin/env python3
"""Scaling, memory, the cost of checkpoints and of rank 0's work, and 200 kills."""

import gzip
import os
import random
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from common import (
    BUILD,
    ENVIRONMENT,
    NCDSEQ,
    ROOT,
    Checks,
    Targets,
    genome_references,
    main,
    ncdseq,
    one_thread,
    run,
    write_fasta,
)
from inputs import Inputs

TWO_RANKS = ("mpirun", "--bind-to", "none", "-np", "2", NCDSEQ)


def scaling(data: Path, scratch: Path) -> None:
    inputs = Inputs(data, scratch)
    every_fragment = inputs.genomes("--sampling", "fragments", "--no-calibration")
    jobs = {
        "100 reads and 96 probes by 1.6 million fragments": inputs.classify(every_fragment, inputs.reads(100)),
        "a million reads by 468 genomes, dna": inputs.classify(
            inputs.genomes("--compressor", "dna"), inputs.reads(10**6)
        ),
        "a million reads by 400 fragments": inputs.classify(inputs.genomes("--per-class", 100), inputs.reads(10**6)),
    }
    table = Targets("work", "one thread", "on two cores", "speed")
    for title, job in jobs.items():
        one = one_thread(*job).seconds
        threads, ranks = ncdseq(*job, "-t", 2), run(*TWO_RANKS, *job, "-t", 1)
        for layout, done in (("threads", threads), ("ranks", ranks)):
            speed = one / done.seconds
            cells = (title, f"{one:.1f} s", f"two {layout}: {done.seconds:.1f} s", f"{speed:.2f}x")
            table.at_least(*cells, value=speed, must=1.85, goal=1.95)
    checks = Checks()
    checks.check("the million reads' memory", f"{ranks.megabytes:.0f} MB a rank", "300 MB", ranks.megabytes < 300)
    cost = ncdseq(*job, "-t", 2, "--checkpoint-seconds", 2).seconds / threads.seconds - 1
    checks.check("committing them every 2 s instead of every 60", f"{cost:+.1%}", "2%", cost < 0.02)


def large_database(data: Path, scratch: Path) -> None:
    rng = random.Random(1)
    letters = bytes(b"ACGT"[byte % 4] for byte in range(256))
    (scratch / "random").mkdir(exist_ok=True)
    for index in range(200):
        bases = rng.randbytes(5_000_000).translate(letters).decode()
        write_fasta(scratch / f"random/{index}.fa", [(f"genome{index}", bases)])
    database = scratch / "large.h5"
    built = ncdseq("build", "-r", scratch / "random", "--sampling", "fragments", "--force", "-o", database)
    size = database.stat().st_size
    checks = Checks()
    checks.check(
        "`build`, 1 Gbp as 7.9 million fragments",
        f"{built.seconds:.1f} s, {built.megabytes:.0f} MB; {8 * size / 1e9:.2f} bits a base",
        "about 2 bits",
        size < 3e8,
    )
    queries = write_fasta(scratch / "few.fa", ((f"q{i}", bases[126 * i :][:126]) for i in range(32)))
    cap = size // 4
    done = ncdseq("classify", "--db", database, "-q", queries, "--memory", f"{cap}b", "--force", "-o", scratch / "r.h5")
    checks.check(
        f"32 reads against its {size / 1e6:.0f} MB, with `--memory` a quarter of that",
        f"{done.megabytes:.0f} MB, {done.seconds:.1f} s",
        f"{cap / 1e6:.0f} MB",
        done.megabytes * 1e6 < cap,
    )


def main_thread_seconds(command: tuple[object, ...]) -> float:
    """The CPU time of rank 0's coordinating thread, as last seen before it ends."""
    seconds = 0.0
    with subprocess.Popen([*map(str, (*TWO_RANKS, *command)), "--quiet"], env=ENVIRONMENT) as launcher:
        while launcher.poll() is None:
            try:
                for pid in Path(f"/proc/{launcher.pid}/task/{launcher.pid}/children").read_text().split():
                    if b"OMPI_COMM_WORLD_RANK=0\0" in Path(f"/proc/{pid}/environ").read_bytes():
                        seconds = int(Path(f"/proc/{pid}/task/{pid}/schedstat").read_text().split()[0]) / 1e9
            except OSError:
                break
            time.sleep(0.005)
    return seconds


def rank_zero(data: Path, scratch: Path) -> None:
    """Each figure is over that of a run with one read, which leaves out the start of MPI."""
    inputs = Inputs(data, scratch)
    dna, fragments = inputs.genomes("--compressor", "dna"), inputs.genomes("--compressor", "gzip")
    packed = inputs.kept(
        ".fa.gz", "a million", lambda path: path.write_bytes(gzip.compress(inputs.reads(10**6).read_bytes(), 1))
    )
    checks = Checks()
    for title, database, queries, count in (
        ("`dna`, 468 genomes", dna, inputs.reads(10**6), 10**6),
        ("the same from gzipped reads, whose text it sends", dna, packed, 10**6),
        ("gzip, 10,000 fragments", fragments, inputs.reads(10**5), 10**5),
    ):
        one, all_reads = (
            main_thread_seconds(inputs.classify(database, path, "--strand", strand, "-t", 1))
            for path in (inputs.reads(1), queries)
            for strand in ["both" if database == dna else "forward"]
        )
        each = (all_reads - one) / count * 1e6
        checks.check(f"rank 0's main thread for a read: {title}", f"{each:.2f} µs", "0.5 µs; goal 0.1", each <= 0.5)


def many_ranks(data: Path, scratch: Path) -> None:
    """The engine sleeps for each tile's true time. Parsing, calling, messages, checkpoints and HDF5 are real."""
    ranks, inputs = 256, Inputs(data, scratch)
    launcher = ("mpirun", "--oversubscribe", "--mca", "mpi_yield_when_idle", 0, "--bind-to", "none", "-np", ranks)
    some = ("-r", *sorted((data / "genomes/reference").iterdir())[23::24], *genome_references(data)[2:])
    every_fragment = inputs.genomes("--sampling", "fragments")
    checks = Checks()
    # The last has a tile last a hundred times as long, as if there were so many more references.
    for database, reads, factor in (
        (inputs.database(*some, "--sampling", "fragments"), 8 * 10**6, 1),
        (every_fragment, 2 * 10**5, 1),
        (every_fragment, 1000, 100),
    ):
        references = int(ncdseq("info", database).output.split("\n  references")[1].split()[0])
        timed = 10**8 // references // 32 * 32
        a_pair = one_thread(*inputs.classify(database, inputs.reads(timed))).seconds / timed / references
        job = (database, inputs.reads(reads), scratch / "slept.h5", a_pair, factor)
        shutil.rmtree(scratch / "slept.h5.partial", ignore_errors=True)
        output = run(*launcher, BUILD / "bench_sleeping_engine", *job).output
        seconds, main_thread = map(float, output.rsplit("seconds:", 1)[1].split())
        work = a_pair * factor * references * reads
        efficiency = work / ranks / seconds
        checks.check(
            f"{reads:,} reads by {factor * references:,} fragments",
            f"{efficiency:.3f} in {seconds:.0f} s; rank 0 is full at {work / main_thread:,.0f} cores",
            "0.90; goal 0.98",
            efficiency >= 0.9,
        )


def kills(data: Path, scratch: Path) -> None:
    """Half under gzip and half under dna."""
    os.environ.update(NCDSEQ_KILLS="100", NCDSEQ=str(NCDSEQ))
    ENVIRONMENT.update(os.environ)
    output = run(
        sys.executable, "-m", "pytest", "-q", "-s", ROOT / "mpi_tests/cluster/test_restart.py", "-k", "random_moments"
    ).output
    found = re.findall(r"killed: (.*); seconds since the last commit: (.*)", output)
    moments = ", ".join(
        f"{count} in {moment}" for moment, count in Counter(moment for moment, _ in found).most_common()
    )
    checks = Checks()
    checks.check("kills, each followed by a resume to the same result", moments, "200", len(found) == 200)
    oldest = max(float(age) for _, age in found)
    # A commit waits for a finished tile, and two of the test's fixed tiles are out at a time.
    checks.check(
        "the oldest last commit at a kill, with an interval of 0.05 s",
        f"{oldest:.2f} s",
        "the interval and the tiles out",
        oldest < 0.25,
    )


if __name__ == "__main__":
    main(__doc__, [scaling, large_database, rank_zero, many_ranks, kills])
