#!/usr/bin/env python3
"""The paper's experiments, and the accuracy of each compressor beside Kraken2 and MMseqs2."""

import random
from collections.abc import Iterator
from pathlib import Path

from common import (
    ROOT,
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
from peers import Kraken2, mmseqs2, nearest_by_sixmers

CONFIGS = ROOT / "configs"
LINEAGE = ["superkingdom", "phylum", "class", "order", "family", "genus"]
GENE_SETS = ("test", "taxa_out", "gene_out")
# The queries that it scores, of about 4,000: all would take most of a core-hour.
SUBSAMPLES = {"lzma": 200}

Scores = dict[str, Row]


def evaluate(*calls: object, truth: Path) -> Scores:
    return {row["label"]: row for row in rows_of(ncdseq("evaluate", *calls, "--truth", truth).output)}


def figure(scores: Scores, label: str, measure: str = "accuracy") -> str:
    return f"{float(scores[label][measure]):.3f}"


def spread(row: Row, measure: str) -> str:
    deviation = f" ± {float(row[f'{measure}_sd']):.3f}" if row[f"{measure}_sd"] else ""
    return f"{float(row[f'{measure}_mean']):.3f}{deviation}"


def classify(result: Path, *options: object) -> Path:
    ncdseq("classify", *options, "-o", result)
    return result


def sweep(plan: str, folder: Path, truth: Path, *options: object) -> list[Row]:
    ncdseq("sweep", CONFIGS / plan, *options, "-o", folder)
    return rows_of(ncdseq("sweep", CONFIGS / plan, *options, "-o", folder, "--collect", "--truth", truth).output)


def truth_of(queries: list[Record], table: Path, scratch: Path) -> Path:
    """A search leaves out queries without a hit, so its truth must hold just those that it was given."""
    header, *lines = read_text(table).splitlines(keepends=True)
    wanted = {name for name, _ in queries}
    (scratch / "truth.tsv").write_text(header + "".join(line for line in lines if line.split("\t")[0] in wanted))
    return scratch / "truth.tsv"


def genome_records(data: Path) -> Iterator[tuple[str, Row]]:
    for row in rows_of(read_text(data / "genomes/reference.labels.tsv")):
        for _, bases in read_fasta(data / f"genomes/reference/{row['id']}.fna.gz"):
            yield bases, row


def human_genes(data: Path, scratch: Path) -> None:
    genes = ("-r", data / "human-genes/genes.fa.gz", "--labels", data / "human-genes/labels.tsv")
    table = Table("compressor", "duplicates", "test queries a run", "leaked", "accuracy", "macro-F1")
    for compressor, duplicates in [(name, "kept") for name in ("gzip", "dna", "bzip2", "lzma")] + [
        ("gzip", "dropped"),
        ("dna", "dropped"),
    ]:
        options = ["--drop-duplicates"] if duplicates == "dropped" else []
        options += ["--subsample", str(SUBSAMPLES[compressor])] if compressor in SUBSAMPLES else []
        output = scratch / f"human-{compressor}-{duplicates}.tsv"
        if not output.exists():
            ncdseq(
                "crossval",
                "--config",
                CONFIGS / "paper-human-genes.toml",
                *genes,
                "--compressor",
                compressor,
                *options,
                "-o",
                output,
            )
        *runs, mean, deviation = (row for row in rows_of(output.read_text()) if row["part"] == "test")
        counts = (round(sum(int(row[name]) for row in runs) / len(runs)) for name in ("queries", "leaked"))
        table.row(
            compressor,
            duplicates,
            *counts,
            *(f"{float(mean[m]):.3f} ± {float(deviation[m]):.3f}" for m in ("accuracy", "macro_f1")),
        )


def prokaryotic_genes(data: Path, scratch: Path) -> None:
    train, labels = data / "prok-genes/train.fa.gz", data / "prok-genes/labels.tsv.gz"
    rows = {row["id"]: row for row in rows_of(read_text(labels))}
    krakens = {
        columns[-1]: Kraken2(
            scratch / f"kraken-{columns[-1]}", ((bases, rows[name]) for name, bases in read_fasta(train)), columns
        )
        for columns in (["gene"], LINEAGE[:2])
    }
    results: dict[str, dict[str, Scores]] = {}
    for name in GENE_SETS:
        queries = data / f"prok-genes/{name}.fa.gz"
        truth = truth_of(list(read_fasta(queries)), labels, scratch)
        inputs = ("-r", train, "--labels", labels, "-q", queries)
        scores: dict[str, Scores] = {}
        for row in sweep("paper-prokaryotic-genes.toml", scratch / f"prok-{name}", truth, *inputs):
            scores.setdefault(f"gzip, K = {row['k']}", {})[row["label"]] = row
        scores["dna"] = evaluate(classify(scratch / f"prok-{name}-dna.h5", *inputs, "--compressor", "dna"), truth=truth)
        scores["MMseqs2"] = evaluate(mmseqs2(queries, train, scratch / f"{name}.m8"), "--labels", labels, truth=truth)
        scores["Kraken2"] = {
            label: evaluate(*kraken.classify(queries), truth=truth)[label] for label, kraken in krakens.items()
        }
        scores["6-mer frequencies"] = evaluate(
            nearest_by_sixmers(queries, train, scratch / "6.m8"), "--labels", labels, truth=truth
        )
        for method, each in scores.items():
            results.setdefault(method, {})[name] = each
    cells = [("test", "gene"), ("test", "phylum"), ("taxa_out", "gene"), ("gene_out", "phylum")]
    table = Table("accuracy / macro-F1", *(f"{label} on `{name}`" for name, label in cells))
    for method, by_set in results.items():
        table.row(
            method, *(f"{figure(by_set[n], label)} / {figure(by_set[n], label, 'macro_f1')}" for n, label in cells)
        )


def reads(data: Path, scratch: Path) -> None:
    queries, truth = data / "genomes/novel_reads.fa.gz", data / "genomes/novel_reads.truth.tsv.gz"
    table = Table("sample", "references", "nearest", "average by genome", "average by superkingdom")
    for plan, axis in (("balanced", "per-class"), ("proportional", "fraction"), ("full-fragmentation", "")):
        rows = sweep(f"paper-{plan}.toml", scratch / plan, truth, *genome_references(data), "-q", queries)
        samples: dict[tuple[str, str], dict[str, str]] = {}
        for row in (row for row in rows if row["label"] == "superkingdom"):
            rule = "nearest" if row["rule"] == "nearest" else row.get("group-by", "superkingdom")
            samples.setdefault((f"{plan} {row.get(axis, '')}", row["references"]), {})[rule] = spread(row, "macro_f1")
        for (name, references), f1 in samples.items():
            table.row(
                name.strip(),
                f"{int(references):,}",
                *(f1.get(rule, "") for rule in ("nearest", "genome", "superkingdom")),
            )
    kraken = Kraken2(scratch / "kraken-genomes", genome_records(data), LINEAGE)
    table.row(
        "Kraken2", "", figure(evaluate(*kraken.classify(queries), truth=truth), "superkingdom", "macro_f1"), "", ""
    )


def dna_database(data: Path, scratch: Path) -> tuple[object, ...]:
    ncdseq("build", *genome_references(data), "--compressor", "dna", "-o", scratch / "dna.h5")
    return ("--db", scratch / "dna.h5")


def composition(data: Path, scratch: Path) -> None:
    config = ("--config", CONFIGS / "paper-composition.toml")
    queries, truth = scratch / "community.fa", scratch / "community.tsv"
    ncdseq(
        "simulate",
        *config,
        "-r",
        data / "genomes/novel",
        "--labels",
        data / "genomes/novel.labels.tsv",
        "-o",
        queries,
        "--truth",
        truth,
        "--force",
    )
    results = [
        classify(scratch / "community-gzip.h5", *config, *genome_references(data), "-q", queries),
        classify(scratch / "community-dna.h5", *dna_database(data, scratch), "-q", queries),
    ]
    classes = [rows_of(ncdseq("evaluate", result, "--truth", truth, "--table", "classes").output) for result in results]
    table = Table("rank", "class", "true", "gzip", "dna")
    for label in LINEAGE[:2]:
        shares = [
            {row["class"]: float(row["predicted_share"]) for row in rows if row["label"] == label} for rows in classes
        ]
        commonest = sorted(
            (row for row in classes[0] if row["label"] == label), key=lambda row: -float(row["true_share"])
        )
        for row in commonest[: 4 if label == "superkingdom" else 5]:
            table.row(
                label,
                row["class"],
                f"{float(row['true_share']):.3f}",
                *(f"{each.get(row['class'], 0):.3f}" for each in shares),
            )
        table.row(
            label,
            "L1 error",
            "",
            *(figure(evaluate(result, truth=truth), label, "composition_l1") for result in results),
        )


def accuracy(data: Path, scratch: Path) -> None:
    kraken = Kraken2(scratch / "kraken-genomes", genome_records(data), LINEAGE)
    labelled = list(genome_records(data))
    targets = write_fasta(scratch / "genomes.fa", ((f"s{number}", bases) for number, (bases, _) in enumerate(labelled)))
    lines = [
        ("id", *LINEAGE),
        *((f"s{number}", *(row[rank] for rank in LINEAGE)) for number, (_, row) in enumerate(labelled)),
    ]
    (scratch / "genomes.tsv").write_text("".join("\t".join(line) + "\n" for line in lines))
    table = Table("queries", "method", "superkingdom macro-F1", "phylum accuracy", "genus accuracy")
    for name in ("novel_reads", "novel_contigs", "known_reads"):
        queries, truth = data / f"genomes/{name}.fa.gz", data / f"genomes/{name}.truth.tsv.gz"
        methods = {
            "gzip": (gzip_result(data, scratch, name),),
            "dna": (classify(scratch / f"{name}-dna.h5", *dna_database(data, scratch), "-q", queries),),
            "neural": (classify(scratch / f"{name}-neural.h5", *neural_model(data, scratch), "-q", queries),),
            "Kraken2": kraken.classify(queries),
        }
        scored = {method: evaluate(*calls, truth=truth) for method, calls in methods.items()}
        if name != "known_reads":
            # The search is slow, so it gets as many bases of contigs as of reads.
            some = list(read_fasta(queries))[:: 5 if name == "novel_contigs" else 1]
            hits = mmseqs2(write_fasta(scratch / "some.fa", some), targets, scratch / f"{name}.m8")
            scored[f"MMseqs2, {len(some):,} queries"] = evaluate(
                hits, "--labels", scratch / "genomes.tsv", truth=truth_of(some, truth, scratch)
            )
        for method, scores in scored.items():
            genus = figure(scores, "genus") if name == "known_reads" else ""
            table.row(f"`{name}`", method, figure(scores, "superkingdom", "macro_f1"), figure(scores, "phylum"), genus)


def neural_model(data: Path, scratch: Path) -> tuple[object, ...]:
    budget = ("--config", CONFIGS / "hyena-tiny.toml", "--train-seconds", "25m", "-t", 1)
    ncdseq("train", *genome_references(data), *budget, "-o", scratch / "neural.h5")
    return ("--model", scratch / "neural.h5")


def gzip_result(data: Path, scratch: Path, name: str) -> Path:
    queries = data / f"genomes/{name}.fa.gz"
    return classify(
        scratch / f"{name}-gzip.h5", *genome_references(data), "--compressor", "gzip", "-q", queries, "--all-ranks"
    )


def confidence(data: Path, scratch: Path) -> None:
    checks = Checks()
    for name in ("novel_reads", "known_reads", "novel_contigs"):
        queries, truth = data / f"genomes/{name}.fa.gz", data / f"genomes/{name}.truth.tsv.gz"
        dna = classify(scratch / f"{name}-dna.h5", *dna_database(data, scratch), "-q", queries)
        for method, result in (("gzip", gzip_result(data, scratch, name)), ("dna", dna)):
            errors = [figure(evaluate(result, truth=truth), label, "calibration_error") for label in LINEAGE[:2]]
            checks.check(
                f"{method}, `{name}`: calibration error, superkingdom / phylum",
                " / ".join(errors),
                "0.10",
                max(map(float, errors)) <= 0.1,
            )
        sure = evaluate(dna, "--min-confidence", 0.9, truth=truth)
        rights = [figure(sure, label, "accuracy_of_calls") for label in LINEAGE[:2]]
        checks.check(
            f"dna, `{name}`: right at confidence 0.9 or more",
            " / ".join(rights),
            "0.90",
            min(map(float, rights)) >= 0.9,
        )

    rng = random.Random(1)
    prokaryotic = ("-r", data / "prok-genes/train.fa.gz", "--labels", data / "prok-genes/labels.tsv.gz")
    shuffled = [
        (name, "".join(rng.sample(bases, len(bases)))) for name, bases in read_fasta(data / "prok-genes/test.fa.gz")
    ]
    human = list(read_fasta(data / "human-genes/genes.fa.gz"))
    rng.shuffle(human)
    known = (
        "-r",
        write_fasta(scratch / "human60.fa", human[: len(human) * 6 // 10]),
        "--labels",
        data / "human-genes/labels.tsv",
    )
    cases = [
        ("`gene_out` genes", "gene", prokaryotic, data / "prok-genes/gene_out.fa.gz"),
        ("shuffled genes", "gene", prokaryotic, write_fasta(scratch / "shuffled.fa", shuffled)),
        ("human genes", "gene_family", known, write_fasta(scratch / "human30.fa", human[len(human) * 7 // 10 :])),
    ]
    for method in ("gzip", "dna"):
        for title, column, references, queries in cases:
            result = classify(
                scratch / f"kept-{method}-{queries.name}.h5", *references, "--compressor", method, "-q", queries
            )
            calls = rows_of(ncdseq("export", result).output)
            kept = sum(call[column] != "" for call in calls) / len(calls)
            target, met = ("at least 75%", kept >= 0.75) if column == "gene_family" else ("under 5%", kept < 0.05)
            checks.check(f"{method}: {title} that keep a name", f"{kept:.1%}", target, met)


if __name__ == "__main__":
    main(__doc__, [human_genes, prokaryotic_genes, reads, composition, accuracy, confidence])
