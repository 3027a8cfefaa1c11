"""profile, and the exports for bins and amplicons, on samples whose composition is known."""

import gzip
import random

import numpy as np
import pytest
from harness import (
    ROOT,
    export,
    mutate,
    ncdseq,
    random_dna,
    refused,
    reverse_complement,
    rows_of,
    write_fasta,
    write_table,
)
from result_kit import classify
from sample_kit import RANKS, reads_of


def profile(*args):
    return rows_of(ncdseq("profile", *args).stdout)


def by_species(rows):
    return {row["species"]: row for row in rows}


def statuses(rows):
    return {row["species"]: row["status"] for row in rows}


def test_a_sample_is_told_from_its_sisters_relatives_and_plasmids(world):
    rows = by_species(profile(world.result))
    present = {"Alpha one": 2000, "Homo sapiens": 780, "Beta one": 300, "Virus one": 20}
    assert statuses(rows.values()) == dict.fromkeys(present, "present") | {"Gamma one": "relative"}
    for species, reads in present.items():
        assert int(rows[species]["reads"]) == pytest.approx(reads, rel=0.02)
        assert float(rows[species]["sequence_share"]) == pytest.approx(int(rows[species]["reads"]) / 5000)
    # A tenth of its reads fit its sister as well.
    assert int(rows["Alpha one"]["own_reads"]) < 1850
    assert float(rows["Alpha one"]["identity"]) == pytest.approx(0.988, abs=0.002)
    assert float(rows["Gamma one"]["identity"]) == pytest.approx(0.91, abs=0.01)
    depths = {name: int(row["reads"]) / len(world.genomes[name]) for name, row in rows.items()}
    for name, row in rows.items():
        assert float(row["abundance"]) == pytest.approx(depths[name] / sum(depths.values()), rel=0.05)
    assert rows["Beta one"]["lineage"] == "d__Bacteria;p__Betaota;f__Betaceae;g__Beta;s__Beta one"
    assert statuses(profile(world.result, "--partial"))["Delta one"] == "partial"


def test_breadth_is_the_share_of_the_genome_under_reads(world):
    genome = world.genomes["Beta one"]
    covered = set()
    for hit in export(world.result, "hits"):
        if hit["query"].startswith("beta") and hit["place"] == "1":
            start = int(hit["position"]) + (len(genome) - 2001) * hit["record"].endswith(".2")
            covered |= set(range(start, start + int(hit["aligned"])))
    assert float(by_species(profile(world.result))["Beta one"]["breadth"]) == pytest.approx(
        len(covered) / 30_000, abs=0.01
    )


def test_a_rare_species_shows_beside_its_abundant_sister_or_relative(world, tmp_path):
    rng = random.Random(1)
    reads = reads_of(rng, world.genomes["Alpha one"], 4000) + reads_of(rng, world.genomes["Alpha two"], 100)
    reads += reads_of(rng, mutate(rng, world.genomes["Beta one"], 0.1), 3000) + reads_of(
        rng, world.genomes["Beta one"], 300
    )
    rows = profile(world.classify(tmp_path / "r.h5", write_fasta(tmp_path / "r.fa", enumerate(reads))))
    assert statuses(rows) == dict.fromkeys(("Alpha one", "Alpha two", "Beta one"), "present")
    assert [int(row["reads"]) for row in rows] == pytest.approx([4000, 300, 100], rel=0.15)


@pytest.mark.parametrize("reads", [[], ["N" * 150], [random_dna(random.Random(i), 150) for i in range(500)]], ids=len)
def test_a_blank_has_no_species_in_any_format(world, tmp_path, reads):
    result = world.classify(tmp_path / "r.h5", write_fasta(tmp_path / "r.fa", enumerate(reads)))
    assert profile(result) == profile(result, "--format", "bracken") == []
    assert [row["r"] for row in profile(result, "--format", "table")] == [str(len(reads))]
    for form in ("kreport", "krona", "cami-profile", "biom"):
        ncdseq("profile", result, "--format", form, "-o", tmp_path / form)


def test_merged_shards_give_the_same(world, tmp_path):
    shards = [world.classify(tmp_path / f"{i}.h5", world.queries, "--shard", f"{i}/3") for i in (1, 2, 3)]
    ncdseq("merge", *shards, "-o", tmp_path / "sample.h5")
    assert profile(tmp_path / "sample.h5") == profile(world.result)
    assert "merge the shards" in ncdseq("profile", shards[0]).stderr


def test_other_tools_formats_agree_with_the_table(world, tmp_path):
    rows = by_species(profile(world.result))
    present = {name: row for name, row in rows.items() if row["status"] == "present"}
    bracken = profile(world.result, "--format", "bracken")
    assert {(x["name"], x["taxonomy_id"], x["new_est_reads"]) for x in bracken} == {
        (name, row["taxid"], row["reads"]) for name, row in present.items()
    }
    assert all(int(x["kraken_assigned_reads"]) + int(x["added_reads"]) == int(x["new_est_reads"]) for x in bracken)
    assert sum(float(x["fraction_total_reads"]) for x in bracken) == pytest.approx(1, abs=1e-4)

    lines = [
        line.split("\t") for line in ncdseq("profile", world.result, "--format", "cami-profile").stdout.splitlines()
    ]
    cami = {cells[3].split("|")[-1]: float(cells[4]) / 100 for cells in lines if cells[0].isdigit()}
    for name, row in rows.items():
        assert cami[name if name in present else "Gamma"] == pytest.approx(float(row["abundance"]), abs=1e-6)
    assert "Gamma one" not in cami

    other = world.classify(tmp_path / "other.h5", write_fasta(tmp_path / "r.fa", world.reads[:1000]))
    table = profile(world.result, other, "--format", "table")
    assert {row["name"]: row["sample"] for row in table[1:]} == {
        name if name in present else "Gamma": row["reads"] for name, row in rows.items()
    }
    assert [sum(int(row[name]) for row in table) for name in ("sample", "other")] == [5000, 1000]
    biom = pytest.importorskip("biom")
    ncdseq("profile", world.result, other, "--format", "biom", "-o", tmp_path / "t.biom")
    read = biom.load_table(str(tmp_path / "t.biom"))
    assert all(read.get_value_by_ids(row["taxid"], "other") == int(row["other"]) for row in table)
    assert "one sample" in refused("profile", world.result, other, "--format", "bracken")


def test_results_without_alignments_are_refused(community, database, tmp_path):
    result = classify(tmp_path / "r.h5", "--db", database, "-q", community.queries)
    assert "--compressor dna" in refused("profile", result)
    assert "classify again" in refused("profile", ROOT / "mpi_tests/data/format-1-dna-result.h5")


def test_hits_say_where_they_lie_and_how_alike_they_are(world):
    reads = dict(world.reads)
    hits = [hit for hit in export(world.result, "hits") if hit["record"]]
    whole = [hit for hit in hits if hit["aligned"] == "150"]
    exact = 0
    for hit in whole:
        source = world.records[hit["record"]][int(hit["position"]) :][:150]
        read = reads[hit["query"]] if hit["strand"] == "+" else reverse_complement(reads[hit["query"]])
        exact += float(hit["identity"]) == pytest.approx(sum(map(str.__eq__, read, source)) / 150, abs=1e-4)
    # The rest cross a record's end, or have a gap that pays.
    assert len(whole) > 3000 and exact > 0.98 * len(whole)
    assert all(hit["record"].startswith(hit["reference"]) for hit in hits)
    assert not [hit for hit in hits if hit["query"].startswith("noise") and int(hit["aligned"]) > 50]


def test_calls_have_taxids_and_are_compressed_by_suffix(world, tmp_path):
    text = ncdseq("export", world.result).stdout
    kraken = ncdseq("export", world.result, "--format", "kraken").stdout
    assert [row["taxid"] for row in rows_of(text)] == [line.split("\t")[2] for line in kraken.splitlines()]
    for _ in range(2):
        ncdseq("export", world.result, "-o", tmp_path / "calls.tsv.gz")
    assert gzip.decompress((tmp_path / "calls.tsv.gz").read_bytes()).decode() == text


def test_bins(world, tmp_path):
    rng = random.Random(2)

    def contigs(name, bases):
        return [(f"{name}{start}", bases[start : start + 5000]) for start in range(0, len(bases), 5000)]

    bins = {
        "dirty": contigs("a", mutate(rng, world.genomes["Alpha one"], 0.01))
        + contigs("b", world.genomes["Beta one"][:10_000]),
        "empty": [],
        "mixed": contigs("d", world.genomes["Delta one"]) + contigs("g", world.genomes["Gamma one"]),
        "new": contigs("g", mutate(rng, world.genomes["Gamma one"], 0.08)),
    }
    result = world.classify(tmp_path / "r.h5", *(write_fasta(tmp_path / f"{x}.fa", y) for x, y in bins.items()))
    dirty, empty, mixed, new = export(result, "bins")
    assert (dirty["call"], dirty["rank"], dirty["nearest"], dirty["new_from"]) == (
        "Alpha one",
        "species",
        "Alpha_one",
        "",
    )
    assert (dirty["disagreeing_contigs"], dirty["disagreeing_bases"], dirty["contigs"]) == ("b0 b5000", "10000", "14")
    assert float(dirty["identity"]) == pytest.approx(0.99, abs=0.002)
    assert float(dirty["genus_support"]) == pytest.approx(6 / 7, abs=1e-5)
    assert (empty["call"], empty["contigs"], empty["new_from"]) == ("", "0", "")
    assert (mixed["call"], mixed["new_from"]) == ("Bacteria", "")
    assert (new["call"], new["species"], new["new_from"]) == ("Gamma", "", "species")
    assert float(new["identity"]) == pytest.approx(0.92, abs=0.005)


@pytest.fixture(scope="module")
def amplicons(tmp_path_factory):
    """Variants of two of eight genes, a relative of a third, and an artefact."""
    folder, rng = tmp_path_factory.mktemp("amplicons"), random.Random(3)
    genes = {f"gene{i}": random_dna(rng, 1500) for i in range(8)}
    lineages = [(name, "Bacteria", f"P{i % 2}", f"F{i}", f"G{i}", f"G{i} s") for i, name in enumerate(genes)]
    variants = {
        "v1;size=700": genes["gene0"][500:900],
        "v2;size=20;": genes["gene0"][501:900],
        "v3;size=200": genes["gene1"][500:900],
        "v4;size=50": mutate(rng, genes["gene2"][500:900], 0.035),
        "v5;size=30": "G" * 400,
    }
    references = ("-r", write_fasta(folder / "genes.fa", genes.items()), "--compressor", "dna")
    labels = write_table(folder / "labels.tsv", [("id", *RANKS), *lineages])
    return classify(
        folder / "v.h5", *references, "--labels", labels, "-q", write_fasta(folder / "v.fa", variants.items())
    )


def test_amplicons_count_by_their_sizes(amplicons):
    rows = [(row["species"], row["status"], row["reads"]) for row in profile(amplicons)]
    assert rows == [("G0 s", "present", "720"), ("G1 s", "present", "200"), ("G2 s", "relative", "50")]
    counts = {row["name"]: row["v"] for row in export(amplicons, "table", "--rank", "genus")}
    assert counts == {"unclassified": "30", "G0": "720", "G1": "200", "G2": "50"}


def test_qiime(amplicons):
    rows, calls = export(amplicons, "qiime"), export(amplicons)
    assert list(rows[0].items()) == [
        ("Feature ID", "v1"),
        ("Taxon", "d__Bacteria; p__P0; f__F0; g__G0; s__G0 s"),
        ("Confidence", calls[0]["species_confidence"]),
    ]
    assert rows[4]["Taxon"] == "Unassigned" and float(rows[4]["Confidence"]) > 0.5
    assert export(amplicons, "qiime", "--rank", "phylum")[2]["Taxon"] == "d__Bacteria; p__P1"


def test_a_feature_table_gives_many_samples(amplicons, tmp_path):
    biom = pytest.importorskip("biom")
    features = biom.Table(np.array([[90, 0], [10, 5], [0, 60], [7, 0]]), ["v1", "v2", "v3", "v5"], ["gut", "skin"])
    (tmp_path / "t.tsv").write_text(features.to_tsv())
    with biom.util.biom_open(str(tmp_path / "t.biom"), "w") as file:
        features.to_hdf5(file, "a test")
    (tmp_path / "t.csv").write_text('"","gut","skin"\r\n"v1",90,0\r\n"v2",10,5\r\n"v3",0,60\r\n"v5",7,0\r\n')
    expected = [("unclassified", "7", "0"), ("G0 s", "100", "5"), ("G1 s", "0", "60")]
    for name in ("t.tsv", "t.biom", "t.csv"):
        for command in ("profile", "export"):
            table = ncdseq(command, amplicons, "--feature-table", tmp_path / name, "--format", "table").stdout
            assert [(row["name"], row["gut"], row["skin"]) for row in rows_of(table)] == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id\tgut\nv1\t3\nv9\t2\n", "are no queries"),
        ("id\tgut\nv1\t3\nv1\t2\n", "v1 has two rows"),
        ("id\tgut\nv1\t0.25\n", "line 2: '0.25' under gut"),
        ("id\tgut\tgut\nv1\t1\t2\n", "a name of its own"),
    ],
)
def test_a_faulty_feature_table(amplicons, tmp_path, text, cause):
    (tmp_path / "t.tsv").write_text(text)
    assert cause in refused("profile", amplicons, "--feature-table", tmp_path / "t.tsv", "-o", tmp_path / "out")
    assert not (tmp_path / "out").exists()
