"""Runs the built program, and makes the small data sets that the tests share."""

import csv
import functools
import os
import random
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
NCDSEQ = Path(os.environ.get("NCDSEQ", ROOT / "build" / "ncdseq")).resolve()
REAL_DATA = Path(os.environ.get("NCDSEQ_DATA", ROOT.parent / "shared" / "data"))
needs_real_data = pytest.mark.skipif(not REAL_DATA.is_dir(), reason="NCDSEQ_DATA names no folder of real data")

MPI_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    # All ranks are on this host, so Open MPI need not look for a network.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}


def environment(**extra):
    return {**os.environ, **MPI_ENVIRONMENT, **extra}


@functools.cache
def is_open_mpi():
    return "open-mpi" in subprocess.run(["mpirun", "--version"], capture_output=True, text=True).stdout


def mpirun(ranks):
    return ["mpirun", *(["--oversubscribe"] if is_open_mpi() else []), "--bind-to", "none", "-np", str(ranks)]


def command(*args, ranks=None):
    return [*(mpirun(ranks) if ranks else []), str(NCDSEQ), *map(str, args)]


def ncdseq(*args, ranks=None, status=0, env=None, timeout=300, **options):
    """Runs it to the end and checks its exit status, unless that is None. `ranks` puts it under mpirun."""
    options.setdefault("encoding", "utf-8")
    done = subprocess.run(
        command(*args, ranks=ranks), capture_output=True, env=environment(**(env or {})), timeout=timeout, **options
    )
    assert status in (None, done.returncode), done.stderr
    return done


def refused(*args, **options):
    """The one error message of a run that must end with exit status 2."""
    errors = [line for line in ncdseq(*args, status=2, **options).stderr.splitlines() if "ncdseq: error:" in line]
    assert len(errors) == 1, errors
    return errors[0]


def rows_of(text):
    return list(csv.DictReader(text.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE))


def export(path, table="calls", *options):
    return rows_of(ncdseq("export", path, "--format", table, *options).stdout)


def best_guesses(path):
    return export(path, "calls", "--min-confidence", 0)


def answers(path):
    """All that must be the same however a result was computed."""
    calls = [{name: cell for name, cell in row.items() if name != "file"} for row in best_guesses(path)]
    return calls, export(path, "hits")


def random_dna(rng, length, gc=0.5):
    return "".join(rng.choices("ACGT", [1 - gc, gc, gc, 1 - gc], k=length))


def mutate(rng, bases, rate):
    return "".join(rng.choice("ACGT".replace(base, "")) if rng.random() < rate else base for base in bases)


def reverse_complement(bases):
    return bases.translate(str.maketrans("ACGTRYKMBVDH", "TGCAYRMKVBHD"))[::-1]


def write_fasta(path, records):
    path.write_text("".join(f">{name}\n{bases}\n" for name, bases in records))
    return path


def write_table(path, rows):
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return path


class Community:
    """Twelve genomes in three superkingdoms, one file each, with a label table and reads of known origin."""

    RANKS = ("superkingdom", "phylum", "genus")

    def __init__(self, folder, genome_length=4000, read_count=60, seed=1):
        rng = random.Random(seed)
        self.folder = folder / "genomes"
        self.folder.mkdir(parents=True)
        self.genomes, self.lineages = {}, {}
        for index in range(12):
            top = ("Archaea", "Bacteria", "Viruses")[index % 3]
            name = f"genome{index:02}"
            self.lineages[name] = (top, f"{top}_phylum{index % 2}", f"Genus{index}")
            self.genomes[name] = random_dna(rng, genome_length + 130 * index, gc=0.3 + 0.2 * (index % 3))
            write_fasta(self.folder / f"{name}.fna", [(f"{name}_chromosome", self.genomes[name])])
        self.labels = write_table(
            folder / "labels.tsv", [("id", *self.RANKS), *((name, *row) for name, row in self.lineages.items())]
        )
        self.reads, origins = [], []
        for index in range(read_count):
            origin = rng.choice(list(self.genomes))
            start = rng.randrange(genome_length - 126)
            read = mutate(rng, self.genomes[origin][start : start + 126], 0.02)
            self.reads.append((f"read{index}", reverse_complement(read) if rng.random() < 0.5 else read))
            origins.append((f"read{index}", *self.lineages[origin]))
        self.queries = write_fasta(folder / "reads.fa", self.reads)
        self.truth = write_table(folder / "truth.tsv", [("id", *self.RANKS), *origins])
        self.references = ("-r", self.folder, "--labels", self.labels)
