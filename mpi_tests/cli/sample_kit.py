"""A small reference, and reads whose true composition is known."""

import random

from harness import mutate, ncdseq, random_dna, reverse_complement, write_fasta, write_table

RANKS = ("superkingdom", "phylum", "family", "genus", "species")
LENGTHS = {"Alpha one": 60_000, "Beta one": 30_000, "Gamma one": 40_000, "Delta one": 40_000}


def reads_of(rng, genome, count, length=150, errors=0.002):
    starts = (rng.randrange(len(genome) - length + 1) for _ in range(count))
    reads = [mutate(rng, genome[start : start + length], errors) for start in starts]
    return [reverse_complement(read) if rng.random() < 0.5 else read for read in reads]


def fastq(records):
    return "".join(f"@{name}\n{bases}\n+\n{('F:,#' * len(bases))[: len(bases)]}\n" for name, bases in records)


class World:
    """Five bacteria, of which two are sisters with an island in common; a virus; and a host. Each has two records."""

    def __init__(self, folder):
        rng = random.Random(7)
        self.genomes = {name: random_dna(rng, length) for name, length in LENGTHS.items()}
        alpha = self.genomes["Alpha one"]
        self.genomes["Alpha two"] = alpha[:6000] + mutate(rng, alpha[6000:], 0.08)
        self.genomes |= {"Virus one": random_dna(rng, 9000), "Homo sapiens": random_dna(rng, 50_000, gc=0.4)}
        self.folder = folder / "genomes"
        self.folder.mkdir()
        self.records, self.lineages = {}, {}
        for species, bases in self.genomes.items():
            genus, name = species.split()[0], species.replace(" ", "_")
            top = {"Virus": "Viruses", "Homo": "Eukaryota"}.get(genus, "Bacteria")
            self.lineages[name] = (top, f"{genus}ota", f"{genus}ceae", genus, species)
            records = {f"{name}.1": bases[:-2001], f"{name}.2": bases[-2001:]}
            self.records |= records
            write_fasta(self.folder / f"{name}.fna", records.items())
        rows = [("id", *RANKS), *((name, *lineage) for name, lineage in self.lineages.items())]
        self.labels = write_table(folder / "labels.tsv", rows)
        self.database = folder / "db.h5"
        ncdseq("build", "-r", self.folder, "--labels", self.labels, "--compressor", "dna", "-o", self.database)

        sources = {
            "alpha": (mutate(rng, alpha, 0.01), 2000),
            "beta": (self.genomes["Beta one"], 300),
            "relative": (mutate(rng, self.genomes["Gamma one"], 0.09), 1000),
            "plasmid": (self.genomes["Delta one"][5000:8000], 400),
            "virus": (self.genomes["Virus one"], 20),
            "host": (self.genomes["Homo sapiens"], 780),
            "noise": (random_dna(rng, 100_000), 500),
        }
        reads = [(name, read) for name, (bases, count) in sources.items() for read in reads_of(rng, bases, count)]
        rng.shuffle(reads)
        self.reads = [(f"{name}{number}", read) for number, (name, read) in enumerate(reads)]
        self.queries = folder / "sample.fq"
        self.queries.write_text(fastq(self.reads))
        self.result = self.classify(folder / "sample.h5", self.queries)

    def classify(self, result, *queries):
        ncdseq("classify", "--db", self.database, "-q", *queries, "-o", result)
        return result

    def pairs(self, rng, counts):
        """The first mates and the second, from fragments of so many of each species."""
        fragments = [each for name, count in counts.items() for each in reads_of(rng, self.genomes[name], count, 400)]
        rng.shuffle(fragments)
        return (
            [(f"pair{i}/1", each[:150]) for i, each in enumerate(fragments)],
            [(f"pair{i}/2", reverse_complement(each)[:150]) for i, each in enumerate(fragments)],
        )
