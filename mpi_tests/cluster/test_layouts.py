"""The same answer on any ranks, threads and tiles."""

import os
import subprocess

import pytest
from harness import NCDSEQ, answers, environment, mpirun, ncdseq, refused, write_fasta

LAYOUTS = [
    (1, 1, ()),
    (2, 2, ("--tile-queries", 7, "--tile-references", 13)),
    (3, 1, ("--tile-queries", 1, "--tile-references", 200)),
    (5, 2, ("--tile-queries", 1000, "--tile-references", 3)),
]


@pytest.fixture(scope="module")
def queries(community, tmp_path_factory):
    contigs = [(name, bases[50:900]) for name, bases in community.genomes.items()]
    records = [*community.reads, *contigs, ("empty", ""), ("n", "N" * 300), ("repeat", "AC" * 63)]
    return write_fasta(tmp_path_factory.mktemp("queries") / "mixed.fa", records)


@pytest.mark.parametrize("options", [("--rule", "vote"), ("--rule", "average", "--strand", "forward")])
def test_any_layout_gives_the_same_answers(tmp_path, community, queries, options):
    job = ("classify", *community.references, "--sampling", "fragments", "-q", queries, *options, "--force")
    ncdseq(*job, "-o", tmp_path / "plain.h5")
    for ranks, threads, tiles in LAYOUTS:
        log = ncdseq(*job, "--threads", threads, *tiles, "-o", tmp_path / "r.h5", ranks=ranks).stderr
        assert f"{ranks} ranks and {ranks * threads} threads" in log
        assert answers(tmp_path / "r.h5") == answers(tmp_path / "plain.h5")


def test_32_oversubscribed_ranks(tmp_path, database, queries):
    job = ("classify", "--db", database, "-q", queries)
    ncdseq(*job, "-o", tmp_path / "plain.h5")
    ncdseq(*job, "--tile-queries", 16, "--tile-references", 40, "-o", tmp_path / "r.h5", ranks=32)
    assert answers(tmp_path / "r.h5") == answers(tmp_path / "plain.h5")


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one CPU cannot be left idle")
def test_binding_that_idles_cores_is_named(tmp_path, community, database):
    def log(*binding):
        job = [NCDSEQ, "classify", "--db", database, "-q", community.queries, "--dry-run"]
        done = subprocess.run(
            ["mpirun", "-np", "1", *binding, *job], env=environment(), capture_output=True, cwd=tmp_path
        )
        assert done.returncode == 0, done.stderr
        return done.stderr.decode()

    assert "--bind-to none" in log("--bind-to", "hwthread")
    assert "IDLE" not in log("--bind-to", "none")


@pytest.mark.parametrize(
    "variables", [{"PMI_SIZE": "4", "PMI_RANK": "2"}, {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "0"}]
)
def test_a_mismatched_launcher_is_refused(tmp_path, community, database, variables):
    job = ("classify", "--db", database, "-q", community.queries, "-o", tmp_path / "r.h5")
    assert "rank 0 of 1" in refused(*job, env=variables)
    assert not list(tmp_path.iterdir())
    ncdseq(*job, env={"SLURM_NTASKS": "4", "SLURM_PROCID": "0"})  # As in a batch script, without a launcher.


@pytest.mark.skipif(not NCDSEQ.with_name("messages").exists(), reason="it is built with -DNCDSEQ_TESTS=ON")
def test_large_messages_travel_in_parts():
    launch = [*mpirun(3), NCDSEQ.with_name("messages")]
    done = subprocess.run(launch, env=environment(), capture_output=True, text=True, timeout=120)
    assert done.stdout == "whole and in order\n" * 3, done.stderr
