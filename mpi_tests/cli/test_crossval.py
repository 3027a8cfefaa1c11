"""Cross-validation and the distance matrix, against brute force."""

import random

import h5py
import oracle
import pytest
from harness import mutate, ncdseq, random_dna, refused, rows_of, write_fasta, write_table


@pytest.fixture(scope="module")
def genes(tmp_path_factory):
    """Five families of eight, some close and some far, over four genera."""
    folder = tmp_path_factory.mktemp("genes")
    rng = random.Random(1)
    ancestors = [random_dna(rng, 300 + 20 * family) for family in range(5)]
    records = {f"g{i}": mutate(rng, ancestors[i % 5], rng.choice([0.02, 0.1, 0.5])) for i in range(40)}
    labels = {name: (f"genus{i // 10}", f"family{i % 5}") for i, name in enumerate(records)}
    table = write_table(folder / "l.tsv", [("id", "genus", "gene"), *((name, *row) for name, row in labels.items())])
    return records, labels, ("-r", write_fasta(folder / "g.fa", records.items()), "--labels", table)


def crossval(folder, *options, **launch):
    rows = rows_of(ncdseq("crossval", *options, cwd=folder, **launch).stdout)
    assert not list(folder.glob("*.partial"))
    return rows


def accuracy_bounds(records, labels, k, hidden):
    """Ties may fall either way, so the truth is a range."""
    rng = random.Random(2)
    outcomes = {name: set() for name in records}
    for name, bases in records.items():
        distances = {other: oracle.distance(bases, text) for other, text in records.items() if not hidden(name, other)}
        for _ in range(50):
            nearest = sorted(distances, key=lambda other, d=distances: (d[other], rng.random()))[:k]
            outcomes[name].add(oracle.vote([labels[other][1] for other in nearest]) == labels[name][1])
    return tuple(sum(map(pick, outcomes.values())) / len(records) for pick in (min, max))


@pytest.mark.parametrize("folding", [("--folds", 40), ("--folds", 4, "--hold-out", "genus")])
def test_every_k_equals_brute_force(tmp_path, genes, folding):
    records, labels, references = genes
    rows = crossval(tmp_path, *references, *folding, "-k", "1,3", 5)
    by_genus = "--hold-out" in folding
    for k in (1, 3, 5):
        low, high = accuracy_bounds(
            records, labels, k, lambda a, b: labels[a][0] == labels[b][0] if by_genus else a == b
        )
        (row,) = (row for row in rows if row["k"] == str(k) and row["label"] == "gene")
        assert 0.3 < low - 1e-6 <= float(row["accuracy"]) <= high + 1e-6 < 1
    assert not by_genus or all(float(row["accuracy"]) == 0 for row in rows if row["label"] == "genus")


def test_a_split_has_its_shares_and_its_repeats_differ(tmp_path, genes):
    rows = [
        row for row in crossval(tmp_path, *genes[2], "--split", "60/10/30", "--repeats", 6) if row["label"] == "gene"
    ]
    runs = [row for row in rows if row["repeat"].isdigit()]
    assert {(row["part"], row["queries"]) for row in runs} == {("validation", "4"), ("test", "12")}
    accuracies = [float(row["accuracy"]) for row in runs if row["part"] == "test"]
    (mean,) = (row for row in rows if row["part"] == "test" and row["repeat"] == "mean")
    assert len(set(accuracies)) > 1 and float(mean["accuracy"]) == pytest.approx(sum(accuracies) / 6, abs=1e-5)


def test_stratified_folds_always_leave_a_relative(tmp_path):
    rng = random.Random(3)
    ancestors = [random_dna(rng, 300) for _ in range(30)]
    records = [(f"g{i}", mutate(rng, ancestors[i // 2], 0.01)) for i in range(60)]
    labels = write_table(tmp_path / "l.tsv", [("id", "gene"), *((f"g{i}", f"pair{i // 2}") for i in range(60))])
    rows = crossval(tmp_path, "-r", write_fasta(tmp_path / "g.fa", records), "--labels", labels, "--folds", 2)
    assert float(rows[0]["accuracy"]) == 1


def test_duplicates_are_reported_and_can_be_dropped(tmp_path):
    rng = random.Random(4)
    unique = [random_dna(rng, 200) for _ in range(12)]
    records = [(f"g{i}", unique[i % 12]) for i in range(20)]
    labels = write_table(tmp_path / "l.tsv", [("id", "gene"), *((f"g{i}", f"own{i % 12}") for i in range(20))])
    references = ("-r", write_fasta(tmp_path / "g.fa", records), "--labels", labels)
    done = ncdseq("crossval", *references, "--folds", 20, cwd=tmp_path)
    (leaky,) = rows_of(done.stdout)
    assert (leaky["leaked"], float(leaky["accuracy"])) == ("16", 0.8) and "--drop-duplicates" in done.stderr
    (clean,) = crossval(tmp_path, *references, "--drop-duplicates")
    assert (clean["queries"], clean["leaked"], float(clean["accuracy"])) == ("12", "0", 0)


def test_folds_that_cannot_be_made_are_refused(tmp_path, genes):
    assert "cannot fill 5" in refused("crossval", *genes[2], "--hold-out", "genus", cwd=tmp_path)
    assert "tribe" in refused("crossval", *genes[2], "--hold-out", "tribe", cwd=tmp_path)
    assert "needs labels" in refused("crossval", *genes[2][:2], cwd=tmp_path)


def test_the_matrix_in_each_format(tmp_path, genes):
    records, _, references = genes
    expected = [[float(oracle.ncd(a, b)) for b in records.values()] for a in records.values()]
    for suffix in ("h5", "tsv", "phy"):
        ncdseq("distance", *references[:2], "--strand", "forward", "-o", tmp_path / f"d.{suffix}")
    with h5py.File(tmp_path / "d.h5") as file:
        assert list(file["matrix/id"].asstr()) == list(records)
        assert file["matrix/distance"][:].tolist() == expected
    table = rows_of((tmp_path / "d.tsv").read_text())
    assert [[row[name] for name in records] for row in table] == [[f"{cell:.6f}" for cell in row] for row in expected]
    count, *lines = (tmp_path / "d.phy").read_text().splitlines()
    assert count == "40" and [line[:11] for line in lines] == [name.ljust(11) for name in records]
    assert [line.split()[1:] for line in lines] == [
        [f"{0 if i == j else (expected[i][j] + expected[j][i]) / 2:.6f}" for j in range(40)] for i in range(40)
    ]


def test_both_give_the_same_on_three_ranks(tmp_path, genes):
    tiles = ("--tile-queries", 7, "--tile-references", 9)
    for job in (("distance", *genes[2]), ("crossval", *genes[2], "--repeats", 3, "--rule", "average")):
        assert ncdseq(*job, *tiles, ranks=3, cwd=tmp_path).stdout == ncdseq(*job, cwd=tmp_path).stdout != ""
