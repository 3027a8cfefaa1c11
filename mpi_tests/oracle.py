"""The method as plain loops over the standard library's compressors."""

import bz2
import gzip
import lzma
from collections import Counter
from fractions import Fraction
from functools import cache

from harness import reverse_complement

COMPRESSORS = {"gzip": lambda data: gzip.compress(data, 9), "bzip2": bz2.compress, "lzma": lzma.compress}


@cache
def size(text, compressor):
    return len(COMPRESSORS[compressor](text.encode()))


def ncd(query, reference, compressor="gzip"):
    sizes = size(query, compressor), size(reference, compressor)
    return Fraction(size(f"{query} {reference}", compressor) - min(sizes), max(sizes))


def distance(query, reference, compressor="gzip"):
    return min(ncd(query, reference, compressor), ncd(reverse_complement(query), reference, compressor))


def windows(bases, length):
    if len(bases) < 2 * length:
        return [bases]
    return [bases[min(start, len(bases) - length) :][:length] for start in range(0, len(bases), length)]


def vote(labels):
    """`labels` come nearest first."""
    while True:
        (winner, most), *others = Counter(labels).most_common()
        if not others or others[0][1] < most:
            return winner
        labels = labels[:-1]


def fragments_of(manifest, sequences):
    """Each reference's bases, by its id."""
    return {row["reference"]: sequences[row["record"]][int(row["start"]) : int(row["end"])] for row in manifest}
