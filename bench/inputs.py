"""The timings' inputs. Each is made when it is first wanted, and then kept in the scratch folder."""

import gzip
import hashlib
import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

from common import Record, genome_references, ncdseq, read_fasta, read_text, rows_of, write_fasta

# Debian's package microbiomeutil-data.
RIBOSOMAL_GENES = Path("/usr/share/microbiomeutil-data/RESOURCES/rRNA16S.gold.fasta")
ILLUMINA_RUNS = ("SRR5949318", "N5_271_010G1")
# Change it after tuning, so that the figures come from other inputs.
SEED = 3

Words = tuple[object, ...]


def count_records(path: Path) -> int:
    return path.read_bytes().count(b">")


def read_fastq(path: Path) -> list[Record]:
    lines = read_text(path).splitlines()
    return [(header[1:].split()[0], bases) for header, bases in zip(lines[::4], lines[1::4])]


@dataclass(frozen=True)
class Kind:
    """Queries and references. None of the queries is cut into windows, so each record meets each reference once."""

    name: str
    queries: Path
    references: Path
    build_options: Words
    options: Words = ()

    @property
    def title(self) -> str:
        mates = 2 if "--paired" in self.options else 1
        return f"{self.name}, {count_records(self.queries) // mates:,} by {count_records(self.references):,}"

    def pairs(self) -> int:
        return count_records(self.queries) * count_records(self.references)


@dataclass(frozen=True)
class Inputs:
    data: Path
    scratch: Path

    @property
    def output(self) -> Words:
        return ("--force", "-o", self.scratch / "output.h5")

    def classify(self, database: Path, queries: Path, *options: object) -> Words:
        return ("classify", "--db", database, "-q", queries, *options, *self.output)

    def kept(self, suffix: str, recipe: object, make: Callable[[Path], object]) -> Path:
        path = self.scratch / (hashlib.sha1(repr((SEED, recipe)).encode()).hexdigest()[:12] + suffix)
        if not path.exists():
            draft = path.with_name("draft-" + path.name)
            make(draft)
            draft.rename(path)
        return path

    def fasta(self, recipe: object, records: Callable[[], list[Record]]) -> Path:
        return self.kept(".fa", recipe, lambda path: write_fasta(path, records()))

    def sample(self, source: Path, first: int, end: int) -> Path:
        """Some places of one seeded shuffle of the records."""

        def records() -> list[Record]:
            shuffled = read_fastq(source) if ".fastq" in source.suffixes else list(read_fasta(source))
            random.Random(SEED).shuffle(shuffled)
            return shuffled[first:end]

        return self.fasta((source, first, end), records)

    def database(self, *options: object) -> Path:
        return self.kept(".h5", options, lambda path: ncdseq("build", *options, "--force", "-o", path))

    def genomes(self, *options: object) -> Path:
        return self.database(*genome_references(self.data), *options)

    def simulate(self, count: int, *options: object) -> Words:
        novel = ("-r", self.data / "genomes/novel", "--labels", self.data / "genomes/novel.labels.tsv")
        return (
            "simulate",
            *novel,
            "--rank",
            "superkingdom",
            "--error-rate",
            0.002,
            "-n",
            count,
            "--seed",
            SEED,
            *options,
        )

    def reads(self, count: int, *options: object) -> Path:
        """Of genera that the reference lacks."""
        return self.kept(".fa", (count, options), lambda path: ncdseq(*self.simulate(count, *options), "-o", path))

    def trimmed_reads(self, count: int) -> Path:
        def records() -> list[Record]:
            rng = random.Random(1)
            reads = read_fasta(self.reads(count, "--length", 75, "--max-length", 250))
            return [(name, "".join("N" if rng.random() < 0.005 else base for base in read)) for name, read in reads]

        return self.fasta(("trimmed", count), records)

    def illumina(self, mate: int) -> Path:
        files = [self.data / f"reads/{name}_{mate}.fastq.gz" for name in ILLUMINA_RUNS]
        return self.fasta(files, lambda: [record for file in files for record in read_fastq(file)])

    def against_fragments(self, name: str, queries: Path, *sampling: object, options: Words = ()) -> Kind:
        sampling = (*sampling, "--seed", SEED)

        def records() -> list[Record]:
            rows = rows_of(ncdseq("export", self.genomes(*sampling), "--format", "manifest").output)
            files = {file: dict(read_fasta(Path(file))) for file in {row["file"] for row in rows}}
            return [
                (row["reference"], files[row["file"]][row["record"]][int(row["start"]) : int(row["end"])])
                for row in rows
            ]

        references = self.fasta(sampling, records)
        return Kind(name, queries, references, (*genome_references(self.data), *sampling), options)

    def against_records(self, name: str, queries: Path, references: Path, *labels: object) -> Kind:
        return Kind(name, queries, references, ("-r", references, "--sampling", "whole", *labels))

    @cache  # noqa: B019
    def kinds(self) -> dict[str, Kind]:
        """Each takes gzip a second or two."""
        human, prokaryotic = self.data / "human-genes", self.data / "prok-genes"
        pairs = self.reads(2000, "--length", 300, "--paired")
        return {
            "reads": self.against_fragments("126-base reads", self.reads(4000), "--per-class", 2500),
            "trimmed reads": self.against_fragments(
                "reads of 75 to 250 bases with N", self.trimmed_reads(4000), "--fragment-length", 160
            ),
            "pairs": self.against_fragments(
                "2 x 300-base pairs", pairs, "--fragment-length", 300, "--per-class", 1250, options=("--paired",)
            ),
            "Illumina": self.against_records(
                "Illumina reads against their mates",
                self.sample(self.illumina(1), 0, 4000),
                self.sample(self.illumina(2), 0, 5000),
            ),
            "human genes": self.against_records(
                "human genes",
                self.sample(human / "genes.fa.gz", 0, 1500),
                self.sample(human / "genes.fa.gz", 1500, 3500),
                "--labels",
                human / "labels.tsv",
            ),
            "prokaryotic genes": self.against_records(
                "prokaryotic genes",
                self.sample(prokaryotic / "test.fa.gz", 0, 1000),
                self.sample(prokaryotic / "train.fa.gz", 0, 4000),
                "--labels",
                prokaryotic / "labels.tsv.gz",
            ),
            "windows": self.against_fragments(
                "1,500-base windows", self.reads(1500, "--length", 1500), "--fragment-length", 1500, "--per-class", 500
            ),
            "16S": self.against_records(
                "16S", self.sample(RIBOSOMAL_GENES, 0, 1000), self.sample(RIBOSOMAL_GENES, 1000, 2500)
            ),
        }

    def long_sequences(self) -> Kind:
        """Pieces of 50 kb, of other genera than the references'."""

        def pieces(name: str, count: int) -> Path:
            def records() -> list[Record]:
                genomes = sorted((self.data / "genomes" / name).iterdir())
                random.Random(SEED).shuffle(genomes)
                longest = (max(read_fasta(path), key=lambda record: len(record[1])) for path in genomes)
                return list(islice(((id, bases[:50_000]) for id, bases in longest if len(bases) >= 50_000), count))

            return self.fasta(("50 kb", name, count), records)

        return self.against_records("50 kb sequences", pieces("novel", 30), pieces("reference", 50))

    def cut_down(self, kind: Kind, count: int) -> Kind:
        return self.against_records(
            kind.name, self.sample(kind.queries, 0, count), self.sample(kind.references, 0, count)
        )

    def large_fastq(self) -> dict[str, Path]:
        """Real reads, over and over."""
        packed = b"".join((self.data / f"reads/{name}_1.fastq.gz").read_bytes() for name in ILLUMINA_RUNS)
        return {
            "FASTQ": self.kept(".fastq", "large", lambda path: path.write_bytes(gzip.decompress(packed) * 100)),
            "gzipped FASTQ": self.kept(".fastq.gz", "large", lambda path: path.write_bytes(packed * 100)),
        }

    def shards(self, count: int) -> tuple[list[Path], Path]:
        """Two halves of a result with calls in seven columns, and its truth."""

        def make(folder: Path) -> None:
            folder.mkdir(exist_ok=True)
            reads = folder / "reads.fa"
            ncdseq(*self.simulate(count), "-o", reads, "--truth", folder / "truth.tsv")
            job = (
                "classify",
                "--db",
                self.genomes("--per-class", 8),
                "-q",
                reads,
                "--all-ranks",
                "--strand",
                "forward",
            )
            for shard in (1, 2):
                ncdseq(*job, "--shard", f"{shard}/2", "--force", "-o", folder / f"{shard}.h5")
            reads.unlink()

        folder = self.kept(".shards", count, make)
        return [folder / "1.h5", folder / "2.h5"], folder / "truth.tsv"
