"""The dna compressor behind the same tiles, files and restarts as the others."""

import random
from collections import defaultdict

import h5py
import pytest
from harness import (
    Community,
    answers,
    best_guesses,
    export,
    mutate,
    ncdseq,
    random_dna,
    refused,
    rows_of,
    write_fasta,
    write_table,
)


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    community = Community(tmp_path_factory.mktemp("dna"), genome_length=20_000, read_count=200)
    bases = community.genomes["genome04"]
    write_fasta(community.folder / "genome04.fna", [("left", bases[:9000]), ("right", bases[9000:])])
    community.database = community.folder.parent / "db.h5"
    ncdseq("build", *community.references, "--compressor", "dna", "-o", community.database)
    rng = random.Random(2)
    novel = [(f"novel{i}", random_dna(rng, rng.choice([50, 126, 700]), gc=rng.uniform(0.3, 0.7))) for i in range(60)]
    community.mixed = write_fasta(community.folder.parent / "mixed.fa", [*community.reads[:40], *novel, ("empty", "")])
    return community


def classify(world, output, queries, *options, **launch):
    ncdseq("classify", "--db", world.database, "-q", queries, *options, "--force", "-o", output, **launch)
    return output


def test_one_reference_a_genome_serves_any_length(tmp_path, world):
    manifest = export(world.database, "manifest")
    assert [row["reference"] for row in manifest] == sorted([*world.genomes, "genome04"])
    rng = random.Random(3)
    queries = [
        (name, mutate(rng, bases[500:][:n], 0.02)) for name, bases in world.genomes.items() for n in (90, 19_000)
    ]
    result = classify(world, tmp_path / "r.h5", write_fasta(tmp_path / "q.fa", queries))
    assert [call["genus"] for call in export(result)] == [world.lineages[name][2] for name, _ in queries]
    assert [hit["reference"] for hit in export(result, "hits") if hit["place"] == "1"] == [name for name, _ in queries]


def test_the_posterior_sums_all_references(tmp_path, world):
    with h5py.File(classify(world, tmp_path / "r.h5", world.mixed, "-k", 12)) as result:
        tops = list(result["labels/name"].asstr()[:][result["calls/top_class"][:]])
        tables = (
            result[name][:-1] for name in ("queries/length", "hits/reference", "hits/distance", "calls/top_share")
        )
        for (length, _), references, distances, shares in zip(*tables):
            weights = defaultdict(float)
            for reference, distance in zip(references[references >= 0], distances):
                bits = 2 * length * (distance - distances[0])
                top = world.lineages[f"genome{reference:02}"][0]
                weights[top] += 2 ** (-bits / (0.9 + (length / 126) ** (13 / 16)))
            assert list(shares) == pytest.approx([weights[top] / sum(weights.values()) for top in tops], abs=0.015)


def test_mates_add_their_bits(tmp_path, world):
    reads = [random_dna(random.Random(gc), 126, gc) for gc in (0.3, 0.6)]
    single = export(
        classify(world, tmp_path / "s.h5", write_fasta(tmp_path / "s.fa", enumerate(reads)), "-k", 12), "hits"
    )
    pair = write_fasta(tmp_path / "p.fa", [("p/1", reads[0]), ("p/2", reads[1])])
    for hit in export(classify(world, tmp_path / "p.h5", pair, "--paired", "-k", 12), "hits"):
        own = [float(each["distance"]) for each in single if each["reference"] == hit["reference"]]
        assert float(hit["distance"]) == pytest.approx(sum(own) / 2, abs=2e-6)


def test_repeats_get_no_call_and_no_share_of_the_profile(tmp_path, world):
    queries = [("g", "G" * 150), ("ca", "CA" * 70), ("long", "GATTA" * 400)]
    result = classify(world, tmp_path / "r.h5", write_fasta(tmp_path / "q.fa", queries))
    assert [call["superkingdom"] for call in export(result)] == [""] * 3
    assert ncdseq("export", result, "--format", "kreport").stdout.split()[:2] == ["100.00", "3"]


def test_any_ranks_shards_and_restarts_give_the_same(tmp_path, world):
    expected = classify(world, tmp_path / "plain.h5", world.mixed)
    tiles = ("--tile-queries", 90, "--tile-references", 5)
    assert answers(classify(world, tmp_path / "r.h5", world.mixed, *tiles, "-t", 2, ranks=3)) == answers(expected)
    classify(world, tmp_path / "stopped.h5", world.mixed, *tiles, "--max-time", 0, status=75)
    assert answers(classify(world, tmp_path / "stopped.h5", world.mixed, ranks=2)) == answers(expected)
    shards = [classify(world, tmp_path / f"{i}.h5", world.mixed, "--shard", f"{i}/3") for i in (1, 2, 3)]
    ncdseq("merge", *shards, "-o", tmp_path / "merged.h5")
    assert answers(tmp_path / "merged.h5") == answers(expected)
    tables = [
        ncdseq("export", path, "--format", "table", "--sample", "s").stdout
        for path in (expected, tmp_path / "merged.h5")
    ]
    assert rows_of(tables[0]) == rows_of(tables[1]) != []


def test_the_average_rule_counts_every_reference(tmp_path, world):
    """Its distances are a matrix's, even where a near copy ends the search for the other rules."""
    queries = write_fasta(tmp_path / "q.fa", world.genomes.items())
    result = classify(world, tmp_path / "r.h5", queries, "--rule", "average", "--group-by", "superkingdom")
    ncdseq("distance", *world.references, "--compressor", "dna", "--format", "hdf5", "-o", tmp_path / "matrix.h5")
    with h5py.File(result) as called, h5py.File(tmp_path / "matrix.h5") as matrix:
        means = [min(row[top::3].mean() for top in range(3)) for row in matrix["matrix/distance"]]
        assert list(called["calls/distance"]) == pytest.approx(means, abs=1e-3)


def test_appending_equals_a_fresh_build(tmp_path, world):
    files = sorted(world.folder.iterdir())
    ncdseq("build", "-r", *files[::2], "--labels", world.labels, "--compressor", "dna", "-o", tmp_path / "db.h5")
    ncdseq("build", "--append", "-r", *files[1::2], "--labels", world.labels, "-o", tmp_path / "db.h5")
    with h5py.File(tmp_path / "db.h5") as grown, h5py.File(world.database) as fresh:
        assert grown["packed/model"][:].tobytes() == fresh["packed/model"][:].tobytes()
        assert grown["manifest"].attrs["digest"] == fresh["manifest"].attrs["digest"]


def test_options_that_do_not_suit_it_are_refused(tmp_path, world):
    job = ("classify", *world.references, "-q", world.mixed, "-o", tmp_path / "r.h5")
    assert "whole genomes" in refused(*job, "--compressor", "dna", "--per-class", 10)
    assert "only --compressor dna" in refused(*job, "--compressor", "gzip", "--rule", "posterior")


def test_a_genome_among_many_genes_leaves_each_set_of_labels_an_equal_prior(tmp_path):
    rng = random.Random(5)
    genome = [("genome", random_dna(rng, 20_000))]  # Most of the bases, though the mean length is a gene's.
    genes = [(f"gene{i}", random_dna(rng, 300)) for i in range(19)]
    tops = ["Archaea"] + ["Bacteria"] * len(genes)
    rows = [(name, top) for (name, _), top in zip(genome + genes, tops)]
    labels = write_table(tmp_path / "labels.tsv", [("id", "superkingdom", "gene"), *((*row, row[0]) for row in rows)])
    references = write_fasta(tmp_path / "r.fa", genome + genes)
    queries = write_fasta(tmp_path / "q.fa", [(i, random_dna(rng, 20)) for i in range(20)])
    result = tmp_path / "r.h5"
    ncdseq(
        "classify", "-r", references, "--labels", labels, "--compressor", "dna", "-q", queries, "-k", 20, "-o", result
    )
    weights = defaultdict(lambda: defaultdict(float))
    for hit in export(result, "hits"):
        top = dict(rows)[hit["reference"]]
        weights[hit["query"]][top] += 2 ** (-40 * float(hit["distance"]) / (0.9 + (20 / 126) ** (13 / 16)))
    expected = [max(each, key=each.__getitem__) for each in weights.values()]
    assert [call["superkingdom"] for call in best_guesses(result)] == expected
