"""What the benchmarks share: running and timing programs, reading sequences, and printing tables."""

import argparse
import csv
import gzip
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("NCDSEQ_BUILD", ROOT / "build"))
NCDSEQ = BUILD / "ncdseq"
ENVIRONMENT = {**os.environ, "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
ONE_CORE = ("taskset", "-c", str(min(os.sched_getaffinity(0))))

Record = tuple[str, str]
Row = dict[str, str]


@dataclass
class Done:
    output: str
    log: str
    seconds: float
    """By the wall clock, or with --cpu-time by the CPU's."""
    megabytes: float
    """The largest resident size of any one process."""
    cpu_seconds: float

    by_cpu_time: ClassVar[bool] = False


def run(*command: object) -> Done:
    with tempfile.NamedTemporaryFile("r") as usage:
        words = ["time", "-o", usage.name, "-f", "%U %S %M", *map(str, command)]
        start = time.perf_counter()
        done = subprocess.run(words, capture_output=True, text=True, env=ENVIRONMENT)
        seconds = time.perf_counter() - start
        if done.returncode != 0:
            sys.exit(f"{' '.join(words)} failed:\n{done.stdout[-2000:]}{done.stderr}")
        user, system, kibibytes = map(float, usage.read().split())
    seconds = user + system if Done.by_cpu_time else seconds
    return Done(done.stdout, done.stderr, seconds, kibibytes * 1024 / 1e6, user + system)


def fastest(*command: object, runs: int) -> Done:
    return min((run(*command) for _ in range(runs)), key=lambda done: done.seconds)


def ncdseq(*args: object) -> Done:
    return run(NCDSEQ, *args)


def one_thread(*args: object, runs: int = 1) -> Done:
    """The fastest of some runs on one core."""
    return fastest(*ONE_CORE, NCDSEQ, *args, "-t", 1, runs=runs)


def rows_of(text: str) -> list[Row]:
    return list(csv.DictReader(text.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE))


def read_text(path: Path) -> str:
    return gzip.decompress(path.read_bytes()).decode() if path.suffix == ".gz" else path.read_text()


def read_fasta(path: Path) -> Iterator[Record]:
    for entry in ("\n" + read_text(path)).split("\n>")[1:]:
        header, _, lines = entry.partition("\n")
        yield header.split()[0], "".join(lines.split()).upper()


def write_fasta(path: Path, records: Iterable[Record]) -> Path:
    with path.open("w") as file:
        file.writelines(f">{name}\n{bases}\n" for name, bases in records)
    return path


def genome_references(data: Path) -> tuple[object, ...]:
    return ("-r", data / "genomes/reference", "--labels", data / "genomes/reference.labels.tsv")


class Table:
    """A Markdown table, printed as its rows come."""

    def __init__(self, *header: str) -> None:
        print()
        self.row(*header)
        print("|" + "---|" * len(header))

    def row(self, *cells: object) -> None:
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)


class Checks(Table):
    """A table of measurements against their targets. A miss makes the benchmark fail."""

    missed = False

    def __init__(self) -> None:
        super().__init__("check", "measured", "target", "met")

    def check(self, name: str, measured: str, target: str, met: bool) -> None:
        Checks.missed |= not met
        self.row(name, measured, target, "yes" if met else "NO")


class Targets(Table):
    """The same with a goal beyond each target."""

    def __init__(self, *columns: str) -> None:
        super().__init__(*columns, "must reach", "goal", "reached")

    def at_least(self, *cells: object, value: float, must: float, goal: float, unit: str = "x") -> None:
        Checks.missed |= value < must
        reached = "goal" if value >= max(must, goal) else "must" if value >= must else "NEITHER"
        self.row(*cells, f"{must:,g}{unit}", f"{goal:,g}{unit}", reached)


def main(description: str, parts: Sequence[Callable[[Path, Path], None]]) -> None:
    """Runs the parts that the command line names. Each gets the data folder and a scratch folder."""
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that bench/README.md describes")
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(by_name)} (default: all)")
    parser.add_argument("--scratch", type=Path, help="keep the working files here, and reuse them")
    parser.add_argument("--cpu-time", action="store_true", help="go by CPU time, on a machine that is not idle")
    options = parser.parse_intermixed_args()
    Done.by_cpu_time = options.cpu_time
    if unknown := set(options.parts) - set(by_name):
        parser.error(f"unknown parts: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as temporary:
        scratch = (options.scratch or Path(temporary)).resolve()
        scratch.mkdir(parents=True, exist_ok=True)
        for name in options.parts or by_name:
            by_name[name](options.data.resolve(), scratch)
    sys.exit(1 if Checks.missed else 0)
