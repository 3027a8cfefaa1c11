"""Threads under ThreadSanitizer, which ends a run with status 66 if it sees a race. run.sh names this file."""

import os
import subprocess

import pytest
from harness import Community, answers, environment, ncdseq
from test_chunks import FORMS


def sanitized(*args):
    # Without address randomisation, of which newer kernels have more than the sanitizer can map.
    launcher = ["setarch", "-R"] if subprocess.run(["setarch", "-R", "true"]).returncode == 0 else []
    program = [*launcher, os.environ["NCDSEQ_RACES"], *map(str, args), "--threads", "4"]
    done = subprocess.run(program, capture_output=True, text=True, env=environment(), timeout=300)
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return Community(tmp_path_factory.mktemp("races"), genome_length=1500, read_count=5000)


def check_classify(folder, *options):
    sanitized("classify", *options, "--checkpoint-seconds", 0.05, "-o", folder / "sanitized.h5")
    ncdseq("classify", *options, "-o", folder / "plain.h5")
    assert answers(folder / "sanitized.h5") == answers(folder / "plain.h5")


@pytest.mark.parametrize("form", ["FASTQ", "gzip", "BGZF"])
def test_building_and_reading(tmp_path, sample, form):
    (tmp_path / "reads").write_bytes(FORMS[form](sample.reads))
    check_classify(tmp_path, "-r", sample.folder, "--per-class", 4, "--labels", sample.labels, "-q", tmp_path / "reads")


def test_mates_under_dna(tmp_path, sample):
    sanitized("build", *sample.references, "--compressor", "dna", "--shard-bases", 10_000, "-o", tmp_path / "db.h5")
    for mate in ("1", "2"):
        (tmp_path / mate).write_bytes(FORMS["gzip"](sample.reads[:1500]))
    check_classify(tmp_path, "--db", tmp_path / "db.h5", "--paired", "-q", tmp_path / "1", tmp_path / "2")


def test_few_queries_whose_references_are_split(tmp_path, community, database):
    check_classify(tmp_path, "--db", database, "-q", community.queries, "--rule", "average")
