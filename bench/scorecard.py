#!/usr/bin/env python3
"""How `dna` calls the reads of real samples and of organisms that a large reference lacks, beside Kraken2 and DIAMOND.

Settings are chosen with `held_out`, which takes its queries out of the reference. The other parts are for reporting.
"""

import os
import random
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from common import (
    Checks,
    Record,
    Row,
    Table,
    genome_references,
    main,
    ncdseq,
    read_fasta,
    read_text,
    rows_of,
    write_fasta,
)
from peers import Diamond, Kraken2

RANKS = ["superkingdom", "phylum", "class", "order", "family", "genus", "species"]
Genome = tuple[Path, Row]
Calls = list[tuple[Row, Row]]
"""Each query's call and its truth."""

ZYMO_BLOCKS = {
    0: "Staphylococcus aureus",
    1: "Enterococcus faecalis",
    4: "Limosilactobacillus fermentum",
    5: "Pseudomonas aeruginosa",
    6: "Saccharomyces cerevisiae",
    8: "Escherichia coli",
    9: "Salmonella enterica",
}
VERTEBRATE = {"superkingdom": "Eukaryota", "phylum": "Chordata"}


@dataclass
class Queries:
    reads: list[tuple[str, Row]]
    mates: list[str] | None = None


@dataclass
class Measure:
    title: str
    queries: str
    counts: Callable[[Row, Row], bool]
    must: float | None = None
    goal: float | None = None
    takes_guesses: bool = False


def is_right(rank: str) -> Callable[[Row, Row], bool]:
    return lambda call, truth: bool(call.get(rank)) and call[rank] == truth.get(rank)


def is_wrong(rank: str) -> Callable[[Row, Row], bool]:
    return lambda call, truth: bool(call.get(rank)) and call[rank] != truth.get(rank)


def is_named(call: Row, _: Row) -> bool:
    """A microbe's name, or any phylum."""
    return call.get("superkingdom", "") not in ("", "Eukaryota") or bool(call.get("phylum"))


MEASURES = [
    Measure("host reads: a microbe's name or any phylum", "host", is_named, 0.02, 0.002),
    Measure("3 kb host reads with 8% errors: the same", "long host", is_named),
    Measure("tandem repeats: the same", "tandem", is_named, 0.02, 0),
    Measure("adapter dimers: the same", "dimers", is_named, 0.02, 0),
    Measure("random overlapping mates: the same", "overlapping", is_named, 0.02, 0),
    Measure("`zymo_nanopore`, seven species: right species", "zymo", is_right("species"), 670 / 700, 690 / 700),
    Measure("3 kb with 8% errors, new strains: right species", "long strains", is_right("species"), 0.85, 0.95),
    Measure("3 kb with 22% errors, new strains: right species", "noisy strains", is_right("species")),
    Measure("3 kb with 8% errors, new species: a false species", "long species", is_wrong("species")),
    Measure("3 kb contigs, new species: a false species", "contig species", is_wrong("species")),
    Measure("150 bp, new strains: right species", "strains", is_right("species"), 0.75, 0.85),
    Measure("150 bp, new species: right genus", "species", is_right("genus"), 0.55, 0.70),
    Measure("150 bp, new species: a false species", "species", is_wrong("species"), 0.15, 0.05),
    Measure("150 bp, new genera: right phylum", "genera", is_right("phylum")),
    Measure("150 bp, new genera: right phylum, of best guesses", "genera", is_right("phylum"), takes_guesses=True),
    Measure("150 bp, new genera: right family, of best guesses", "genera", is_right("family"), takes_guesses=True),
    Measure("150 bp, new genera: a false phylum", "genera", is_wrong("phylum")),
    Measure("150 bp, new genera: a false genus", "genera", is_wrong("genus")),
    Measure("150 bp, new viral species: right genus", "viral species", is_right("genus")),
    Measure("150 bp, new viral species: a false species", "viral species", is_wrong("species")),
]


def genomes_in(data: Path, name: str) -> list[Genome]:
    folder = Path(os.environ.get("NCDSEQ_WHOLE_GENOMES", data / "whole-genomes"))
    return [(folder / name / f"{row['id']}.fna.gz", row) for row in rows_of(read_text(folder / f"{name}.labels.tsv"))]


def write_labels(path: Path, rows: Iterable[tuple[str, Row]]) -> Path:
    lines = [("id", *RANKS), *((name, *(row.get(rank, "") for rank in RANKS)) for name, row in rows)]
    path.write_text("".join("\t".join(line) + "\n" for line in lines))
    return path


def as_references(genomes: list[Genome], table: Path) -> tuple[object, ...]:
    labels = write_labels(table, ((row["id"], row) for _, row in genomes))
    return ("-r", *(path for path, _ in genomes), "--labels", labels)


def simulate(stem: Path, genomes: list[Genome], count: int, length: int, errors: float) -> Queries:
    """Equally from each genome. Over a per cent of errors, five in eight are indels, as in Nanopore reads."""
    reads, truth = stem.with_suffix(".fa"), stem.with_suffix(".truth.tsv")
    indels = errors * 5 / 8 if errors > 0.01 else 0
    if not reads.exists():
        options = ("-n", count, "--length", length, "--error-rate", errors - indels, "--indel-rate", indels)
        ncdseq("simulate", *as_references(genomes, stem.with_suffix(".tsv")), *options, "-o", reads, "--truth", truth)
    return Queries([(bases, row) for (_, bases), row in zip(read_fasta(reads), rows_of(read_text(truth)))])


def read_fastq(path: Path) -> list[str]:
    return read_text(path).splitlines()[1::4]


def artefacts(seed: int) -> dict[str, Queries]:
    rng = random.Random(seed)

    def bases(length: int) -> str:
        return "".join(rng.choices("ACGT", k=length))

    def misread(text: str, rate: float) -> tuple[str, Row]:
        return "".join(bases(1) if rng.random() < rate else base for base in text[:150]), {}

    adapters = ["AGATCGGAAGAGCACACGTCTGAACTCCAGTCAC", "CTGTCTCTTATACACATCTCCGAGCCCACGAGAC"] * 250
    tail = "ATCTCGTATGCCGTCTTCTGCTTG" + "A" * 10 + "G" * 100
    inserts = [bases(100) for _ in range(1000)]
    complement = str.maketrans("ACGT", "TGCA")
    return {
        "tandem": Queries([misread(bases(rng.randint(13, 50)) * 12, 0.01) for _ in range(1000)]),
        "dimers": Queries([misread(bases(rng.randrange(4)) + each + bases(8) + tail, 0.003) for each in adapters]),
        "overlapping": Queries([(x, {}) for x in inserts], [x[::-1].translate(complement) for x in inserts]),
    }


def simulated(folder: Path, new: dict[str, list[Genome]], hosts: list[Genome]) -> dict[str, Queries]:
    cells = {name: [each for each in genomes if each[1][RANKS[0]] != "Viruses"] for name, genomes in new.items()}
    viruses = [each for each in new["species"] if each[1][RANKS[0]] == "Viruses"]
    return {
        **{name: simulate(folder / name, genomes, 4000, 150, 0.002) for name, genomes in cells.items()},
        "viral species": simulate(folder / "viruses", viruses, 2000, 150, 0.002),
        "long strains": simulate(folder / "long-strains", cells["strains"], 400, 3000, 0.08),
        "noisy strains": simulate(folder / "noisy-strains", cells["strains"], 300, 3000, 0.22),
        "long species": simulate(folder / "long-species", cells["species"], 300, 3000, 0.08),
        "contig species": simulate(folder / "contig-species", cells["species"], 300, 3000, 0),
        "long host": simulate(folder / "long-host", hosts, 200, 3000, 0.08),
    }


def write_queries(folder: Path, sets: dict[str, Queries]) -> tuple[Path, tuple[Path, Path]]:
    """The single reads, and the pairs. A query's id is its set's place and its own."""
    records: list[list[Record]] = [[], [], []]
    for place, queries in enumerate(sets.values()):
        for number, (bases, _) in enumerate(queries.reads):
            records[1 if queries.mates else 0].append((f"{place}.{number}", bases))
        records[2] += [(f"{place}.{number}", bases) for number, bases in enumerate(queries.mates or [])]
    single, first, second = (write_fasta(folder / f"queries{i}.fa", each) for i, each in enumerate(records))
    return single, (first, second)


def classify(database: Path, result: Path, *queries: object) -> Path:
    ncdseq("classify", "--db", database, "-q", *queries, "--force", "-o", result)
    return result


def calls_in(*results: Path, threshold: float = 0.5) -> dict[str, Row]:
    exports = (ncdseq("export", result, "--min-confidence", threshold).output for result in results)
    return {row["id"]: row for text in exports for row in rows_of(text)}


def with_truth(sets: dict[str, Queries], name: str, calls: dict[str, Row]) -> Calls:
    place = list(sets).index(name)
    return [(calls.get(f"{place}.{number}", {}), truth) for number, (_, truth) in enumerate(sets[name].reads)]


def calibration_error(calls: Calls, rank: str) -> float:
    """The mean gap between confidence and accuracy, in ten bins of equal width."""
    gaps: dict[int, float] = defaultdict(float)
    made = [(float(call[f"{rank}_confidence"]), call[rank] == truth.get(rank)) for call, truth in calls if call[rank]]
    for confidence, right in made:
        gaps[min(int(10 * confidence), 9)] += confidence - right
    return sum(abs(gap) for gap in gaps.values()) / len(made)


def score(folder: Path, reference: list[Genome], sets: dict[str, Queries], with_peers: bool) -> None:
    database = folder / "dna.h5"
    if not database.exists():
        ncdseq("build", *as_references(reference, folder / "labels.tsv"), "--compressor", "dna", "-o", database)
    single, pairs = write_queries(folder, sets)
    results = (
        classify(database, folder / "single.h5", single),
        classify(database, folder / "pairs.h5", *pairs, "--paired"),
    )
    methods = {"ncdseq": calls_in(*results)}
    if with_peers:
        kraken = Kraken2(
            folder / "kraken", ((bases, row) for path, row in reference for _, bases in read_fasta(path)), RANKS
        )
        methods["Kraken2"] = kraken.calls(single) | kraken.calls(*pairs)
        both = write_fasta(folder / "both.fa", (*read_fasta(single), *read_fasta(pairs[0])))
        methods["DIAMOND"] = Diamond(folder / "diamond", reference).calls(both, RANKS)

    guesses = calls_in(results[0], threshold=0)
    table = Table("queries", *methods, "must", "goal", "met")
    for measure in (measure for measure in MEASURES if measure.queries in sets):
        compared = methods | {"ncdseq": guesses} if measure.takes_guesses else methods
        scored = (with_truth(sets, measure.queries, calls) for calls in compared.values())
        shares = [sum(measure.counts(*each) for each in calls) / len(calls) for calls in scored]
        targets = ["", "", ""]
        if measure.must is not None and measure.goal is not None:
            met = (shares[0] - measure.must) * (measure.goal - measure.must) >= 0
            Checks.missed |= not met
            targets = [f"{measure.must:.3f}", f"{measure.goal:.3f}", "yes" if met else "NO"]
        table.row(measure.title, *(f"{share:.3f}" for share in shares), *targets)

    mixture = {"host": 3000, "strains": 1000, "species": 1000, "genera": 1000, "viral species": 30}
    lopsided = [each for name, count in mixture.items() for each in with_truth(sets, name, guesses)[:count]]
    checks = Checks()
    for rank in ("superkingdom", "phylum", "genus", "species"):
        error = calibration_error(lopsided, rank)
        checks.check(f"calibration error, half host and half prokaryotes: {rank}", f"{error:.3f}", "0.10", error <= 0.1)


def vertebrates(data: Path, *names: str) -> list[Genome]:
    return [(data / f"genomes/reference/{name}.fna.gz", {"id": name, **VERTEBRATE}) for name in names]


def hold_out(genomes: list[Genome]) -> tuple[list[Genome], dict[str, list[Genome]]]:
    """Takes out a strain of each species that has several, a species of such genera, and some whole genera."""
    rng = random.Random(1)
    held: dict[str, list[Genome]] = {}
    kept = genomes
    needed: set[str] = set()
    for name, rank, unit in (
        ("strains", "species", "id"),
        ("species", "genus", "species"),
        ("genera", "family", "genus"),
    ):
        members: dict[str, set[str]] = defaultdict(set)
        for _, row in kept:
            if row[rank] and row[unit] and row[unit] not in needed:
                members[row[rank]].add(row[unit])
        parents = [parent for parent, units in members.items() if len(units) > 1]
        gone = {rng.choice(sorted(members[parent])) for parent in parents}
        held[name] = [each for each in kept if each[1][unit] in gone]
        kept = [each for each in kept if each[1][unit] not in gone]
        needed |= {row[column] for _, row in held[name] for column in ("species", "genus")}
    return kept, held


def held_out(data: Path, scratch: Path) -> None:
    folder = scratch / "held-out"
    folder.mkdir(exist_ok=True)
    kept, held = hold_out(genomes_in(data, "reference"))
    hosts = vertebrates(data, "Canis_lupus", "Gallus_gallus", "Loxodonta_africana")
    sets = {
        "host": simulate(folder / "host", hosts, 4000, 150, 0.002),
        **artefacts(1),
        **simulated(folder, held, hosts),
    }
    score(folder, kept, sets, with_peers=False)


def whole_genomes(data: Path, scratch: Path) -> None:
    folder = scratch / "whole-genomes"
    folder.mkdir(exist_ok=True)
    new = {"strains": "new_strain", "species": "new_species", "genera": "new_genus"}
    zymo = read_fastq(data / "samples/zymo_nanopore.fq.gz")
    sets = {
        "host": Queries([(bases, VERTEBRATE) for bases in read_fastq(data / "samples/human_1.fq.gz")[::4]]),
        "zymo": Queries([(x, {"species": name}) for i, name in ZYMO_BLOCKS.items() for x in zymo[100 * i :][:100]]),
        **artefacts(2),
        **simulated(
            folder, {key: genomes_in(data, name) for key, name in new.items()}, vertebrates(data, "Bos_taurus")
        ),
    }
    score(folder, genomes_in(data, "reference"), sets, with_peers=True)


def recall_at_precision(calls: Calls, rank: str, precision: float) -> float:
    """Of the queries that have the rank, at the lowest threshold of confidence that keeps the precision."""
    known = [(call, truth) for call, truth in calls if truth[rank]]
    by_confidence: dict[float, list[bool]] = defaultdict(list)
    for call, truth in known:
        if call[rank]:
            by_confidence[float(call[f"{rank}_confidence"])].append(call[rank] == truth[rank])
    made = right = best = 0
    for _, outcomes in sorted(by_confidence.items(), reverse=True):
        made, right = made + len(outcomes), right + sum(outcomes)
        best = right if right >= precision * made else best
    return best / len(known)


def novel_genera(data: Path, scratch: Path) -> None:
    database = scratch / "dna.h5"
    ncdseq("build", *genome_references(data), "--compressor", "dna", "-o", database)
    checks = Checks()
    for name, must, goal in (("novel_reads", 0.669, 0.80), ("novel_contigs", 0.892, 0.95)):
        result = classify(database, scratch / f"{name}.h5", data / f"genomes/{name}.fa.gz")
        truth = data / f"genomes/{name}.truth.tsv.gz"
        f1 = float(rows_of(ncdseq("evaluate", result, "--truth", truth).output)[0]["macro_f1"])
        checks.check(
            f"`{name}`: superkingdom F1 of best guesses", f"{f1:.3f}", f"{must}; goal {goal}", round(f1, 3) >= must
        )
        if name == "novel_reads":
            guesses = calls_in(result, threshold=0)
            recall = recall_at_precision(
                [(guesses[row["id"]], row) for row in rows_of(read_text(truth))], "phylum", 0.9
            )
            checks.check(
                f"`{name}`: right phylum, at precision 0.90", f"{recall:.3f}", "0.25; goal 0.35", recall >= 0.25
            )


if __name__ == "__main__":
    main(__doc__, [held_out, whole_genomes, novel_genera])
