#!/usr/bin/env python3
"""Times every command, compressor, rule and kind of input, small and at ten times the size. Rewrites survey.md."""

import contextlib
import io
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from common import ROOT, Table, genome_references, main, ncdseq, one_thread, run
from inputs import RIBOSOMAL_GENES, Inputs, Words

HEADING = """# Survey

Written by `bench/survey.py DATA`: whole processes on one core, on the Zen 3 of the
[performance page](../docs/performance.md). A growth far over 10, or over 100 where all pairs are scored, marks a slow
corner. A growth far under 10 marks a fixed cost, which is mostly calibration.
"""
EXPORTS = "calls hits table biom kraken kreport krona cami-profile cami-binning".split()

# What is timed, its small size, and its command for a size.
Case = tuple[str, int, Callable[[int], Words]]


def cases(inputs: Inputs) -> list[Case]:
    data, scratch, output = inputs.data, inputs.scratch, inputs.output
    genes, gene_labels = data / "prok-genes/train.fa.gz", ("--labels", data / "prok-genes/labels.tsv.gz")
    text = ("-o", scratch / "exported")

    def fragments(*options: object) -> Path:
        return inputs.genomes("--per-class", 250, *options)

    def some_genes(count: int) -> Words:
        return ("-r", inputs.sample(genes, 0, count), *gene_labels)

    def reads_by(database: Callable[[], Path], *options: object) -> Callable[[int], Words]:
        return lambda n: inputs.classify(database(), inputs.reads(n), *options)

    def by_fragments(queries: Callable[[int], Path], *options: object) -> Callable[[int], Words]:
        return lambda n: inputs.classify(fragments(), queries(n), *options)

    def genes_by(compressor: str, references: int) -> Callable[[int], Words]:
        database = (*some_genes(references), "--compressor", compressor)
        return lambda n: inputs.classify(inputs.database(*database), inputs.sample(genes, 5000, 5000 + n))

    def packed(program: str, suffix: str) -> Callable[[int], Words]:
        def pack(reads: Path, path: Path) -> None:
            path.write_bytes(subprocess.run([program, "-1", "-c", reads], capture_output=True, check=True).stdout)

        def command(n: int) -> Words:
            reads = inputs.kept(suffix, n, lambda path: pack(inputs.reads(n), path))
            return inputs.classify(fragments(), reads, "--dry-run")

        return command

    def built(compressor: str) -> Callable[[int], Words]:
        return lambda n: ("build", *genome_references(data), "--per-class", n // 4, "--compressor", compressor, *output)

    def some_genomes(n: int, end: int = 468) -> Words:
        files = sorted((data / "genomes/reference").iterdir())[:end][-n:]
        return ("-r", *files, "--labels", data / "genomes/reference.labels.tsv")

    def appended(n: int) -> Words:
        database = shutil.copy(inputs.database(*some_genomes(40, 40), "--per-class", 250), scratch / "appended.h5")
        return ("build", "--append", *some_genomes(n), "-o", database)

    def result(n: int) -> Path:
        return inputs.kept(".result.h5", n, lambda path: ncdseq("merge", *inputs.shards(n)[0], "--force", "-o", path))

    def exported(name: str) -> Callable[[int], Words]:
        return lambda n: ("export", result(n), "--format", name, *text)

    def emptied(name: str) -> Path:
        shutil.rmtree(scratch / name, ignore_errors=True)
        return scratch / name

    def samples(n: int) -> Words:
        sheet = scratch / "samples.tsv"
        sheet.write_text("sample\tr1\n" + "".join(f"s{i}\t{inputs.reads(500)}\n" for i in range(n)))
        return ("classify", "--db", fragments(), "--samples", sheet, "-o", emptied("samples"))

    def sweep(n: int) -> Words:
        queries = ("-q", inputs.sample(genes, 5000, 5000 + n))
        return (
            "sweep",
            ROOT / "configs/paper-prokaryotic-genes.toml",
            *some_genes(500),
            *queries,
            "-o",
            emptied("sweep"),
        )

    def sampled(path: Path) -> Callable[[int], Path]:
        return lambda n: inputs.sample(path, 0, n)

    def model() -> Path:
        return inputs.genomes("--compressor", "dna")

    def ribosomal(n: int) -> Words:
        return (
            "classify",
            "-r",
            inputs.sample(RIBOSOMAL_GENES, 1000, 1500),
            "-q",
            inputs.sample(RIBOSOMAL_GENES, 0, n),
            *output,
        )

    def tiny(compressor: str) -> Callable[[], Path]:
        return lambda: inputs.genomes("--per-class", 25, "--compressor", compressor)

    def network() -> Path:
        return inputs.kept(".model.h5", 1, lambda path: ncdseq("train", *some_genomes(40), "--steps", 1, "-o", path))

    def by_network(queries: Callable[[int], Path], *options: object) -> Callable[[int], Words]:
        return lambda n: ("classify", "--model", network(), "-q", queries(n), *options, *output)

    def embedded(n: int) -> Path:
        job = ("classify", "--model", network(), "-q", inputs.reads(n))
        return inputs.kept(".embedded.h5", n, lambda path: ncdseq(*job, "-o", path))

    def imported(n: int) -> Words:
        save = f"from hyena_oracle import *; torch.save(checkpoint(layers={n}), 'weights.pth')"
        environment = {"PYTHONPATH": str(ROOT / "mpi_tests/neural")}
        subprocess.run([sys.executable, "-c", save], cwd=scratch, env=environment, check=True)
        levels = {"superkingdom": 4, "phylum": 44, "genus": 156}
        rows = "".join(f"{level},{i},{level}{i}\n" for level, count in levels.items() for i in range(count))
        (scratch / "classes.csv").write_text("level,id,name\n" + rows)
        return ("import", scratch / "weights.pth", "--classes", scratch / "classes.csv", *output)

    def named(n: int) -> Path:
        return inputs.kept(
            ".dna.h5", n, lambda path: ncdseq("classify", "--db", model(), "-q", inputs.reads(n), "-o", path)
        )

    def bins(n: int) -> Words:
        return ("classify", "--db", model(), "-q", *sorted((data / "genomes/novel").iterdir())[:n], *output)

    def binned(n: int) -> Path:
        return inputs.kept(".bins.h5", n, lambda path: ncdseq(*bins(n)[:-1], path))

    def bam(n: int) -> Words:
        reads = inputs.kept(
            ".bam", n, lambda path: run("samtools", "import", "-0", inputs.reads(n), "-O", "bam", "-o", path)
        )
        return inputs.classify(fragments(), reads, "--dry-run")

    def long_sequences(n: int) -> Words:
        return ("distance", "-r", inputs.sample(inputs.long_sequences().references, 0, n), *output)

    contigs = sampled(data / "genomes/novel_contigs.fa.gz")
    nanopore = data / "reads/SRR25823912_nanopore.fastq.gz"
    return [
        *((f"`build`, {name}: fragments", 4000, built(name)) for name in ("gzip", "bzip2", "lzma")),
        ("`build`, dna: genomes", 10, lambda n: ("build", *some_genomes(n), "--compressor", "dna", *output)),
        (
            "`build --sampling proportional`: genomes",
            40,
            lambda n: ("build", *some_genomes(n), "--fraction", 0.001, *output),
        ),
        ("`build --sampling whole`: genes", 150, lambda n: ("build", *some_genes(n), *output)),
        ("`build --append`: genomes", 40, appended),
        *(
            (f"`classify --rule {rule}`: reads by 1,000 fragments", 1000, reads_by(fragments, "--rule", rule))
            for rule in ("nearest", "vote", "average")
        ),
        ("`classify -k 100`: reads by 1,000 fragments", 1000, reads_by(fragments, "-k", 100)),
        ("`classify`: reads by 32 fragments", 10_000, reads_by(lambda: inputs.genomes("--per-class", 8))),
        ("`classify`: trimmed reads with N", 1000, by_fragments(inputs.trimmed_reads)),
        ("`classify`: Illumina reads", 1000, by_fragments(sampled(inputs.illumina(1)))),
        ("`classify --paired`: pairs", 500, by_fragments(lambda n: inputs.reads(n, "--paired"), "--paired")),
        ("`classify`: 1,500-base contigs, as windows", 100, by_fragments(contigs)),
        ("`classify`: nanopore reads, as windows", 100, by_fragments(sampled(nanopore))),
        ("`classify`: 16S by 500", 100, ribosomal),
        ("`classify`: genes by 1,000", 100, genes_by("gzip", 1000)),
        ("`classify`: a few genes by 4,000", 1, genes_by("gzip", 4000)),
        ("`classify --samples`: samples of 500 reads", 2, samples),
        *((f"`classify`, {name}: reads by 100 fragments", 50, reads_by(tiny(name))) for name in ("bzip2", "lzma")),
        *((f"`classify`, {name}: genes by 30", 20, genes_by(name, 30)) for name in ("bzip2", "lzma")),
        *(
            (f"`classify --rule {rule}`, dna: reads by 468 genomes", 2000, reads_by(model, "--rule", rule))
            for rule in ("posterior", "nearest", "vote", "average")
        ),
        ("`classify`, dna: nanopore reads", 100, lambda n: inputs.classify(model(), inputs.sample(nanopore, 0, n))),
        ("`classify`, dna: genes by 1,000", 100, genes_by("dna", 1000)),
        ("`classify`, dna: contigs", 200, lambda n: inputs.classify(model(), contigs(n))),
        (
            "`classify --paired`, dna: pairs",
            1000,
            lambda n: inputs.classify(model(), inputs.reads(n, "--paired"), "--paired"),
        ),
        ("`classify`, dna: bins", 3, bins),
        ("`classify --dry-run`: reads in BAM", 20_000, bam),
        *(
            (f"`classify --dry-run`: reads in {program}", 20_000, packed(program, suffix))
            for program, suffix in (("gzip", ".fa.gz"), ("bzip2", ".fa.bz2"), ("xz", ".fa.xz"), ("zstd", ".fa.zst"))
        ),
        ("`crossval`: genes, all pairs", 100, lambda n: ("crossval", *some_genes(n))),
        ("`distance`: genes, all pairs", 100, lambda n: ("distance", *some_genes(n), *output)),
        ("`distance`: 50 kb sequences, all pairs", 3, long_sequences),
        (
            "`distance`, dna: genomes, all pairs",
            4,
            lambda n: ("distance", *some_genomes(n), "--compressor", "dna", *output),
        ),
        ("`sweep` of five k: genes by 500", 200, sweep),
        ("`simulate`: reads", 50_000, lambda n: inputs.simulate(n, "--force", "-o", scratch / "simulated.fa")),
        ("`merge`: reads", 30_000, lambda n: ("merge", *inputs.shards(n)[0], *output)),
        ("`info`: reads", 30_000, lambda n: ("info", result(n))),
        *((f"`export --format {name}`: reads", 30_000, exported(name)) for name in EXPORTS),
        (
            "`export --format manifest`: fragments",
            1000,
            lambda n: ("export", inputs.genomes("--per-class", n // 4), "--format", "manifest", *text),
        ),
        (
            "`export --format taxdump`: genomes",
            40,
            lambda n: (
                "export",
                inputs.database(*some_genomes(n), "--compressor", "gzip"),
                "--format",
                "taxdump",
                "-o",
                emptied("taxdump"),
            ),
        ),
        ("`profile`: reads", 10_000, lambda n: ("profile", named(n))),
        (
            "`extract`: reads",
            10_000,
            lambda n: ("extract", named(n), "--taxon", "Bacteria", "--force", "-o", scratch / "taken.fa"),
        ),
        ("`export --format bins`: bins", 3, lambda n: ("export", binned(n), "--format", "bins", *text)),
        ("`report`, dna: reads", 10_000, lambda n: ("report", named(n), *text)),
        ("`evaluate`: reads", 30_000, lambda n: ("evaluate", result(n), "--truth", inputs.shards(n)[1])),
        ("`report --truth`: reads", 30_000, lambda n: ("report", result(n), "--truth", inputs.shards(n)[1], *text)),
        ("`train`: steps", 10, lambda n: ("train", *some_genomes(40), "--steps", n, *output)),
        ("`import`: layers", 2, imported),
        ("`classify --model`: reads", 1000, by_network(inputs.reads)),
        ("`classify --model`: contigs", 200, by_network(contigs)),
        ("`classify --model --mode sliding`: contigs", 100, by_network(contigs, "--mode", "sliding")),
        (
            "`export --format embeddings`: reads",
            1000,
            lambda n: ("export", embedded(n), "--format", "embeddings", *text),
        ),
        ("`report` with embeddings: reads", 1000, lambda n: ("report", embedded(n), *text)),
    ]


def survey(data: Path, scratch: Path) -> None:
    with contextlib.redirect_stdout(io.StringIO()) as markdown:
        table = Table("work", "size", "seconds", "at ten times", "growth", "MB at ten times")
        for title, size, command in cases(Inputs(data, scratch)):
            small, large = one_thread(*command(size)), one_thread(*command(10 * size))
            growth = large.seconds / max(small.seconds, 0.01)
            table.row(
                title,
                f"{size:,}",
                f"{small.seconds:.2f}",
                f"{large.seconds:.2f}",
                f"{growth:.1f}",
                f"{large.megabytes:,.0f}",
            )
    print(markdown.getvalue())
    (ROOT / "bench/survey.md").write_text(HEADING + markdown.getvalue())


if __name__ == "__main__":
    main(__doc__, [survey])
