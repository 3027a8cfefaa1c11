#!/usr/bin/env python3
"""Whole-process timings on one core, beside a loop of zlib calls and beside Kraken2."""

import random
import re
import shutil
from pathlib import Path

from common import (
    BUILD,
    NCDSEQ,
    ONE_CORE,
    Checks,
    Done,
    genome_references,
    main,
    ncdseq,
    read_fasta,
    rows_of,
    run,
    write_fasta,
)
from experiments import LINEAGE, genome_records
from peers import Kraken2


def fastest(*command: object, runs: int = 3) -> Done:
    return min((run(*command) for _ in range(runs)), key=lambda done: done.seconds)


def zlib_seconds_a_pair(queries: Path, references: Path) -> float:
    reports = (run(*ONE_CORE, BUILD / "bench_gzip_kernel", "time", queries, references).output for _ in range(3))
    return min(float(re.findall(r"zlib (\d+) ns", report)[0]) for report in reports) / 1e9


def fragments_of(database: Path, path: Path) -> Path:
    rows = rows_of(ncdseq("export", database, "--format", "manifest").output)
    records = {file: dict(read_fasta(Path(file))) for file in {row["file"] for row in rows}}
    return write_fasta(
        path,
        ((row["reference"], records[row["file"]][row["record"]][int(row["start"]) : int(row["end"])]) for row in rows),
    )


def gzip(data: Path, scratch: Path) -> None:
    rng = random.Random(1)
    reads = write_fasta(scratch / "reads.fa", rng.sample(list(read_fasta(data / "genomes/novel_reads.fa.gz")), 4000))
    genes = rng.sample(list(read_fasta(data / "human-genes/genes.fa.gz")), 2000)
    known, unknown = write_fasta(scratch / "known.fa", genes[:1000]), write_fasta(scratch / "unknown.fa", genes[1000:])
    balanced = scratch / "balanced.h5"
    ncdseq("build", *genome_references(data), "--per-class", 2500, "-o", balanced)
    fragments = fragments_of(balanced, scratch / "fragments.fa")
    genes_with_labels = ("-r", known, "--labels", data / "human-genes/labels.tsv")
    cases = [
        ("126-base reads, 4,000 by 10,000", reads, fragments, ("--db", balanced), 4e7, 40),
        ("the same without labels, so without calibration", reads, fragments, ("-r", fragments), 4e7, 40),
        ("human genes, 1,000 by 1,000", unknown, known, genes_with_labels, 1e6, 25),
        ("the same without labels", unknown, known, ("-r", known), 1e6, 25),
    ]
    checks = Checks()
    for title, queries, references, options, pairs, target in cases:
        job = ("classify", *options, "-q", queries, "--strand", "forward", "-t", 1, "--force", "-o", scratch / "r.h5")
        seconds, baseline = fastest(*ONE_CORE, NCDSEQ, *job).seconds, zlib_seconds_a_pair(queries, references)
        ratio = baseline * pairs / seconds
        checks.check(
            title, f"{seconds:.2f} s, {ratio:.0f}x zlib's {baseline * 1e6:.1f} µs a pair", f"{target}x", ratio >= target
        )
    few = write_fasta(scratch / "few.fa", genes[:10])
    seconds = fastest(NCDSEQ, "classify", "-r", few, "-q", few, "--force", "-o", scratch / "r.h5").seconds
    checks.check("10 genes by 10, without a launcher", f"{seconds:.3f} s", "0.1 s", seconds < 0.1)


def reads_a_second(scratch: Path, database: Path, reads: Path, count: int) -> tuple[float, float]:
    done = fastest(
        *ONE_CORE, NCDSEQ, "classify", "--db", database, "-q", reads, "-t", 1, "--force", "-o", scratch / "r.h5", runs=1
    )
    return count / done.seconds, done.megabytes


def simulate(data: Path, path: Path, count: int) -> Path:
    genomes = ("-r", data / "genomes/novel", "--labels", data / "genomes/novel.labels.tsv", "--rank", "superkingdom")
    ncdseq("simulate", *genomes, "--error-rate", 0.002, "-n", count, "-o", path)
    return path


def dna(data: Path, scratch: Path) -> None:
    checks = Checks()
    done = ncdseq(
        "build", *genome_references(data), "--compressor", "dna", "-t", 2, "--force", "-o", scratch / "dna.h5"
    )
    size = (scratch / "dna.h5").stat().st_size / 1e6
    checks.check(
        "`build`, 468 genomes, two threads",
        f"{done.seconds:.1f} s, {done.megabytes:.0f} MB; the file has {size:.0f} MB",
        "30 s",
        done.seconds <= 30,
    )
    count = 100_000
    reads = simulate(data, scratch / "many.fa", count)
    rate, megabytes = reads_a_second(scratch, scratch / "dna.h5", reads, count)
    checks.check("100,000 reads of 126 bases", f"{rate:,.0f} reads/s", "10,000", rate >= 10_000)
    checks.check("their memory", f"{megabytes:.0f} MB", "1,500 MB", megabytes <= 1500)
    if shutil.which("kraken2"):
        kraken = Kraken2(scratch / "kraken-genomes", genome_records(data), LINEAGE)
        done = fastest(*ONE_CORE, *kraken.command(reads, scratch / "kraken.out"))
        checks.row("Kraken2 on the same reads", f"{count / done.seconds:,.0f} reads/s, {done.megabytes:.0f} MB", "", "")


def many_genomes(data: Path, scratch: Path) -> None:
    """Mutated copies of the reference genomes: with their originals' labels, and each as a species of its own."""
    rng = random.Random(1)
    rows = rows_of((data / "genomes/reference.labels.tsv").read_text())
    folder, labels = scratch / "copies", scratch / "copies.tsv"
    if not labels.exists():
        folder.mkdir(exist_ok=True)
        lines = [["id", *LINEAGE, "species"]]
        for place, row in enumerate(rows):
            original = "N".join(
                bases for _, bases in read_fasta(data / f"genomes/reference/{row['id']}.fna.gz")
            ).encode()
            for copy in range(place, 4000, len(rows)):
                bases = bytearray(original)
                for _ in range(3):  # Each pass redraws one base in a hundred, at a stride of its own.
                    changed = slice(rng.randrange(100), None, rng.randrange(90, 110))
                    bases[changed] = bytes(rng.choices(b"ACGT", k=len(bases[changed])))
                write_fasta(folder / f"copy{copy}.fa", [(f"copy{copy}", bases.decode())])
                lines.append([f"copy{copy}", *(row[rank] for rank in LINEAGE), f"species{copy}"])
        labels.write_text("".join("\t".join(line) + "\n" for line in lines))
    strains = scratch / "strains.tsv"
    strains.write_text("".join(line.rpartition("\t")[0] + "\n" for line in labels.read_text().splitlines()))
    reads = simulate(data, scratch / "some.fa", 100_000)
    checks = Checks()
    for title, table in (("4,000 genomes with their originals' labels", strains), ("each its own species", labels)):
        database = table.with_suffix(".h5")
        ncdseq("build", "-r", folder, "--labels", table, "--compressor", "dna", "-o", database)
        rate, megabytes = reads_a_second(scratch, database, reads, 100_000)
        checks.check(title, f"{rate:,.0f} reads/s, {megabytes:.0f} MB", "2,000", rate >= 2000)
        database.unlink()


if __name__ == "__main__":
    main(__doc__, [gzip, dna, many_genomes])
