#!/usr/bin/env python3
"""Which species `profile` finds, beside Kraken2's report, and what `export --format bins` says of whole genomes.

Settings are chosen with `held_out`, which takes its queries out of the reference. The other parts are for reporting.
"""

import random
import statistics
from collections import Counter
from pathlib import Path

from common import Checks, Row, Table, main, ncdseq, one_thread, read_fasta, rows_of, write_fasta
from peers import Kraken2
from scorecard import RANKS, ZYMO_BLOCKS, Genome, as_references, classify, genomes_in, hold_out

Shares = dict[str, float]
"""Of all of a sample's reads, by species."""
NewGenomes = dict[str, list[Genome]]
COMMUNITIES = 6


def database_of(folder: Path, reference: list[Genome]) -> Path:
    """The one that the scorecard builds."""
    folder.mkdir(exist_ok=True)
    database = folder / "dna.h5"
    if not database.exists():
        ncdseq("build", *as_references(reference, folder / "labels.tsv"), "--compressor", "dna", "-o", database)
    return database


def is_virus(genome: Genome) -> bool:
    return genome[1][RANKS[0]] == "Viruses"


def mixture(path: Path, parts: list[tuple[Genome, int]], seed: int) -> Path:
    """So many 150-base reads of each genome."""
    if not path.exists():
        options = ("--length", 150, "--error-rate", 0.002, "--seed", seed)
        path.write_text("".join(ncdseq("simulate", "-r", file, "-n", n, *options).output for (file, _), n in parts))
    return path


def community(path: Path, new: NewGenomes, seed: int) -> tuple[Path, Shares]:
    """Up to 20 new strains, with 200 to 50,000 reads each. A fifth of the reads are of 10 new species and 10 genera."""
    rng = random.Random(seed)
    cells = {name: [each for each in genomes if not is_virus(each)] for name, genomes in new.items()}
    by_species = {each[1]["species"]: each for each in rng.sample(cells["strains"], len(cells["strains"]))}
    strains = [(each, round(200 * 250 ** rng.random())) for each in list(by_species.values())[:20]]
    strains[0] = (strains[0][0], 200)
    strangers = [(each, 100 ** rng.random()) for name in ("species", "genera") for each in rng.sample(cells[name], 10)]
    scale = sum(count for _, count in strains) / 4 / sum(weight for _, weight in strangers)
    parts = strains + [(each, round(weight * scale)) for each, weight in strangers]
    total = sum(count for _, count in parts)
    return mixture(path, parts, seed), {row["species"]: count / total for (_, row), count in strains}


def profile(database: Path, result: Path, *queries: object) -> list[Row]:
    return rows_of(ncdseq("profile", classify(database, result, *queries)).output)


def present(rows: list[Row]) -> Shares:
    return {row["species"]: float(row["sequence_share"]) for row in rows if row["status"] == "present"}


def mean_scores(found: list[Shares], truths: list[Shares]) -> tuple[float, float]:
    """The F1 of the species, and the L1 error of their shares."""
    pairs = list(zip(found, truths))
    f1 = statistics.mean(2 * len(a.keys() & b.keys()) / (len(a) + len(b)) for a, b in pairs)
    return f1, statistics.mean(sum(abs(a.get(x, 0) - b.get(x, 0)) for x in a | b) for a, b in pairs)


def kraken_rows(table: Table, kraken: Kraken2, samples: list[Path], truths: list[Shares]) -> None:
    """A species is reported from so many reads. The thresholds are the best for these very samples."""
    trials = {}
    for confidence in (0, 0.05, 0.2, 0.5):
        counts = [kraken.count("species", sample, confidence) for sample in samples]
        for least in (10, 20, 30, 50, 70, 100, 150, 200, 300, 500, 1000, 2000):
            found = [{name: n / each.total() for name, n in each.items() if name and n >= least} for each in counts]
            trials[f"confidence {confidence}, {least} reads"] = mean_scores(found, truths)
    for title, best in (
        ("F1", max(trials, key=lambda x: trials[x][0])),
        ("L1", min(trials, key=lambda x: trials[x][1])),
    ):
        table.row(f"Kraken2, best for {title}: {best}", *(f"{score:.3f}" for score in trials[best]))


def score_communities(folder: Path, reference: list[Genome], new: NewGenomes, with_peer: bool) -> None:
    database = database_of(folder, reference)
    made = [community(folder / f"mock{seed}.fa", new, seed) for seed in range(1, COMMUNITIES + 1)]
    samples, truths = [sample for sample, _ in made], [truth for _, truth in made]
    found = [present(profile(database, sample.with_suffix(".h5"), sample)) for sample in samples]
    f1, l1 = mean_scores(found, truths)
    table = Table(f"{COMMUNITIES} mock communities", "F1 of the species", "L1 error of their shares")
    table.row("ncdseq", f"{f1:.3f}", f"{l1:.3f}")
    if with_peer:
        records = ((bases, row) for path, row in reference for _, bases in read_fasta(path))
        kraken_rows(table, Kraken2(folder / "kraken", records, RANKS), samples, truths)
    checks = Checks()
    checks.check("F1", f"{f1:.3f}", "0.90; goal 0.98", f1 >= 0.9)
    checks.check("L1 error", f"{l1:.3f}", "0.15; goal 0.05", l1 <= 0.15)


def score_isolates(folder: Path, reference: list[Genome], new: NewGenomes) -> None:
    """Up to 30 genomes of each kind, as assemblies and as 20,000 reads."""
    database = database_of(folder, reference)
    table = Table("new", "genomes", "reads: no other species present", "a relative", "bin: right call", "and rank")
    for name, rank in (("strains", ""), ("species", "species"), ("genera", "genus")):
        cells = [each for each in new[name] if not is_virus(each)]
        genomes = random.Random(1).sample(cells, min(30, len(cells)))
        counts: Counter[str] = Counter()
        for genome in genomes:
            reads = mixture(folder / f"isolate-{genome[1]['id']}.fa", [(genome, 20_000)], 1)
            rows = profile(database, reads.with_suffix(".h5"), reads)
            counts["clean"] += present(rows).keys() <= {genome[1]["species"]}
            counts["relative"] += any(row["status"] == "relative" for row in rows)
        result = classify(database, folder / f"bins-{name}.h5", *(path for path, _ in genomes))
        truths = {str(path): row for path, row in genomes}
        for row in rows_of(ncdseq("export", result, "--format", "bins").output):
            counts["call"] += bool(row["rank"]) and row["call"] == truths[row["file"]][row["rank"]]
            counts["rank"] += row["new_from"] == rank
        table.row(name, len(genomes), *(counts[key] for key in ("clean", "relative", "call", "rank")))


def held_out(data: Path, scratch: Path) -> None:
    kept, held = hold_out(genomes_in(data, "reference"))
    score_communities(scratch / "held-out", kept, held, with_peer=False)
    score_isolates(scratch / "held-out", kept, held)


def new_genomes(data: Path) -> NewGenomes:
    sets = {"strains": "new_strain", "species": "new_species", "genera": "new_genus"}
    return {key: genomes_in(data, name) for key, name in sets.items()}


def communities(data: Path, scratch: Path) -> None:
    score_communities(scratch / "whole-genomes", genomes_in(data, "reference"), new_genomes(data), with_peer=True)


def isolates(data: Path, scratch: Path) -> None:
    score_isolates(scratch / "whole-genomes", genomes_in(data, "reference"), new_genomes(data))


def samples(data: Path, scratch: Path) -> None:
    folder, reference, rng = scratch / "whole-genomes", genomes_in(data, "reference"), random.Random(1)
    database, result, real = database_of(folder, reference), folder / "sample.h5", data / "samples"
    viruses = rng.sample([each for each in reference if is_virus(each)], 20)
    strains = [each for each in genomes_in(data, "new_strain") if not is_virus(each)]
    parts = [(each, 10**6 // len(strains)) for each in strains] + [(each, 20) for each in viruses]
    found = present(profile(database, result, mixture(folder / "rare.fa", parts, 1)))
    count = sum(row["species"] in found for _, row in viruses)
    checks = Checks()
    checks.check("viruses with 20 reads each in a million: present", f"{count} of 20", "all", count == 20)
    noise = write_fasta(folder / "random.fa", ((f"{i}", "".join(rng.choices("ACGT", k=150))) for i in range(100_000)))
    bacteria = {row["species"] for _, row in reference if row[RANKS[0]] == "Bacteria"}
    cases: list[tuple[str, tuple[object, ...], set[str]]] = [
        ("random reads", (noise,), set()),
        ("`human`", (real / "human_1.fq.gz", real / "human_2.fq.gz", "--paired"), set()),
        ("`zymo_nanopore`", (real / "zymo_nanopore.fq.gz",), set(ZYMO_BLOCKS.values())),
        ("`ecoli`, bacteria", (real / "ecoli_1.fq.gz", real / "ecoli_2.fq.gz", "--paired"), {"Escherichia coli"}),
    ]
    for title, queries, expected in cases:
        names = {x for x in present(profile(database, result, *queries)) if x in bacteria or "bacteria" not in title}
        # The mock also has a Listeria, which is as near to the reference's as the seven are to theirs.
        others = {name for name in names - expected if "zymo" not in title or not name.startswith("Listeria")}
        measured = ", ".join(sorted(names)) or "none"
        checks.check(f"{title}: present", measured, f"{len(expected)}", expected <= names and not others)


def ten_million(data: Path, scratch: Path) -> None:
    """FASTQ reads, of which three quarters are of new strains."""
    folder, new = scratch / "whole-genomes", new_genomes(data)
    reads, result = folder / "ten-million.fq", folder / "ten-million.h5"
    if not result.exists():
        rng = random.Random(1)
        cells = {name: [each for each in genomes if not is_virus(each)] for name, genomes in new.items()}
        sources = as_references(cells["strains"] + rng.sample(cells["species"], 4), folder / "sources.tsv")
        ncdseq("simulate", *sources, "-n", 10**7, "--force", "--length", 150, "--error-rate", 0.002, "-o", reads)
        classify(database_of(folder, genomes_in(data, "reference")), result, reads)
    checks = Checks()
    for title, command in (
        ("`profile`", ("profile", result)),
        ("`extract`, nearly all of them", ("extract", result, "--exclude", "Viruses", "-o", "/dev/null")),
        (
            "the same, into a gzipped file",
            ("extract", result, "--exclude", "Viruses", "--force", "-o", folder / "out.fq.gz"),
        ),
    ):
        done = one_thread(*command)
        measured = f"{done.seconds:.1f} s, {done.megabytes:.0f} MB"
        checks.check(title, measured, "30 s, 1 GB; goal 10 s", done.seconds < 30 and done.megabytes < 1000)


if __name__ == "__main__":
    main(__doc__, [communities, isolates, samples, ten_million, held_out])
