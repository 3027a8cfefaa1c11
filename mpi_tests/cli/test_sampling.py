"""What becomes a reference, manifests, and appending."""

import random
from collections import Counter

import h5py
import pytest
from harness import answers, best_guesses, export, ncdseq, random_dna, refused, write_fasta, write_table

MODES = {
    "whole": ("--sampling", "whole"),
    "fragments": ("--sampling", "fragments", "--fragment-length", 101),
    "proportional": ("--sampling", "proportional", "--fraction", "1/5", "--seed", 3),
    "balanced": ("--sampling", "balanced", "--per-class", 30, "--seed", 3),
}


@pytest.fixture
def build(tmp_path, community):
    def run(*options, references=community.references):
        path = tmp_path / f"db{len(list(tmp_path.glob('db*.h5')))}.h5"
        run.log = ncdseq("build", *references, *options, "-o", path).stderr
        return path

    return run


def ids(database):
    return [row["reference"] for row in export(database, "manifest")]


def arrays(path):
    found = {}
    with h5py.File(path) as file:
        file.visititems(lambda name, item: found.update({name: item[:].tobytes()} if hasattr(item, "dtype") else {}))
    return {name: data for name, data in found.items() if not name.startswith("inputs/")}


def test_fragments_are_clean_and_stay_within_records(tmp_path, build):
    rng = random.Random(1)
    records = [("a", random_dna(rng, 25) + "N" + random_dna(rng, 29)), ("b", random_dna(rng, 9)), ("c", "R" + "A" * 19)]
    references = ("-r", write_fasta(tmp_path / "g.fa", records))
    database = build("--sampling", "fragments", "--fragment-length", 10, references=references)
    assert ids(database) == ["a:0-10", "a:10-20", "a:30-40", "a:40-50", "c:10-20"]


def test_proportional_takes_a_share_of_each_genome(community, build):
    for fraction, share in (("1/10", 10), ("0.25", 4), ("1/1500", 1500)):
        manifest = export(build("--sampling", "proportional", "--fraction", fraction), "manifest")
        assert Counter(row["record"] for row in manifest) == {
            f"{name}_chromosome": max(1, len(bases) // 126 // share) for name, bases in community.genomes.items()
        }


def test_balanced_samples_are_exact_nested_and_seeded(community, build):
    large = build("--sampling", "balanced", "--per-class", 50)
    assert Counter(row["class"] for row in export(large, "manifest")) == {"Archaea": 50, "Bacteria": 50, "Viruses": 50}
    assert set(ids(build("--sampling", "balanced", "--per-class", 20))) < set(ids(large))
    assert ids(build("--sampling", "balanced", "--per-class", 50, "--seed", 2)) != ids(large)
    backwards = ("-r", *sorted(community.folder.iterdir(), reverse=True), "--labels", community.labels)
    assert arrays(build("--sampling", "balanced", "--per-class", 50, references=backwards)) == arrays(large)
    by_phylum = export(build("--sampling", "balanced", "--per-class", 7, "--rank", "phylum"), "manifest")
    assert list(Counter(row["class"] for row in by_phylum).values()) == [7] * 6


def test_a_small_class_gives_what_it_has(database, build):
    assert ids(build("--sampling", "balanced")) == ids(database)
    assert "too little sequence" in build.log and "Archaea" in build.log


def test_balanced_calls_stop_at_their_rank_unless_asked(tmp_path, community, build):
    job = ("classify", "--db", build(*MODES["balanced"]), "-q", community.queries, "--force", "-o", tmp_path / "r.h5")
    ncdseq(*job)
    assert all(call["superkingdom"] and not call["phylum"] for call in best_guesses(tmp_path / "r.h5"))
    ncdseq(*job, "--all-ranks")
    assert all(call["genus"] for call in best_guesses(tmp_path / "r.h5"))


def test_auto_follows_the_lengths(tmp_path, community, build):
    def choice(length):
        queries = write_fasta(tmp_path / "q.fa", [("q", community.genomes["genome05"][:length])])
        return ncdseq(
            "classify", *community.references, "-q", queries, "--compressor", "gzip", "--dry-run", cwd=tmp_path
        ).stderr

    assert "(whole," in choice(2000)
    assert "(fragments, 90 bases each" in choice(90)
    large = write_fasta(tmp_path / "genome00.fa", [("long", random_dna(random.Random(1), 1_100_000))])
    assert len(ids(build("--fragment-length", 10, references=("-r", large, "--labels", community.labels)))) == 2500
    assert "sampling: balanced" in build.log


def test_short_queries_are_told_how_to_rebuild(tmp_path, community, database):
    queries = write_fasta(tmp_path / "q.fa", [("q", community.reads[0][1][:40])])
    assert "--fragment-length 40" in ncdseq("classify", "--db", database, "-q", queries, "-o", tmp_path / "r.h5").stderr


@pytest.mark.parametrize("mode", MODES)
def test_a_manifest_rebuilds_the_database(tmp_path, community, build, mode):
    original = build(*MODES[mode])
    ncdseq("classify", "--db", original, "-q", community.queries, "-o", tmp_path / "r.h5")
    ncdseq("export", tmp_path / "r.h5", "--format", "manifest", "-o", tmp_path / "manifest.tsv")
    for manifest in (tmp_path / "manifest.tsv", tmp_path / "r.h5", original):
        assert arrays(build("--manifest", manifest)) == arrays(original)


def test_repeated_record_ids_get_unique_references(tmp_path, build):
    rng = random.Random(5)
    for name in "xy":
        write_fasta(tmp_path / f"{name}.fa", [("contig", random_dna(rng, 50)) for _ in range(2)])
    references = ("-r", tmp_path / "x.fa", tmp_path / "y.fa")
    original = build(references=references)
    assert ids(original) == ["x/contig", "x/contig#2", "y/contig", "y/contig#2"]
    ncdseq("export", original, "--format", "manifest", "-o", tmp_path / "m.tsv")
    assert arrays(build("--manifest", tmp_path / "m.tsv", references=references)) == arrays(original)


def test_a_manifest_that_does_not_fit_is_refused(tmp_path, community):
    header = ("reference", "file", "record", "start", "end", "class")
    for record, end, cause in (("gone", 126, "not among"), ("genome00_chromosome", 99999, "not within")):
        manifest = write_table(tmp_path / "m.tsv", [header, ("r", "genome00.fna", record, 0, end, "Archaea")])
        message = refused("build", *community.references, "--manifest", manifest, "-o", tmp_path / "db.h5")
        assert "m.tsv: line 2" in message and cause in message
    rows = [header, ("r", "genome00.fna", "genome00_chromosome", 0, 126, "Archaea"), ("Total", "", "", 0, 126, "")]
    manifest = write_table(tmp_path / "m.tsv", rows)
    message = refused("build", *community.references, "--manifest", manifest, "-o", tmp_path / "db.h5")
    assert "m.tsv: line 3" in message and "no totals" in message


@pytest.mark.parametrize("mode", MODES)
def test_appending_equals_a_fresh_build(tmp_path, community, build, mode):
    rng = random.Random(6)
    files = sorted(community.folder.iterdir())
    files[3] = write_fasta(tmp_path / files[3].name, [("gappy", random_dna(rng, 701) + "NNRN" + random_dna(rng, 900))])
    fresh = build(*MODES[mode], references=("-r", *files, "--labels", community.labels))
    grown = build(*MODES[mode], references=("-r", *files[::3], "--labels", community.labels))
    for part in (files[1::3], files[2::3]):
        job = ("build", "--append", "-r", *part, "--labels", community.labels, "-o", grown)
        ncdseq(*job)
        assert "already finished" in ncdseq(*job).stderr
    assert arrays(grown) == arrays(fresh)
    for database in (fresh, grown):
        ncdseq("classify", "--db", database, "-q", community.queries, "-o", database.with_suffix(".result"))
    assert answers(fresh.with_suffix(".result")) == answers(grown.with_suffix(".result"))


def test_appending_under_other_settings_is_refused(community, build):
    database = build(*MODES["balanced"])
    before = database.read_bytes()
    assert "built with 30" in refused("build", "--append", *community.references, "--per-class", 31, "-o", database)
    assert database.read_bytes() == before
