"""Files of every format version still open, and wrong or damaged ones get one plain message."""

import gzip
import random
import shutil
import subprocess

import h5py
import pytest
from harness import ROOT, answers, best_guesses, command, environment, export, ncdseq, rows_of

DATA = ROOT / "mpi_tests" / "data"
VERSIONS = sorted(int(path.name.split("-")[1]) for path in DATA.glob("format-*-database.h5"))


@pytest.fixture(scope="module")
def result(community, database, tmp_path_factory):
    path = tmp_path_factory.mktemp("own") / "result.h5"
    ncdseq("classify", "--db", database, "-q", community.queries, "-o", path)
    return path


def only_message(*args):
    """All of standard error must be the one line: HDF5 would add its stack."""
    (line,) = ncdseq(*args, status=2).stderr.splitlines()
    return line


@pytest.fixture
def messages(community, tmp_path):
    def of_each_command(path):
        return [
            only_message("info", path),
            only_message("export", path),
            only_message("merge", path, "-o", tmp_path / "out.h5"),
            only_message("classify", "--db", path, "-q", community.queries, "-o", tmp_path / "out.h5"),
        ]

    return of_each_command


def test_the_current_version_has_kept_files(result):
    with h5py.File(result) as file:
        assert VERSIONS == list(range(1, file.attrs["format_version"] + 1))


@pytest.mark.parametrize("version", VERSIONS)
def test_kept_files_open_and_answer_as_they_did(version, tmp_path):
    database, result = (DATA / f"format-{version}-{kind}.h5" for kind in ("database", "result"))
    hits = rows_of((DATA / f"format-{version}-hits.tsv").read_text())
    assert export(result, "hits") == hits
    assert export(result, "manifest") == export(database, "manifest")
    assert len(best_guesses(result)) == 4
    assert "balanced" in ncdseq("info", database, result).stdout
    queries = ("-q", ROOT / "examples" / "queries.fa", "--subsample", 4, "-k", 2)
    ncdseq("classify", "--db", database, *queries, "-o", tmp_path / "again.h5")
    assert export(tmp_path / "again.h5", "hits") == hits


@pytest.mark.parametrize("version", VERSIONS)
def test_a_released_dna_database_finds_the_same_neighbours(version, tmp_path):
    database, result = tmp_path / "db.h5", tmp_path / "again.h5"
    database.write_bytes(gzip.decompress((DATA / f"format-{version}-dna.h5.gz").read_bytes()))
    job = ("classify", "--db", database, "-q", ROOT / "examples" / "references.fa.gz", "--subsample", 40, "-o", result)
    log = ncdseq(*job).stderr
    nearest, released = (
        {hit["query"]: float(hit["distance"]) for hit in export(path, "hits") if hit["place"] == "1"}
        for path in (result, DATA / f"format-{version}-dna-result.h5")
    )
    assert nearest == pytest.approx(released, abs=0.15 if version == 1 else 1e-6)
    fresh = tmp_path / "fresh.h5"
    references = (
        "-r",
        ROOT / "examples" / "queries.fa",
        "--labels",
        ROOT / "examples" / "truth.tsv",
        "--compressor",
        "dna",
    )
    ncdseq("classify", *references, "-q", ROOT / "examples" / "references.fa.gz", "--subsample", 40, "-o", fresh)
    assert answers(result) == answers(fresh)
    assert ("build --upgrade" in log) == (version == 1)
    ncdseq("build", "--upgrade", "-o", database)
    assert "--upgrade" not in ncdseq(*job, "--force").stderr
    assert answers(result) == answers(fresh)


@pytest.mark.parametrize("content", [b"", b">a\nACGT\n"])
def test_a_file_that_is_not_hdf5(content, messages, tmp_path):
    (tmp_path / "wrong.h5").write_bytes(content)
    assert all("wrong.h5: this is not an ncdseq file" in line for line in messages(tmp_path / "wrong.h5"))


def test_the_hdf5_file_of_another_program(messages, tmp_path):
    with h5py.File(tmp_path / "other.h5", "w") as file:
        file.attrs["format"] = "something else"
        file["values"] = [1, 2, 3]
    assert all("other.h5: this HDF5 file was not written by ncdseq" in line for line in messages(tmp_path / "other.h5"))


def test_a_newer_file(database, messages, tmp_path):
    with h5py.File(shutil.copy(database, tmp_path / "newer.h5"), "r+") as file:
        file.attrs["format_version"] = 99
    assert all("newer.h5: a newer ncdseq" in line and "99" in line for line in messages(tmp_path / "newer.h5"))


@pytest.mark.parametrize("kept", [0.001, 0.5, 0.999])
def test_a_truncated_file(kept, result, messages, tmp_path):
    data = result.read_bytes()
    (tmp_path / "cut.h5").write_bytes(data[: int(kept * len(data))])
    assert all("cut.h5: the file is truncated or damaged" in line for line in messages(tmp_path / "cut.h5"))


def test_a_database_and_a_result_are_not_confused(community, database, result, tmp_path):
    assert "this is a database, and a result is needed" in only_message("export", database)
    arguments = ("classify", "--db", result, "-q", community.queries, "-o", tmp_path / "out.h5")
    assert "this is a result, and a database is needed" in only_message(*arguments)


@pytest.mark.parametrize("kind", ["database", "result"])
def test_a_flipped_bit_is_refused_or_harmless(kind, database, result, tmp_path):
    source, table = (database, "manifest") if kind == "database" else (result, "hits")
    expected = ncdseq("export", source, "--format", table).stdout
    rng = random.Random(1)
    unchecked = environment(ASAN_OPTIONS="detect_leaks=0")  # HDF5 leaks an object header that fails its checksum.
    refusals = 0
    for _ in range(25):
        data = bytearray(source.read_bytes())
        data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
        (tmp_path / "flipped.h5").write_bytes(data)
        arguments = command("export", tmp_path / "flipped.h5", "--format", table)
        done = subprocess.run(arguments, capture_output=True, text=True, timeout=60, env=unchecked)
        assert (done.returncode, done.stdout) == (0, expected) or (done.returncode, done.stderr.count("\n")) == (2, 1)
        refusals += done.returncode == 2
    assert refusals > 0
