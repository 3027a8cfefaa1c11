"""The plan, configs, outputs, and bad input with and without a launcher."""

import gzip
import os
import pty
import subprocess

import pytest
from harness import answers, command, export, ncdseq, refused, write_table


@pytest.fixture
def job(tmp_path, community, database):
    return ("classify", "--db", database, "-q", community.queries, "-o", tmp_path / "r.h5")


def test_a_dry_run_shows_the_plan_and_leaves_nothing(tmp_path, community, database):
    pairs = 60 * len(export(database, "manifest"))
    options = (*community.references, "--sampling", "fragments", "-q", community.queries)
    plan = ncdseq("classify", *options, "-o", tmp_path / "r.h5", "--dry-run").stderr
    assert all(part in plan for part in (f"{pairs:,} pairs", "core-hours", "memory", "disk"))
    assert not list(tmp_path.iterdir())


def test_a_subsample_is_seeded_and_keeps_the_order(tmp_path, job):
    def run(*options):
        ncdseq(*job, "--force", *options)
        return answers(tmp_path / "r.h5")[0]

    everything, some = run(), run("--subsample", 20)
    assert len(some) == 20 and some == [call for call in everything if call in some] != everything[:20]
    assert run("--subsample", 20) == some != run("--subsample", 20, "--seed", 2)
    assert run("--subsample", 1000) == everything


def test_flags_win_over_a_config(tmp_path, community, database):
    config = tmp_path / "run.toml"
    config.write_text(f'db = "{database}"\nk = 9\n[classify]\nquery = ["{community.queries}"]\nk = 3\n')
    for flags, k in (((), 3), (("-k", 2), 2)):
        ncdseq("classify", "--config", config, *flags, "-o", tmp_path / f"{k}.h5")
        assert len(export(tmp_path / f"{k}.h5", "hits")) == 60 * k


def test_another_runs_output_is_kept_unless_forced(tmp_path, job):
    ncdseq(*job)
    before = (tmp_path / "r.h5").read_bytes()
    assert "already finished" in ncdseq(*job, "--threads", 1).stderr
    assert "-k was 5 and is now 2" in refused(*job, "-k", 2)
    assert (tmp_path / "r.h5").read_bytes() == before
    ncdseq(*job, "-k", 2, "--force")
    assert len(export(tmp_path / "r.h5", "hits")) == 120
    assert [path.name for path in tmp_path.iterdir()] == ["r.h5"]


def test_a_run_with_nothing_to_do_touches_its_output(tmp_path, community, job):
    build = ("build", *community.references, "--compressor", "gzip", "-o", tmp_path / "db.h5")
    for run, output in ((job, tmp_path / "r.h5"), (build, tmp_path / "db.h5")):
        ncdseq(*run)
        made = output.stat().st_mtime_ns
        os.utime(output, (1, 1))
        assert "already finished" in ncdseq(*run).stderr and output.stat().st_mtime_ns >= made
    # Other runs may be reading a database that is up to date.
    made = output.stat().st_mtime_ns
    ncdseq(*build)
    assert output.stat().st_mtime_ns == made


def test_an_input_is_never_overwritten(community, database):
    assert "also the database" in refused(
        "classify", "--db", database, "-q", community.queries, "-o", database, "--force"
    )


def test_piped_queries_give_the_same_and_say_that_they_cannot_resume(tmp_path, community, database, job):
    ncdseq(*job)
    piped = ncdseq(
        "classify", "--db", database, "-q", "-", "-o", tmp_path / "p.h5", input=community.queries.read_text()
    )
    assert "cannot resume" in piped.stderr.splitlines()[0]
    assert answers(tmp_path / "p.h5") == answers(tmp_path / "r.h5")


def test_info_tells_how_a_result_was_made(tmp_path, community, job):
    ncdseq(*job, "--rule", "vote")
    lines = [line.split() for line in ncdseq("info", tmp_path / "r.h5").stdout.splitlines()]
    assert all(line in lines for line in (["queries", "60"], ["rule", "vote"], ["sampling", "fragments"]))
    assert any(line[0] == "query" and line[-1] == str(community.queries) for line in lines)


def test_a_terminal_gets_a_bar(job):
    ours, theirs = pty.openpty()
    with subprocess.Popen(command(*job, "--tile-queries", 4, "--tile-references", 2), stderr=theirs):
        os.close(theirs)
        shown = b""
        with pytest.raises(OSError):  # Reading fails once the program has closed its end.
            while True:
                shown += os.read(ours, 4096)
    assert b"\r\033[K[" in shown and b"pairs/s" in shown and b" left" in shown


@pytest.mark.parametrize("ranks", [None, 3])
@pytest.mark.parametrize(
    "options, words",
    [
        (("-q", "missing.fa"), ["missing.fa", "No such file"]),
        (("-q", "cut.fa.gz"), ["cut.fa.gz", "record", "truncated"]),
        (("-r", "cut.fa.gz"), ["cut.fa.gz", "record", "truncated"]),
        (("--labels", "few.tsv"), ["11 of 12", "genome01", "no label"]),
        (("--sampling", "balanced", "--rank", "phylun"), ["phylun", "phylum"]),
        (("--rule", "average", "--group-by", "tribe"), ["tribe", "unknown"]),
        (("-o", "no/such/folder/r.h5"), ["no/such/folder", "cannot write"]),
        (("-k", "0"), ["-k 0"]),
        (("--memory", "2M"), ["--memory"]),
    ],
)
def test_bad_input_ends_every_rank_with_one_message(tmp_path, community, ranks, options, words):
    (tmp_path / "cut.fa.gz").write_bytes(gzip.compress(community.queries.read_bytes())[:-200])
    write_table(tmp_path / "few.tsv", [("id", "genus"), ("genome00", "Genus0")])
    good = (*community.references, "-q", community.queries, "-o", "r.h5")
    message = refused("classify", *good, *options, ranks=ranks, cwd=tmp_path)
    assert all(word in message for word in words), message
    assert {path.name for path in tmp_path.iterdir()} <= {"cut.fa.gz", "few.tsv", "r.h5.partial"}
    ncdseq("classify", *good, cwd=tmp_path)  # What is left is not in the way.
    assert {path.name for path in tmp_path.iterdir()} == {"cut.fa.gz", "few.tsv", "r.h5"}
