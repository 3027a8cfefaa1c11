"""Grows a reference from real genomes: relatives, whose genes change as genes do, and unrelated genomes."""

import importlib
from typing import Any

numpy: Any = importlib.import_module("numpy")

RESIDUES = "KNKNTTTTRSRSIIMIQHQHPPPPRRRRLLLLEDEDAAAAGGGGVVVV*Y*YSSSS*CWCLFLF"
UNKNOWN = 4
CODES = bytes("ACGT".find(chr(letter)) % (UNKNOWN + 1) for letter in range(256))
LETTERS = b"ACGTN".ljust(256)
CHOICES = 18


def replacements(keeps_residue: bool) -> Any:
    """For each codon, CHOICES of those one base away that are no stop."""
    rows = []
    for codon, residue in enumerate(RESIDUES):
        near = [codon ^ change << shift for shift in (0, 2, 4) for change in (1, 2, 3)]
        fitting = [other for other in near if RESIDUES[other] != "*" and (RESIDUES[other] == residue) == keeps_residue]
        rows.append(((fitting or [codon]) * CHOICES)[:CHOICES])
    return numpy.array(rows, "uint8")


SYNONYMS, SUBSTITUTES = replacements(True), replacements(False)
IS_STOP = numpy.array([residue == "*" for residue in RESIDUES])


class Ancestor:
    """Its genes are the open frames of 100 codons or more that longer ones leave mostly uncovered."""

    def __init__(self, letters: str) -> None:
        self.bases = numpy.frombuffer(letters.encode().translate(CODES), "uint8")
        known = self.bases & 3
        forward = 16 * known[:-2] + 4 * known[1:-1] + known[2:]
        reverse = 63 - (16 * known[2:] + 4 * known[1:-1] + known[:-2])
        frames = []
        for is_reverse, codons in enumerate((forward, reverse)):
            ends = IS_STOP[codons] | (self.bases[:-2] == UNKNOWN)
            for phase in range(3):
                stops = phase + 3 * numpy.flatnonzero(ends[phase::3])
                long = numpy.flatnonzero(numpy.diff(stops) > 300)
                frames += [(int(stops[i]) + 3, int(stops[i + 1]), is_reverse) for i in long]
        covered = bytearray(len(letters))
        starts = [[numpy.zeros(0, "int64")], [numpy.zeros(0, "int64")]]
        for start, end, is_reverse in sorted(frames, key=lambda frame: frame[0] - frame[1]):
            if 2 * covered.count(1, start, end) <= end - start:
                covered[start:end] = b"\1" * (end - start)
                starts[is_reverse].append(numpy.arange(start, end, 3))
        self.codon_starts = [numpy.concatenate(each) for each in starts]
        self.codons = [forward[self.codon_starts[0]], reverse[self.codon_starts[1]]]
        self.spacers = numpy.flatnonzero((numpy.frombuffer(covered, "uint8") == 0) & (self.bases != UNKNOWN))

    def with_parts(self, codons: list[Any], spacers: Any) -> Any:
        bases = self.bases.copy()
        for offset in range(3):
            bases[self.codon_starts[0] + offset] = codons[0] >> 2 * (2 - offset) & 3
            bases[self.codon_starts[1] + offset] = 3 - (codons[1] >> 2 * offset & 3)
        bases[self.spacers] = spacers
        return bases

    def relative(self, divergence: float, rng: Any) -> bytes:
        """Two in three changes keep the protein. One in 25 changes is the loss of three bases."""
        changed = [codons.copy() for codons in self.codons]
        for codons in changed:
            for table, rate in ((SYNONYMS, 2 * divergence), (SUBSTITUTES, divergence)):
                at = numpy.flatnonzero(rng.random(len(codons), "float32") < rate)
                codons[at] = table[codons[at], rng.integers(CHOICES, size=len(at))]
        spacers = self.bases[self.spacers]
        at = numpy.flatnonzero(rng.random(len(spacers), "float32") < divergence)
        spacers[at] ^= rng.integers(1, 4, len(at), "uint8")
        bases = self.with_parts(changed, spacers)
        lost = rng.integers(len(bases) - 2, size=int(len(bases) * divergence / 25))
        kept = numpy.ones(len(bases), bool)
        kept[numpy.concatenate([lost, lost + 1, lost + 2])] = False
        return bytes(bases[kept].tobytes().translate(LETTERS))

    def stranger(self, rng: Any) -> bytes:
        """As many genes of the same codons, in an order that makes them kin to none."""
        bases = self.with_parts(
            [rng.permutation(each) for each in self.codons], rng.permutation(self.bases[self.spacers])
        )
        return bytes(bases.tobytes().translate(LETTERS))
