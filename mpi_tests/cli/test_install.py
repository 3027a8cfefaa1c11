"""The main job outside the checkout: installed, from the Debian package, and from a fresh clone."""

import os
import shutil
import subprocess
import tarfile

import pytest
from harness import NCDSEQ, ROOT, best_guesses, environment, export, ncdseq, rows_of

BUILD = NCDSEQ.parent
pytestmark = pytest.mark.skipif(not (BUILD / "cmake_install.cmake").exists(), reason="NCDSEQ lies in no build folder")


def run(*args, env=None, **options):
    env = environment(**(env or {}))
    done = subprocess.run(list(map(str, args)), capture_output=True, text=True, env=env, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def check_example_calls(table):
    truth = rows_of((ROOT / "examples" / "truth.tsv").read_text())
    assert [(row["id"], row["phylum"]) for row in rows_of(table)] == [(row["id"], row["phylum"]) for row in truth]


def check_installation(prefix, folder):
    program, examples = prefix / "bin" / "ncdseq", prefix / "share" / "ncdseq" / "examples"
    inputs = ("-r", examples / "references.fa.gz", "--labels", examples / "labels.tsv", "-q", examples / "queries.fa")
    run("mpirun", "--oversubscribe", "-np", 2, program, "classify", *inputs, "-o", "result.h5", cwd=folder)
    check_example_calls(run(program, "export", "result.h5", "--min-confidence", 0, cwd=folder))
    assert (prefix / "share/man/man1/ncdseq.1").read_text() == ncdseq("--man").stdout
    assert (prefix / "share/bash-completion/completions/ncdseq").read_text() == ncdseq("--completion").stdout


def test_cmake_install_and_find_package(tmp_path, community):
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    check_installation(prefix, tmp_path)
    run("cmake", "-S", ROOT / "mpi_tests" / "consumer", "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path / "build")
    version = ncdseq("--version").stdout.split()[1]
    assert run(tmp_path / "build" / "consumer", ROOT / "examples" / "queries.fa").split() == [version, "15"]
    assert len(list((prefix / "include").rglob("*.hpp"))) == 7
    for compressor, options in (("dna", ()), ("gzip", ("--no-calibration",))):
        database, result = tmp_path / f"{compressor}.h5", tmp_path / f"{compressor}-result.h5"
        ncdseq(
            "build", *community.references, "--compressor", compressor, "--sampling", "auto", *options, "-o", database
        )
        ncdseq("classify", "--db", database, "-q", community.queries, "-o", result)
        nearest = [hit["reference"] for hit in export(result, "hits") if hit["place"] == "1"]
        expected = [[c["id"], c["genus"], c["genus_confidence"], hit] for c, hit in zip(best_guesses(result), nearest)]
        for files in ((database, community.queries), (result,)):
            assert [
                line.split("\t") for line in run(tmp_path / "build" / "classifier", *files).splitlines()
            ] == expected


@pytest.mark.skipif(
    not (shutil.which("dpkg-shlibdeps") and shutil.which("file")) or "CONDA_PREFIX" in os.environ,
    reason="a .deb needs dpkg-dev, file and Debian's own libraries",
)
def test_debian_package(tmp_path):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("ncdseq_*.deb")
    assert "libopenmpi" in run("dpkg-deb", "--field", package, "Depends")
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    check_installation(tmp_path / "root" / "usr", tmp_path)


def test_source_tarball(tmp_path):
    run("cpack", "--config", BUILD / "CPackSourceConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("ncdseq-*.tar.gz")
    with tarfile.open(package) as archive:
        names = {member.name.split("/", 1)[1] for member in archive if member.isfile()}
    assert {str(path.relative_to(ROOT)) for path in ROOT.glob("src/**/*pp")} <= names
    assert {"CMakeLists.txt", "LICENSE", "jobs/quickstart.sh", "mpi_tests/data/format-1-result.h5"} <= names
    assert not [name for name in names if name.startswith(("build", ".git/", ".env/"))]


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_quick_start_in_a_fresh_clone(tmp_path):
    clone = tmp_path / "a clone"
    run("git", "clone", "--quiet", ROOT.as_uri(), clone)
    cache = {"CCACHE_BASEDIR": str(clone)}  # As in run.sh.
    first, second = (run(clone / "jobs" / "quickstart.sh", cwd=tmp_path, env=cache) for _ in range(2))
    check_example_calls(first)
    assert second == first
