"""simulate: every query is where its header says, and the shares are those asked for."""

import math
import random
import statistics
from collections import Counter

import pytest
from harness import ncdseq, random_dna, refused, reverse_complement, rows_of, write_fasta, write_table
from result_kit import classify


def records_of(fasta):
    lines = fasta.splitlines()
    return [(*header[1:].split(), bases) for header, bases in zip(lines[::2], lines[1::2])]


def source_of(origin, genomes):
    record, span, strand = origin.split(":")
    start, end = map(int, span.split("-"))
    bases = genomes[record.removesuffix("_chromosome")][start:end]
    return reverse_complement(bases) if strand == "-" else bases


@pytest.fixture
def simulate(tmp_path, community):
    def draw(*options, references=community.references):
        done = ncdseq("simulate", *references, *options, "--truth", tmp_path / "truth.tsv")
        return records_of(done.stdout), rows_of((tmp_path / "truth.tsv").read_text())

    return draw


def counts(truth, column):
    return Counter(row[column] for row in truth)


def test_reads_come_from_either_strand_of_the_genome_that_the_truth_names(simulate, community):
    reads, truth = simulate("-n", 600)
    for (name, origin, bases), row in zip(reads, truth):
        assert len(bases) == 126 and bases == source_of(origin, community.genomes)
        assert row["id"] == name and origin.startswith(row["genome"])
        assert tuple(row[rank] for rank in community.RANKS) == community.lineages[row["genome"]]
    assert counts(truth, "genome") == dict.fromkeys(community.genomes, 50)
    assert len(counts(truth[:50], "genome")) > 8
    assert 250 < sum(origin.endswith("-") for _, origin, _ in reads) < 350
    assert all(origin.endswith("+") for _, origin, _ in simulate("-n", 50, "--strand", "forward")[0])


def test_the_seed_decides_and_the_order_of_files_does_not(simulate, community):
    backwards = ("-r", *sorted(community.folder.iterdir(), reverse=True), "--labels", community.labels)
    options = ("-n", 100, "--error-rate", 0.05, "--unevenness", 1)
    assert simulate(*options) == simulate(*options, references=backwards) != simulate(*options, "--seed", 2)


def test_errors_come_at_their_rates(simulate, community):
    reads, _ = simulate("-n", 1000, "--error-rate", 0.05)
    changed = [a != b for _, origin, bases in reads for a, b in zip(bases, source_of(origin, community.genomes))]
    assert statistics.mean(changed) == pytest.approx(0.05, abs=0.002)
    lengths = [len(bases) for *_, bases in simulate("-n", 2000, "--indel-rate", 0.05)[0]]
    assert statistics.mean(lengths) == pytest.approx(126, abs=0.2)
    assert statistics.variance(lengths) == pytest.approx(126 * 0.05, rel=0.1)


def test_pairs_face_each_other_and_classify_as_pairs(tmp_path, simulate, community, database):
    mates, truth = simulate("-n", 24, "--paired", "--length", 100, "--insert", 350)
    for (name, origin, first), (mate_name, _, second), row in zip(mates[::2], mates[1::2], truth):
        piece = source_of(origin, community.genomes)
        assert (len(piece), first, second) == (350, piece[:100], reverse_complement(piece)[:100])
        assert (name, mate_name) == (f"{row['id']}/1", f"{row['id']}/2")
    files = (tmp_path / "r_1.fq", tmp_path / "r_2.fq")
    simulate("-n", 24, "-o", files[0], "--mates", files[1])
    result = classify(tmp_path / "r.h5", "--db", database, "--paired", "-q", *files)
    scores = rows_of(ncdseq("evaluate", result, "--truth", tmp_path / "truth.tsv").stdout)
    assert [(row["queries"], float(row["accuracy"])) for row in scores] == [("24", 1)] * 3


def test_contigs_avoid_gaps_and_genomes_without_room(tmp_path, simulate):
    rng = random.Random(1)
    genomes = {"gapped": "NN".join(random_dna(rng, size) for size in (900, 300, 700)), "short": random_dna(rng, 499)}
    references = ("-r", write_fasta(tmp_path / "genomes.fa", genomes.items()))
    contigs, truth = simulate("-n", 200, "--length", 500, "--max-length", 800, references=references)
    assert all("N" not in bases and bases == source_of(origin, genomes) for _, origin, bases in contigs)
    lengths = {len(bases) for *_, bases in contigs}
    assert 500 <= min(lengths) < 550 and 700 < max(lengths) <= 800
    assert counts(truth, "label") == {"gapped": 200}
    assert "give no queries: short" in ncdseq("simulate", *references, "--length", 500, "-n", 1).stderr
    assert "none of the 2 genomes" in refused("simulate", *references, "--length", 901)


def test_shares(simulate, community):
    _, truth = simulate("-n", 900, "--rank", "domain", "--leave-out", "genome00", "Genus3")
    assert set(counts(truth, "superkingdom").values()) == {300}
    assert [counts(truth, "genome")[f"genome{index:02}"] for index in (0, 3, 6, 1)] == [0, 0, 150, 75]
    _, truth = simulate("-n", 2000, "--shares", "Bacteria=95%", "Viruses=0.01", "--unevenness", 1.5)
    assert counts(truth, "superkingdom") == {"Bacteria": 1900, "Archaea": 80, "Viruses": 20}
    drawn = counts(simulate("-n", 3000, "--by-length")[1], "genome")
    total = sum(map(len, community.genomes.values()))
    assert drawn == pytest.approx({name: 3000 * len(dna) / total for name, dna in community.genomes.items()}, abs=1)


def test_uneven_abundances_are_log_normal(tmp_path, simulate):
    references = ("-r", write_fasta(tmp_path / "many.fa", [(f"g{index}", "ACGT") for index in range(300)]))
    _, truth = simulate("-n", 30000, "--length", 4, "--unevenness", 0.8, references=references)
    assert statistics.stdev(map(math.log, counts(truth, "genome").values())) == pytest.approx(0.8, abs=0.1)


def test_a_file_may_list_the_genomes(tmp_path, simulate):
    listed = write_table(tmp_path / "keep.txt", [("genome01",), ("genome05",)])
    assert counts(simulate("-n", 10, "--only", listed)[1], "genome") == {"genome01": 5, "genome05": 5}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--shares", "Bacterium=0.5"), "did you mean 'Bacteria'"),
        (("--shares", "Bacteria=0.9", "Archaea=0.2"), "add up to 1.1"),
        (("--shares", "Bacteria"), "such as Bacteria=0.95"),
        (("--leave-out", "genome99"), "no genome has the name or label genome99"),
        (("--rank", "order"), "unknown rank"),
        (("--insert", 100), "at least the read length"),
        (("-o", "same", "--truth", "./same"), "overwrite"),
    ],
)
def test_bad_options_are_refused_and_leave_nothing(tmp_path, community, options, message):
    assert message in refused("simulate", *community.references, *options, cwd=tmp_path)
    assert not list(tmp_path.iterdir())
