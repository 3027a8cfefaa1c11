#!/usr/bin/env python3
"""`dna` against large references: its speed beside Kraken2, its size, and how both grow."""

import importlib
import random
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from common import (
    ONE_CORE,
    ROOT,
    Checks,
    Done,
    Row,
    Table,
    Targets,
    main,
    ncdseq,
    one_thread,
    read_fasta,
    rows_of,
    run,
    write_fasta,
)
from evolution import Ancestor, numpy
from peers import Kraken2
from scorecard import RANKS, Genome, as_references, genomes_in, write_labels

READS = 1_000_000
SIXTEEN_S = Path("/usr/share/microbiomeutil-data/RESOURCES/rRNA16S.gold.fasta")


def letters_of(path: Path) -> str:
    return "N".join(bases for _, bases in read_fasta(path))


def build(database: Path, genomes: list[Genome], *options: object) -> Done:
    """Does nothing if the database is there."""
    references = as_references(genomes, database.with_suffix(".tsv"))
    return ncdseq("build", *references, "--compressor", "dna", *options, "-o", database)


def bases_in(genomes: list[Genome]) -> int:
    return sum(len(bases) for path, _ in genomes for _, bases in read_fasta(path))


def reads_of(data: Path, scratch: Path, name: str, count: int = READS) -> Path:
    """Of the prokaryotes of a set, equally from each."""
    reads = scratch / f"{name}-{count}.fa"
    cells = [each for each in genomes_in(data, name) if each[1][RANKS[0]] != "Viruses"]
    if not reads.exists():
        options = ("-n", count, "--length", 150, "--error-rate", 0.002, "--truth", scratch / "truth.tsv", "--force")
        ncdseq("simulate", *as_references(cells, scratch / "sources.tsv"), *options, "-o", reads)
    return reads


def warm(path: Path) -> None:
    run("cksum", path)


def rate_of(database: Path, reads: Path, count: int) -> float:
    job = ("classify", "--db", database, "-q", reads, "--force", "-o", reads.with_suffix(".h5"))
    # A build may leave it cached in small pages, which can halve the rate. A run reads it in large ones.
    run("dd", f"if={database}", "iflag=nocache", "count=0")
    one_thread(*job, "--subsample", 20_000)
    return count / one_thread(*job).seconds


def whole_database(data: Path, scratch: Path) -> Path:
    database = scratch / "whole-genomes.h5"
    build(database, genomes_in(data, "reference"))
    return database


def building(data: Path, scratch: Path) -> None:
    reference = genomes_in(data, "reference")
    database = scratch / "whole-genomes.h5"
    database.unlink(missing_ok=True)
    done = build(database, reference, "-t", 1)
    checks = Checks()
    measured = f"{done.cpu_seconds:.0f} s, in {done.megabytes:,.0f} MB"
    checks.check("`build`: CPU time with calibration", measured, "130 s; goal 50", done.cpu_seconds <= 130)
    size = database.stat().st_size / bases_in(reference)
    checks.check("bytes a base", f"{size:.2f}", "1.5; goal 0.5", size <= 1.5)
    one = write_fasta(scratch / "one.fa", [("read", letters_of(reference[0][0])[1000:1150])])
    seconds = one_thread("classify", "--db", database, "-q", one, "--force", "-o", scratch / "one.h5", runs=3).seconds
    checks.check("one read against it", f"{seconds:.2f} s", "1 s; goal 0.1", seconds <= 1)


def rates(data: Path, scratch: Path) -> None:
    database = whole_database(data, scratch)
    records = ((bases, row) for path, row in genomes_in(data, "reference") for _, bases in read_fasta(path))
    kraken = Kraken2(scratch / "whole-genomes/kraken", records, RANKS)
    table = Targets("reads", "a second", "Kraken2", "speed")
    for title, name, must, goal in (("new strains", "new_strain", 1, 4), ("new genera", "new_genus", 0.25, 1)):
        reads = reads_of(data, scratch, name)
        ours = rate_of(database, reads, READS)
        warm(kraken.folder / "hash.k2d")
        theirs = READS / run(*ONE_CORE, *kraken.command(reads, scratch / "kraken.out")).seconds
        cells = (title, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.2f}x")
        table.at_least(*cells, value=ours / theirs, must=must, goal=goal)


def write_descendants(task: tuple[Genome, int, list[float | None], Path]) -> list[Genome]:
    """A genome for each divergence, or an unrelated one for None, with new labels from the rank that it implies."""
    (path, row), seed, divergences, folder = task
    ancestor, rng = Ancestor(letters_of(path)), numpy.random.default_rng(seed)
    made = []
    for number, divergence in enumerate(divergences):
        name = f"grown{seed}x{number}"
        shared = 4 if divergence is None else 5 if divergence > 0.2 else 6 if divergence > 0.05 else 7
        labels: Row = {**row, "id": name, **{rank: f"{name}_{rank}" for rank in RANKS[shared:]}}
        bases = ancestor.stranger(rng) if divergence is None else ancestor.relative(divergence, rng)
        (folder / f"{name}.fa").write_bytes(b">%s\n%s\n" % (name.encode(), bases))
        made.append((folder / f"{name}.fa", labels))
    return made


def grow(folder: Path, plans: list[tuple[Genome, list[float | None]]]) -> list[Genome]:
    folder.mkdir(exist_ok=True)
    tasks = [(genome, seed, divergences, folder) for seed, (genome, divergences) in enumerate(plans)]
    with ProcessPoolExecutor() as pool:
        return [genome for made in pool.map(write_descendants, tasks, chunksize=8) for genome in made]


def strains(data: Path, scratch: Path) -> None:
    """A hundred prokaryotes of different genera, and then a second strain of each."""
    by_genus = {each[1]["genus"]: each for each in genomes_in(data, "reference") if each[1][RANKS[0]] == "Bacteria"}
    first = [by_genus[genus] for genus in sorted(by_genus) if genus][:100]
    second = grow(scratch / "strains", [(genome, [0.01]) for genome in first])
    sizes = []
    for genomes in (first, first + second):
        build(scratch / "strains.h5", genomes, "--no-calibration", "--force")
        sizes.append((scratch / "strains.h5").stat().st_size)
    share = sizes[1] / sizes[0] - 1
    Checks().check(
        "a further strain that is 99% alike, against the first", f"{share:.2f}", "0.3; goal 0.1", share <= 0.3
    )


def ten_gigabases(data: Path, scratch: Path) -> None:
    """Half of what is added are relatives of 70% to 99% identity, and half are unrelated."""
    database = scratch / "ten-gigabases.h5"
    if not database.exists():
        rng = random.Random(1)
        reference = genomes_in(data, "reference")
        plans: list[tuple[Genome, list[float | None]]] = []
        for genome in reference:
            count = 9 + (rng.random() < 0.1) if genome[1][RANKS[0]] == "Viruses" else 3 + (rng.random() < 0.72)
            plans.append((genome, [rng.choice((rng.uniform(0.01, 0.3), None)) for _ in range(count)]))
        grown = grow(scratch / "grown", plans)
        bases = bases_in(reference) + sum(path.stat().st_size for path, _ in grown)
        labels = write_labels(scratch / "grown.tsv", ((row["id"], row) for _, row in reference + grown))
        folders = (reference[0][0].parent, scratch / "grown")
        done = ncdseq("build", "-r", *folders, "--labels", labels, "--compressor", "dna", "-o", database)
        Table("genomes", "bases", "bytes a base", "`build`, CPU time").row(
            f"{len(reference) + len(grown):,}",
            f"{bases:,}",
            f"{database.stat().st_size / bases:.2f}",
            f"{done.cpu_seconds:.0f} s",
        )
        for path, _ in grown:
            path.unlink()
    table = Targets("reads", "a second at 2.1 Gbp", "at 10 Gbp", "ratio")
    for title, name in (("new strains", "new_strain"), ("new genera", "new_genus")):
        reads = reads_of(data, scratch, name)
        small, large = (rate_of(each, reads, READS) for each in (whole_database(data, scratch), database))
        cells = (title, f"{small:,.0f}", f"{large:,.0f}", f"{large / small:.2f}")
        table.at_least(*cells, value=large / small, must=0.6, goal=0.9, unit="")


def sixteen_s(_: Path, scratch: Path) -> None:
    """Variants of real 16S genes, up to 6% from them, and 250-base amplicons of further variants."""
    rng = numpy.random.default_rng(1)
    real = [numpy.frombuffer(bases.encode(), "uint8") for _, bases in read_fasta(SIXTEEN_S) if len(bases) > 1200]

    def variant(source: int) -> str:
        bases = real[source].copy()
        at = rng.integers(len(bases), size=int(len(bases) * rng.uniform(0, 0.08)))
        bases[at] = rng.choice(list(b"ACGT"), len(at))
        return str(bases.tobytes().decode())

    count = 50_000
    sources = rng.integers(len(real), size=count)
    reads = write_fasta(scratch / "amplicons.fa", ((f"{i}", variant(each)[500:750]) for i, each in enumerate(sources)))
    table = Table(
        "16S references", "bytes a base", "`build`, CPU time", "amplicons a second", "best guess is the source's"
    )
    for size in (50_000, 500_000):
        genes = write_fasta(scratch / "16s.fa", ((f"g{i}", variant(i % len(real))) for i in range(size)))
        labels = write_labels(
            scratch / "16s.tsv", ((f"g{i}", {"genus": f"source{i % len(real)}"}) for i in range(size))
        )
        database = scratch / "16s.h5"
        done = ncdseq("build", "-r", genes, "--labels", labels, "--compressor", "dna", "--force", "-o", database)
        rate = rate_of(database, reads, count)
        calls = rows_of(ncdseq("export", reads.with_suffix(".h5"), "--min-confidence", 0).output)
        right = sum(call["genus"] == f"source{source}" for call, source in zip(calls, sources)) / count
        size_each = database.stat().st_size / genes.stat().st_size
        table.row(f"{size:,}", f"{size_each:.2f}", f"{done.cpu_seconds:.0f} s", f"{rate:,.0f}", f"{right:.3f}")


def host_genome(_: Path, scratch: Path) -> None:
    """Random chromosomes of a human's size, of which a tenth are copies of one repeat."""
    rng = numpy.random.default_rng(1)
    letters = numpy.frombuffer(b"ACGT", "uint8")
    repeat = letters[rng.integers(4, size=300)]
    with (scratch / "host.fa").open("wb") as file:
        for number in range(24):
            rows = letters[rng.integers(4, size=(43_000, 3000), dtype="uint8")]
            rows[:, :300] = numpy.where(rng.random((len(rows), 300)) < 0.1, rows[:, :300], repeat)
            file.write(b">chr%d\n%s\n" % (number, rows.tobytes()))
    reads = write_fasta(
        scratch / "host-reads.fa", ((f"{i}", rows[i, i % 2850 :][:150].tobytes().decode()) for i in range(40_000))
    )
    database = scratch / "host.h5"
    done = build(database, [(scratch / "host.fa", {"id": "host", "species": "host"})], "--no-calibration", "--force")
    Table("a host of 3.1 Gbp", "memory", "its reads a second").row(
        f"{done.cpu_seconds:.0f} s of CPU time", f"{done.megabytes:,.0f} MB", f"{rate_of(database, reads, 40_000):,.0f}"
    )
    database.unlink()
    (scratch / "host.fa").unlink()


def too_large(data: Path, scratch: Path) -> None:
    """A database of three shards, where a node has 60% of the memory that it takes. It needs root."""
    sys.path += [str(ROOT / "mpi_tests"), str(ROOT / "mpi_tests/cluster")]
    hosts = importlib.import_module("hosts")
    database = scratch / "three-shards.h5"
    build(database, genomes_in(data, "reference"), "--shard-bases", "750M")
    size, count = database.stat().st_size, 200_000
    job = ("classify", "--db", database, "-q", reads_of(data, scratch, "new_strain", count), "-t", 1, "--force")
    memory = ("--memory", f"{0.6 * size:.0f}B")
    results = [scratch / f"{name}.h5" for name in ("resident", "streamed", "spread")]
    resident, streamed = ncdseq(*job, "-o", results[0]), ncdseq(*job, *memory, "-o", results[1])
    with hosts.three_hosts():
        _, held = hosts.resident_bytes_on_hosts(scratch, *job, *memory, "-o", results[2])
    checks = Checks()
    shares = ", ".join(f"{each / size:.2f}" for each in held)
    checks.check("three nodes: the share of the database that each holds", shares, "0.5", max(held) <= size / 2)
    measured = (
        f"{streamed.megabytes * 1e6 / size:.2f}; {streamed.seconds:.1f} s, against {resident.seconds:.1f} s resident"
    )
    checks.check("one node, streaming: the same", measured, "0.6", streamed.megabytes * 1e6 <= 0.6 * size)
    tables = {tuple(ncdseq("export", each, "--format", form).output for form in ("calls", "hits")) for each in results}
    checks.check("different results among those", f"{len(tables)}", "1", len(tables) == 1)
    database.unlink()


if __name__ == "__main__":
    main(__doc__, [building, rates, strains, too_large, ten_gigabases, sixteen_s, host_genome])
