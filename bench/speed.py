#!/usr/bin/env python3
"""Whole-process timings on one core, each beside its baseline and against its target."""

import re
import shutil
from functools import cache
from pathlib import Path

from common import (
    BUILD,
    ONE_CORE,
    Checks,
    Table,
    Targets,
    fastest,
    genome_references,
    main,
    one_thread,
    run,
)
from experiments import LINEAGE, genome_records
from inputs import Inputs, Kind
from peers import Kraken2

FORWARD = ("--strand", "forward")
KERNEL = (*ONE_CORE, BUILD / "bench_gzip_kernel")


def loop_seconds(compressor: str, queries: Path, references: Path) -> float:
    """A plain loop over the library, for each pair."""
    return min(
        float(run(*ONE_CORE, BUILD / "bench_library_loop", compressor, queries, references).output) for _ in range(2)
    )


@cache
def run_seconds(inputs: Inputs, kind: Kind, compressor: str) -> float:
    database = inputs.database(*kind.build_options, *(() if compressor == "gzip" else ("--compressor", compressor)))
    return one_thread(*inputs.classify(database, kind.queries, *kind.options, *FORWARD), runs=2).seconds


def beside_loop(table: Targets, inputs: Inputs, kind: Kind, compressor: str, must: float, goal: float) -> None:
    seconds = run_seconds(inputs, kind, compressor)
    loop = loop_seconds(compressor, kind.queries, kind.references)
    speed = loop * kind.pairs() / seconds
    title = kind.title if compressor == "gzip" else f"{compressor}, {kind.title}"
    table.at_least(
        title,
        f"{seconds:.2f} s",
        f"{loop * 1e6:.1f} µs",
        f"{speed:.{1 if speed < 20 else 0}f}x",
        value=speed,
        must=must,
        goal=goal,
    )


def loop_table() -> Targets:
    return Targets("queries by references", "time", "the loop, a pair", "speed")


def gzip(data: Path, scratch: Path) -> None:
    """The musts are for AVX2: where the CPU has more, set NCDSEQ_INSTRUCTION_SET=AVX2."""
    inputs = Inputs(data, scratch)
    table = loop_table()
    musts = {"reads": 100, "trimmed reads": 100, "human genes": 130, "16S": 80, "Illumina": 80}
    for name, kind in inputs.kinds().items():
        beside_loop(table, inputs, kind, "gzip", musts.get(name, 60), 200)
    for name, sampling in (
        ("all fragments", ("--sampling", "fragments")),
        ("sampled fragments", ("--fraction", 0.632)),
    ):
        kind = inputs.against_fragments(f"one read and {name}", inputs.reads(1), *sampling)
        beside_loop(table, inputs, kind, "gzip", 25, 50)
    beside_loop(table, inputs, inputs.long_sequences(), "gzip", 5, 20)


def libraries(data: Path, scratch: Path) -> None:
    """Without labels: there would be more probes than these few queries."""
    inputs = Inputs(data, scratch)
    table = loop_table()
    for compressor in ("bzip2", "lzma"):
        for name, count in (("reads", 300), ("human genes", 100)):
            beside_loop(table, inputs, inputs.cut_down(inputs.kinds()[name], count), compressor, 2, 5)


def options(data: Path, scratch: Path) -> None:
    inputs = Inputs(data, scratch)
    # Every variant is then calibrated in its run, as an unusual rule always is.
    job = inputs.classify(inputs.genomes("--compressor", "gzip", "--no-calibration"), inputs.reads(4000))
    variants = ("", "--rule average", "--rule average --group-by genome", "-k 100", "--strand both")

    def seconds_a_strand(words: str) -> float:
        both = "both" in words
        return one_thread(*job, *words.split(), *(() if both else FORWARD)).seconds / (2 if both else 1)

    # In turns, since a machine's speed drifts by more than these differences.
    rounds = [[seconds_a_strand(words) for words in variants] for _ in range(3)]
    default, *others = (min(times) for times in zip(*rounds))
    checks = Checks()
    for words, seconds in zip(variants[1:], others):
        checks.check(f"`{words}`", f"{seconds / default - 1:+.0%} a pair", "15%", seconds / default <= 1.15)
    few = inputs.cut_down(inputs.kinds()["human genes"], 10)
    seconds = one_thread("classify", "-r", few.references, "-q", few.queries, *inputs.output, runs=3).seconds
    checks.check("10 genes by 10, without a launcher", f"{seconds:.3f} s", "0.1 s", seconds < 0.1)


def kernel(data: Path, scratch: Path) -> None:
    """The kernel alone, on each instruction set that this CPU has."""
    kinds = Inputs(data, scratch).kinds()
    flags = Path("/proc/cpuinfo").read_text().split()
    sets = {"avx512bw": "AVX3", "avx2": "AVX2", "sse4_2": "SSE4", "asimd": "NEON"}
    table = Table("instruction set", "126-base reads", "human genes")
    for name in (name for flag, name in sets.items() if flag in flags):
        timed = (kinds["reads"], kinds["human genes"])
        reports = (run(*KERNEL, "time", kind.queries, kind.references, name).output for kind in timed)
        speeds = (float(re.findall(r"([\d.]+)x", report)[0]) for report in reports)
        table.row(name.replace("AVX3", "AVX-512"), *(f"{speed:.0f}x" for speed in speeds))


def instructions(data: Path, scratch: Path) -> None:
    reads = Inputs(data, scratch).kinds()["reads"]
    counts = re.findall(r" ([\d.]+) ", run(*KERNEL, "count", reads.queries, reads.references).output)
    Table("instructions a pair", "cycles a pair", "instructions a cycle", "GHz").row(*counts)


def builds(data: Path, scratch: Path) -> None:
    shutil.rmtree(scratch / "kraken-genomes", ignore_errors=True)
    kraken = Kraken2(scratch / "kraken-genomes", genome_records(data), LINEAGE, threads=1).build
    table = Targets("build", "time", "memory", "speed")
    table.row("`kraken2-build --build`", f"{kraken.seconds:.1f} s", f"{kraken.megabytes:,.0f} MB", "", "", "", "")
    every_fragment = ["--sampling fragments --no-calibration", "--sampling fragments"]
    for words in [f"--compressor {name}" for name in ("gzip", "bzip2", "lzma", "dna")] + every_fragment:
        done = one_thread("build", *genome_references(data), *words.split(), *Inputs(data, scratch).output)
        speed = kraken.seconds / done.seconds
        cells = (f"`{words}`", f"{done.seconds:.1f} s", f"{done.megabytes:,.0f} MB", f"{speed:.1f}x")
        table.at_least(*cells, value=speed, must=2, goal=10)


def dna(data: Path, scratch: Path) -> None:
    count = 100_000
    inputs = Inputs(data, scratch)
    ours = one_thread(*inputs.classify(inputs.genomes("--compressor", "dna"), inputs.reads(count)), runs=2)
    kraken = Kraken2(scratch / "kraken-genomes", genome_records(data), LINEAGE)
    theirs = fastest(*ONE_CORE, *kraken.command(inputs.reads(count), scratch / "kraken.out"), runs=2)
    rate, kraken_rate = round(count / ours.seconds, -2), round(count / theirs.seconds, -2)
    Targets("work", "reads a second").at_least(
        "100,000 reads of 126 bases by 468 genomes", f"{rate:,.0f}", value=rate, must=20_000, goal=kraken_rate, unit=""
    )
    measured = f"{ours.megabytes:,.0f} MB; Kraken2 takes {theirs.megabytes:,.0f} MB"
    Checks().check("their memory", measured, "1,500 MB", ours.megabytes <= 1500)


def reading(data: Path, scratch: Path) -> None:
    inputs = Inputs(data, scratch)
    table = Targets("reads", "time", "`seqkit stats -j 1`", "speed")
    for title, path in inputs.large_fastq().items():
        ours = one_thread(*inputs.classify(inputs.genomes("--per-class", 16), path), "--dry-run", runs=3).seconds
        theirs = fastest(*ONE_CORE, "seqkit", "stats", "-j", 1, path, runs=3).seconds
        table.at_least(
            title, f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.2f}x", value=theirs / ours, must=1, goal=2
        )


def ten_million(data: Path, scratch: Path) -> None:
    inputs = Inputs(data, scratch)
    shards, truth = inputs.shards(10**7)
    result, out = scratch / "merged.h5", ("-o", scratch / "exported")
    commands = {
        "`merge`, two shards": ("merge", *shards, "--force", "-o", result),
        **{
            f"`export --format {name}`": ("export", result, "--format", name, *out)
            for name in ("calls", "hits", "kraken", "kreport")
        },
        "`evaluate`": ("evaluate", result, "--truth", truth),
        "`report`": ("report", result, *out),
        "`report --truth`": ("report", result, "--truth", truth, *out),
    }
    checks = Checks()
    for title, command in commands.items():
        done = one_thread(*command)
        checks.check(
            title,
            f"{done.seconds:.1f} s, {done.megabytes:.0f} MB",
            "30 s, 1 GB",
            done.seconds < 30 and done.megabytes < 1000,
        )


def duration(seconds: float) -> str:
    size, unit = next(
        pair for pair in ((86400, "days"), (3600, "h"), (60, "min"), (1, "s")) if seconds >= 2 * pair[0] or pair[0] == 1
    )
    return "under 1 s" if seconds < 1 else f"{seconds / size:.{1 if seconds < 10 * size else 0}f} {unit}"


def projection(data: Path, scratch: Path) -> None:
    """The paper's experiments at this machine's pace. All sizes but the human genes' are assumed."""
    inputs = Inputs(data, scratch)
    reads, human, prokaryotic = (inputs.kinds()[name] for name in ("reads", "human genes", "prokaryotic genes"))
    fragments, seeds = 20e9 / 126, 5
    experiments = [
        ("human genes, all pairs", human, "gzip", 4380**2),
        *((f"the same with {name}", inputs.cut_down(human, 100), name, 4380**2) for name in ("bzip2", "lzma")),
        ("prokaryotic genes", prokaryotic, "gzip", 250_000 * 500_000),
        ("balanced samples, five seeds", reads, "gzip", seeds * 1e6 * 10_000),
        ("proportional samples, five seeds", reads, "gzip", seeds * 1e6 * fragments / 1500),
        ("full fragmentation, 1,000 reads", reads, "gzip", 1000 * fragments),
        ("full fragmentation, all reads", reads, "gzip", 1e6 * fragments),
    ]
    table = Table("projected", "pairs", "1 core", "48 cores", "4,800 cores")
    for title, kind, compressor, pairs in experiments:
        seconds = pairs * run_seconds(inputs, kind, compressor) / kind.pairs()
        table.row(
            title,
            f"{pairs:.1e}".replace("e+0", "e").replace("e+", "e"),
            *(duration(seconds / cores) for cores in (1, 48, 4800)),
        )


if __name__ == "__main__":
    main(
        __doc__,
        [gzip, options, kernel, instructions, libraries, dna, builds, reading, ten_million, projection],
    )
