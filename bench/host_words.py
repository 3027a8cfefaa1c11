#!/usr/bin/env python3
"""Prints src/engines/dna/host_words.inc: the counts from which the hosts' context models are made.

usage: host_words.py HUMAN_CHROMOSOME_X ITS_TRANSCRIPTS ARABIDOPSIS RICE

The first is the 70 Mbp of GRCh37 in Debian's smalt-examples, and the second stringtie_merged.transcripts.fasta in its
transdecoder-doc. The others are in the benchmarks' genomes/reference.
"""

import importlib
import sys
import textwrap
from pathlib import Path
from typing import Any

from common import read_fasta

numpy: Any = importlib.import_module("numpy")

WORD_BASES = 5
WORDS = 4**WORD_BASES
MOST_COUNTS = 50_000
WINDOW_BASES = 1000
STOPS = (0b110000, 0b110010, 0b111000)


def read_bases(path: str) -> Any:
    letters = "".join(bases for _, bases in read_fasta(Path(path))).encode()
    codes = numpy.frombuffer(letters.translate(bytes.maketrans(b"ACGT", bytes(range(4)))), "uint8")
    return codes[codes < 4]


def words_of(bases: Any, length: int) -> Any:
    words = numpy.zeros(len(bases) - length + 1, "uint32")
    for offset in range(length):
        words = words * 4 + bases[offset : offset + len(words)]
    return words


def gc_of(bases: Any) -> float:
    return float(((bases == 1) | (bases == 2)).mean())


def genes_of(bases: Any, least_codons: int) -> list[Any]:
    """The longest open frames, but none that repeats itself or another, as transposons and satellites do."""
    frames = []
    for strand in (bases, 3 - bases[::-1]):
        for phase in range(3):
            stops = 3 * numpy.flatnonzero(numpy.isin(words_of(strand, 3)[phase::3], STOPS)) + phase
            long = numpy.flatnonzero(numpy.diff(stops) > 3 * least_codons)
            frames += [strand[stops[i] + 3 : stops[i + 1]] for i in long]
    genes = []
    seen: set[int] = set()
    for frame in sorted(frames, key=len, reverse=True):
        own = set(words_of(frame, 16).tolist())
        if len(own - seen) > 0.9 * len(frame):
            genes.append(frame)
        seen |= own | set(words_of(3 - frame[::-1], 16).tolist())
    return genes


def print_model(name: str, genes: list[Any], windows: list[Any]) -> None:
    # A coding word is a codon and the two bases before it.
    coding = sum(numpy.bincount(words_of(gene, WORD_BASES)[1::3], minlength=WORDS) for gene in genes)
    bases = numpy.concatenate(windows)
    noncoding = sum(numpy.bincount(words_of(each, WORD_BASES), minlength=WORDS) for each in (bases, 3 - bases[::-1]))
    print(f"// {name}\n{{{round(1000 * gc_of(bases))},")
    for counts in (coding, noncoding):
        scaled = numpy.rint(counts * min(1, MOST_COUNTS / numpy.sum(counts))).astype(int)
        print(textwrap.fill("{" + ", ".join(map(str, scaled)) + "},", 120))
    print("},")


def windows_of(bases: Any) -> list[Any]:
    return list(bases[: len(bases) // WINDOW_BASES * WINDOW_BASES].reshape(-1, WINDOW_BASES))


def main() -> None:
    human, transcripts, *plants = map(read_bases, sys.argv[1:])
    print(
        "// Written by bench/host_words.py, which names the sources. For each model: its GC content in thousandths, and"
    )
    print("// the counts of its words of five bases, in genes and out.")
    # Shorter frames are often open by chance in the GC-rich ends of transcripts.
    genes, windows = sorted(genes_of(transcripts, 250), key=gc_of), sorted(windows_of(human), key=gc_of)
    print_model("Vertebrates, AT-rich", genes[: len(genes) // 2], windows[: len(windows) * 3 // 4])
    print_model("Vertebrates, GC-rich", genes[len(genes) // 2 :], windows[len(windows) * 9 // 10 :])
    for name, bases in zip(("Plants, AT-rich", "Plants, GC-rich"), plants):
        print_model(name, genes_of(bases, 150), windows_of(bases))


if __name__ == "__main__":
    main()
