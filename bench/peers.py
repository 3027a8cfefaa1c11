"""Other classifiers, run so that `ncdseq evaluate` can score their output."""

import importlib
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from common import Record, Row, read_fasta, read_text, rows_of, run, write_fasta


class Kraken2:
    """A database with default settings, over a taxonomy made from the label columns given."""

    def __init__(self, folder: Path, labelled: Iterable[tuple[str, Row]], columns: list[str], threads: int = 2) -> None:
        self.folder = folder
        self.labels = folder / "taxids.tsv"
        if (folder / "hash.k2d").exists():
            return
        (folder / "taxonomy").mkdir(parents=True, exist_ok=True)
        taxids: dict[tuple[str, ...], int] = {(): 1}

        def records() -> Iterable[Record]:
            for number, (bases, row) in enumerate(labelled):
                lineage = tuple(row[column] for column in columns)
                for depth in range(len(lineage)):
                    taxids.setdefault(lineage[: depth + 1], len(taxids) + 1)
                yield f"s{number}|kraken:taxid|{taxids[lineage]}", bases

        library = write_fasta(folder / "library.fa", records())
        nodes = "".join(f"{taxid}\t|\t{taxids[path[:-1]]}\t|\tno rank\t|\t-\t|\n" for path, taxid in taxids.items())
        names = "".join(f"{taxid}\t|\tt{taxid}\t|\t\t|\tscientific name\t|\n" for taxid in taxids.values())
        (folder / "taxonomy/nodes.dmp").write_text(nodes)
        (folder / "taxonomy/names.dmp").write_text(names)
        table = [("id", *columns)] + [
            (str(taxid), *path, *[""] * (len(columns) - len(path))) for path, taxid in taxids.items()
        ]
        self.labels.write_text("".join("\t".join(row) + "\n" for row in table))
        run("kraken2-build", "--db", folder, "--add-to-library", library, "--no-masking")
        self.build = run("kraken2-build", "--db", folder, "--build", "--threads", threads)

    def command(self, queries: Path, output: Path) -> tuple[object, ...]:
        return ("kraken2", "--db", self.folder, "--output", output, queries)

    def classify(self, queries: Path) -> tuple[object, ...]:
        """Returns the arguments by which `ncdseq evaluate` reads the calls."""
        output = self.folder / f"{queries.name}.out"
        run(*self.command(queries, output))
        return (output, "--labels", self.labels)

    def calls(self, *queries: Path) -> dict[str, Row]:
        """Each query's lineage. Two files are mates."""
        lineages = {row.pop("id"): row for row in rows_of(read_text(self.labels))}
        output = run(
            "kraken2", "--db", self.folder, "--threads", 2, *["--paired"] * (len(queries) - 1), *queries
        ).output
        return {fields[1]: lineages.get(fields[2], {}) for fields in (line.split("\t") for line in output.splitlines())}

    def count(self, rank: str, queries: Path, confidence: float) -> Counter[str]:
        """The reads of each taxon, as in its report. The empty name has the rest."""
        names = {row["id"]: row[rank] for row in rows_of(read_text(self.labels))}
        output = run("kraken2", "--db", self.folder, "--threads", 2, "--confidence", confidence, queries).output
        return Counter(names.get(line.split("\t", 3)[2], "") for line in output.splitlines())


def proteins_of(bases: str) -> Iterator[str]:
    """Open frames of 100 codons or more that longer ones leave mostly uncovered. Prodigal would take hours."""
    numpy: Any = importlib.import_module("numpy")
    residues = numpy.frombuffer(b"KNKNTTTTRSRSIIMIQHQHPPPPRRRRLLLLEDEDAAAAGGGGVVVV*Y*YSSSS*CWCLFLF", "uint8")
    codes = numpy.frombuffer(bases.encode().translate(bytes.maketrans(b"ACGT", bytes(range(4)))), "uint8") & 3
    frames = []
    for is_reverse, strand in enumerate((codes, 3 - codes[::-1])):
        translated = residues[16 * strand[:-2] + 4 * strand[1:-1] + strand[2:]]
        for phase in range(3):
            for found in re.finditer(rb"(?<![^*])[^*]{100,}", translated[phase::3].tobytes()):
                start = len(codes) - phase - 3 * found.end() if is_reverse else phase + 3 * found.start()
                frames.append((found[0], start))
    covered = bytearray(len(codes))
    for protein, start in sorted(frames, key=lambda frame: -len(frame[0])):
        length = 3 * len(protein)
        if 2 * covered.count(1, start, start + length) <= length:
            covered[start : start + length] = b"\1" * length
            yield protein.decode()


class Diamond:
    """A translated search. A query gets the common ancestor of the hits within 10% of its best, as in its own mode."""

    def __init__(self, folder: Path, genomes: list[tuple[Path, Row]]) -> None:
        self.database = folder / "proteins.dmnd"
        self.lineages = [row for _, row in genomes]
        if self.database.exists():
            return
        folder.mkdir(parents=True, exist_ok=True)
        proteins = (
            (str(number), protein)
            for number, (path, _) in enumerate(genomes)
            for _, bases in read_fasta(path)
            for protein in proteins_of(bases)
        )
        run("diamond", "makedb", "--in", write_fasta(folder / "proteins.fa", proteins), "--db", self.database)

    def calls(self, queries: Path, ranks: list[str]) -> dict[str, Row]:
        search = ("diamond", "blastx", "--db", self.database, "--query", queries, "--top", 10)
        calls: dict[str, Row] = {}
        for line in run(*search, "--outfmt", 6, "qseqid", "sseqid").output.splitlines():
            query, genome = line.split("\t")
            lineage = self.lineages[int(genome)]
            shared = calls.get(query, lineage)
            agreed = itertools.takewhile(
                lambda pair: pair[1] == pair[2], ((r, shared.get(r), lineage[r]) for r in ranks)
            )
            calls[query] = {rank: name for rank, _, name in agreed}
        return calls


def mmseqs2(queries: Path, references: Path, output: Path) -> Path:
    """A translated search of both sides, with default settings."""
    if not output.exists():
        run(
            "mmseqs",
            "easy-search",
            queries,
            references,
            output,
            output.with_suffix(".tmp"),
            "--search-type",
            2,
            "-v",
            1,
        )
    return output


def nearest_by_sixmers(queries: Path, references: Path, output: Path) -> Path:
    """Each query's nearest reference by the cosine of their 6-mer counts, as a search table."""
    numpy: Any = importlib.import_module("numpy")
    places = {"".join(word): place for place, word in enumerate(itertools.product("ACGT", repeat=6))}

    def profiles(path: Path) -> tuple[list[str], Any]:
        records = list(read_fasta(path))
        counts = numpy.zeros((len(records), len(places) + 1), "float32")
        for row, (_, bases) in zip(counts, records):
            words = [places.get(bases[start : start + 6], len(places)) for start in range(len(bases) - 5)]
            row += numpy.bincount(words, minlength=len(row))
        counts = counts[:, :-1]
        return [name for name, _ in records], counts / numpy.linalg.norm(counts, axis=1, keepdims=True)

    (query_ids, query_profiles), (reference_ids, reference_profiles) = profiles(queries), profiles(references)
    nearest = (query_profiles @ reference_profiles.T).argmax(axis=1)
    output.write_text(
        "".join(f"{name}\t{reference_ids[best]}" + "\t1" * 10 + "\n" for name, best in zip(query_ids, nearest))
    )
    return output
