"""Each query file counts once, and meets its own mate."""

import os

import pytest
from harness import best_guesses, ncdseq, refused, write_fasta, write_table


@pytest.fixture
def save(community, tmp_path):
    def one_read(name, read_id, length=100):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        return write_fasta(tmp_path / name, [(read_id, community.genomes["genome00"][:length])])

    return one_read


@pytest.fixture
def job(database, tmp_path):
    return "classify", "--db", database, "--force", "-o", tmp_path / "out"


@pytest.fixture
def queries(job):
    def classified(*options):
        ncdseq(*job, "-q", *options)
        return [(row["id"], int(row["length"])) for row in best_guesses(job[-1])]

    return classified


def test_one_file_twice_is_refused(save, job, tmp_path):
    path = save("run/q.fa", "a")
    (tmp_path / "soft.fa").symlink_to(path)
    os.link(path, tmp_path / "hard.fa")
    for other in ("run/q.fa", "./run/q.fa", "soft.fa", "hard.fa", "run"):
        message = refused(*job, "-q", "run/q.fa", other, cwd=tmp_path)
        assert f"run/q.fa and {other}" in message and "the same file" in message
    sheet = write_table(tmp_path / "sheet.tsv", [("sample", "r1"), ("s", "run/q.fa"), ("s", "soft.fa")])
    assert "line 3: sample s has one file twice" in refused(*job, "--samples", sheet)


def test_a_sequencers_folder_is_paired_by_role(save, job, queries, tmp_path):
    lengths = {"I1": 12, "I2": 12, "R1": 100, "R2": 60}
    files = [save(f"run/s_{role}_00{part}.fa", f"p{part}", lengths[role]) for role in lengths for part in (1, 2)]
    assert queries(tmp_path / "run", "--paired") == queries(*files, "--paired") == [("p1", 160), ("p2", 160)]
    assert "passed over 4 files of index reads" in ncdseq(*job, "-q", *files, "--unpaired").stderr
    assert "s_R1_001.fa and" in refused(*job, "-q", *files)
    assert queries(files[0]) == [("p1", 12)]


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        ("a_1 b_1 a_2 b_2", "abab"),
        ("R1/a_R1 R1/b_R1 R2/a_R2 R2/b_R2", "abab"),
        ("x/R1 y/R1 y/R2 x/R2", "abba"),
        ("mouse_R1_1 mouse_R1_2 mouse_R2_1 mouse_R2_2", "aabb"),
        ("fwd_1 rev_1 fwd_2 rev_2", "aabb"),
    ],
)
def test_each_file_meets_its_own_mate(names, ids, save, queries):
    files = [save(f"{name}.fa", read_id) for name, read_id in zip(names.split(), ids)]
    assert queries(*files, "--paired") == [("a", 200), ("b", 200)]


def test_a_sheets_unknown_columns(save, job, tmp_path):
    mates = save("a.fa", "p"), save("b.fa", "p")
    sheet = write_table(tmp_path / "sheet.tsv", [("sample", "r1", "read2"), ("s", *mates)])
    message = refused(*job, "--samples", sheet)
    assert "line 2: the unknown column 'read2'" in message and "Name it r2" in message
    write_table(sheet, [("sample", "r1", "site"), ("s", mates[0], "gut")])
    assert "and not 'site'" in ncdseq(*job, "--samples", sheet).stderr
