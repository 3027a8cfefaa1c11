"""What real samples hold and clean simulated reads lack, under the dna compressor."""

import random

import pytest
from harness import (
    REAL_DATA,
    best_guesses,
    export,
    mutate,
    ncdseq,
    needs_real_data,
    random_dna,
    reverse_complement,
    write_fasta,
    write_table,
)

RANKS = ("superkingdom", "family", "genus", "species")
CODE = "KNKNTTTTRSRSIIMIQHQHPPPPRRRRLLLLEDEDAAAAGGGGVVVV*Y*YSSSS*CWCLFLF"
RESIDUES = {
    a + b + c: CODE[16 * i + 4 * j + k]
    for i, a in enumerate("ACGT")
    for j, b in enumerate("ACGT")
    for k, c in enumerate("ACGT")
}
SENSE = [codon for codon, residue in RESIDUES.items() if residue != "*"]


def coding_genome(rng, genes):
    taste = [rng.uniform(0.2, 1) for _ in SENSE]
    return "".join("".join(rng.choices(SENSE, taste, k=330)) + "TAA" for _ in range(genes))


def diverge(rng, genome, rate):
    """Mostly by synonymous changes, as a relative would."""
    codons = (genome[at : at + 3] for at in range(0, len(genome), 3))
    synonyms = {
        x: [y for y in RESIDUES if y != x and RESIDUES[y] == RESIDUES[x] and y[:2] == x[:2]] or [x] for x in RESIDUES
    }
    return mutate(rng, "".join(rng.choice(synonyms[x]) if rng.random() < 2.5 * rate else x for x in codons), rate / 6)


def nanopore(rng, bases):
    edits = rng.choices((None, "", "+"), (95, 2.5, 2.5), k=len(bases))
    return mutate(
        rng,
        "".join(x if edit is None else x + rng.choice("ACGT") if edit else "" for x, edit in zip(bases, edits)),
        0.03,
    )


class World:
    """Genera of one species each, of which two share a plasmid; a species of many strains; and an anonymous copy."""

    def __init__(self, folder):
        self.folder, self.rng = folder, random.Random(1)
        self.genomes = {f"g{i}": coding_genome(self.rng, 20) for i in range(24)}
        self.plasmid = coding_genome(self.rng, 5)
        lineages = {f"g{i}": (("Bacteria", "Archaea")[i % 2], f"F{i % 8}", f"G{i}", f"G{i} one") for i in range(24)}
        self.genomes["rare"] = diverge(self.rng, self.genomes["g1"], 0.05)
        lineages["rare"] = (*lineages["g1"][:3], "G1 rare")
        for strain in range(40):
            self.genomes[f"s{strain}"], lineages[f"s{strain}"] = (
                mutate(self.rng, self.genomes["g1"], 0.002),
                lineages["g1"],
            )
        self.genomes["anonymous"], lineages["anonymous"] = (
            self.genomes["g2"][:6000],
            ("Bacteria", "", "", "uncultured bacterium"),
        )
        holders = {name: self.genomes[name] + self.plasmid for name in ("s7", "g9")}
        references = write_fasta(folder / "r.fa", {**self.genomes, **holders}.items())
        labels = write_table(folder / "l.tsv", [("id", *RANKS), *((name, *row) for name, row in lineages.items())])
        ncdseq("build", "-r", references, "--labels", labels, "--compressor", "dna", "-o", folder / "db.h5")

    def pieces(self, bases, length, count=100):
        return [bases[self.rng.randrange(len(bases) - length) :][:length] for _ in range(count)]

    def classify(self, *mates):
        files = [write_fasta(self.folder / f"q{i}.fa", enumerate(reads)) for i, reads in enumerate(mates)]
        options = ["--paired"] * (len(mates) - 1)
        ncdseq("classify", "--db", self.folder / "db.h5", "-q", *files, *options, "--force", "-o", self.folder / "r.h5")
        return self.folder / "r.h5"

    def share(self, reads, **wanted):
        calls = export(self.classify(reads))
        return sum(all(call[rank] == name for rank, name in wanted.items()) for call in calls) / len(calls)


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return World(tmp_path_factory.mktemp("hard"))


@pytest.mark.parametrize("length", [150, 3000])
def test_a_plasmid_stops_at_the_family_even_if_one_strain_in_forty_has_it(world, length):
    assert world.share(world.pieces(world.plasmid, length), family="F1", genus="") > 0.95


def test_a_species_with_one_genome_keeps_its_reads(world):
    reads = world.pieces(world.genomes["rare"], 150)
    assert world.share(reads, species="G1 rare") > 0.9
    assert world.share(reads, species="G1 one") == 0


def test_an_anonymous_record_takes_no_reads_from_a_named_genome(world):
    assert world.share(world.pieces(world.genomes["anonymous"], 150), species="G2 one") > 0.95


def test_errors_leave_the_species_and_as_much_divergence_takes_it(world):
    noisy = [nanopore(world.rng, read) for read in world.pieces(world.genomes["g4"], 3000)]
    assert world.share(noisy, species="G4 one") > 0.9
    for length in (150, 3000):
        sister = world.pieces(diverge(world.rng, world.genomes["g4"], 0.09), length)
        assert world.share(sister, genus="G4", species="") > 0.85


def test_overlapping_mates_are_called_as_their_fragment_is(world):
    fragments = world.pieces(world.genomes["g5"], 180, 20) + [random_dna(world.rng, 110) for _ in range(50)]
    merged = best_guesses(world.classify(fragments))
    paired = best_guesses(
        world.classify([x[:110] for x in fragments], [reverse_complement(x)[:110] for x in fragments])
    )
    assert {call["length"] for call in paired} == {"220"}
    assert [{**call, "length": ""} for call in paired] == [{**call, "length": ""} for call in merged]


def test_a_repeat_is_no_surer_than_its_unit(world):
    units = [random_dna(world.rng, period) for period in range(13, 113)]
    assert world.share([(unit * 50)[:600] for unit in units], superkingdom="") >= 0.97


@needs_real_data
def test_human_reads_get_no_microbes_name(tmp_path):
    genomes = sorted((REAL_DATA / "genomes/reference").iterdir())
    labels = REAL_DATA / "genomes/reference.labels.tsv"
    animals = {line.split("\t")[0] for line in labels.read_text().splitlines() if "\tEukaryota\t" in line}
    microbes = [path for path in genomes if path.name.removesuffix(".fna.gz") not in animals][::6]
    job = ("-r", *microbes, "--labels", labels, "--compressor", "dna", "--subsample", 2000)
    ncdseq("classify", *job, "-q", REAL_DATA / "samples/human_2.fq.gz", "-o", tmp_path / "r.h5")
    assert sum(call["superkingdom"] != "" for call in export(tmp_path / "r.h5")) < 40
    assert sum(call["superkingdom"] != "" for call in best_guesses(tmp_path / "r.h5")) > 1950


def test_rrna_too_far_from_its_nearest_genus_stops_at_the_family(tmp_path):
    """Seventy species of one phylum must not hide that the sequence aligns to another phylum too."""
    rng = random.Random(7)
    ancestral = random_dna(rng, 1500)
    of_phylum = [mutate(rng, ancestral, 0.05) for _ in range(2)]
    rows, genomes, rrnas = [("id", "superkingdom", "phylum", "family", "genus", "species")], [], []
    for genus in range(36):
        phylum = int(genus == 35)
        rrnas.append(mutate(rng, of_phylum[phylum], 0.04))
        genes = coding_genome(rng, 40)
        for name in (f"g{genus}a", f"g{genus}b"):
            rows.append((name, "Bacteria", f"P{phylum}", f"F{genus}", f"G{genus}", name))
            genomes.append((name, diverge(rng, genes, 0.06) + mutate(rng, rrnas[-1], 0.01)))
    references = ("-r", write_fasta(tmp_path / "r.fa", genomes), "--labels", write_table(tmp_path / "labels.tsv", rows))
    queries = [(f"{rate}-{genus}", mutate(rng, rrnas[genus], rate)) for rate in (0.01, 0.08) for genus in range(10)]
    job = ("classify", *references, "--compressor", "dna", "-q", write_fasta(tmp_path / "q.fa", queries))
    ncdseq(*job, "-o", tmp_path / "r.h5")
    calls = export(tmp_path / "r.h5")
    assert [call["family"] for call in calls] == [f"F{genus}" for genus in range(10)] * 2
    assert [call["genus"] for call in calls] == [f"G{genus}" for genus in range(10)] + [""] * 10
