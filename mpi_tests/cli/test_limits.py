"""An input past a limit is refused within 1 GB of memory, however far past it is."""

import gzip
import os
import subprocess

import pytest
from harness import command, environment

MEBIBYTE = 1 << 20


def run_measured(*args):
    """The exit status, standard error and peak memory in bytes."""
    with subprocess.Popen(command(*args), stderr=subprocess.PIPE, text=True, env=environment()) as process:
        errors = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    return os.waitstatus_to_exitcode(status), errors, usage.ru_maxrss * 1024


def write_huge(path, start, repeated, mebibytes=2000):
    path.write_bytes(gzip.compress(start) + gzip.compress(repeated * (MEBIBYTE // len(repeated))) * mebibytes)
    return path


@pytest.mark.parametrize(
    ("option", "start", "repeated", "expected"),
    [
        ("-q", b">a\n", b"ACGT", "limit of 900,000,000 bases"),
        ("-r", b">a\n", b"ACGT", "limit of 900,000,000 bases"),
        ("-q", b">", b"x", "header is over the limit"),
        ("-q", b">" + b"x" * 5000 + b"\n", b"A", "id is over the limit"),
        ("-q", b"@a\nACGT\n+\n", b"I", "qualities do not match"),
        ("-q", b"", b"\0", "binary data"),
        ("--labels", b"id,genus\n", b",", "line 2 is over the limit"),
        ("--labels", b"id" + b",x" * 2000 + b"\n", b"a,b\n", "limit of 1000 columns"),
        ("--labels", b'id,genus\na,"', b"b\n", "quote is never closed"),
        ("--labels", b"id,genus\ngenome00," + b"x" * 5000 + b"\n", b"\n", "label is over the limit"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_huge_input(option, start, repeated, expected, community, tmp_path):
    inputs = {"-r": community.folder, "--labels": community.labels, "-q": community.queries}
    inputs[option] = write_huge(tmp_path / "huge.gz", start, repeated)
    arguments = (word for pair in inputs.items() for word in pair)
    status, errors, peak = run_measured("classify", *arguments, "-o", tmp_path / "out.h5")
    assert (status, expected in errors) == (2, True), errors
    assert peak < 1e9


def test_k_and_the_size_of_a_sweep(community, database, tmp_path):
    status, errors, _ = run_measured("classify", "--db", database, "-q", community.queries, "-k", 10**9, "--dry-run")
    assert (status, "limit of 100000" in errors) == (2, True), errors
    values = list(range(1, 1001))
    (tmp_path / "plan.toml").write_text(f"[grid]\nk = {values}\nseed = {values}\nper-class = {values}\n")
    status, errors, peak = run_measured("sweep", tmp_path / "plan.toml", "--count")
    assert (status, "limit of 100,000 points" in errors) == (2, True), errors
    assert peak < 1e9


def test_a_chromosome_on_one_line_is_within_the_limits(tmp_path):
    chromosome = write_huge(tmp_path / "chr1.fa.gz", b">chr1\n", b"ACGGTCAT", 239)
    sampling = ("--sampling", "proportional", "--fraction", "1/5000")
    status, errors, peak = run_measured("build", "-r", chromosome, *sampling, "-o", tmp_path / "db.h5")
    assert status == 0, errors
    assert peak < 1e9
