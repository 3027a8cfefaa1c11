"""Shards, sweeps and sample sheets."""

import pytest
from harness import ROOT, answers, export, ncdseq, refused, rows_of, write_fasta, write_table


@pytest.fixture
def shards(tmp_path, community):
    def run(count, *options, name="shard"):
        job = ("classify", *community.references, "-q", community.queries, *options)
        for index in range(1, count + 1):
            ncdseq(*job, "--shard", f"{index}/{count}", "-o", tmp_path / f"{name}{index}.h5")
        return job, [tmp_path / f"{name}{index}.h5" for index in range(1, count + 1)]

    return run


@pytest.mark.parametrize("count, options", [(3, ("--rule", "average")), (7, ("--subsample", 4))])
def test_merged_shards_equal_the_unsharded_run(tmp_path, shards, count, options):
    job, paths = shards(count, *options)
    ncdseq("merge", *reversed(paths), "-o", tmp_path / "merged.h5")
    ncdseq(*job, "-o", tmp_path / "whole.h5", ranks=2)
    assert answers(tmp_path / "merged.h5") == answers(tmp_path / "whole.h5")
    assert "already finished" in ncdseq(*job, "-o", tmp_path / "merged.h5").stderr


def test_missing_repeated_and_foreign_shards_are_named(tmp_path, shards):
    job, (one, two, three) = shards(3)
    _, (foreign, _, _) = shards(3, "--strand", "forward", name="foreign")
    ncdseq(*job, "-o", tmp_path / "whole.h5")
    merged = ("-o", tmp_path / "merged.h5")
    assert "missing: 2/3" in refused("merge", one, three, *merged)
    assert "shard 2/3 is repeated" in refused("merge", one, two, two, three, *merged)
    assert "foreign1.h5 is a shard of another run" in refused("merge", foreign, two, three, *merged)
    assert "whole.h5 is not a shard" in refused("merge", one, tmp_path / "whole.h5", *merged)
    assert "I from 1" in refused(*job, "--shard", "0/3", *merged)
    assert not (tmp_path / "merged.h5").exists()


@pytest.fixture
def plan(tmp_path, community):
    def write(grid):
        path = tmp_path / "plan.toml"
        path.write_text(
            f'reference = "{community.folder}"\nlabels = "{community.labels}"\nquery = "{community.queries}"\n'
            f'output = "{tmp_path}/results"\n[grid]\n{grid}\n'
        )
        return path

    return write


@pytest.mark.parametrize("sizes", ["per-class = [10, 60, 25]", 'fraction = ["1/8", 0.5, "1/3"]'])
def test_each_point_equals_its_own_run(tmp_path, community, plan, sizes):
    path = plan(f'{sizes}\nrule = ["nearest", "vote", "average"]\nk = [3, 8]\ngroup-by = ["genome", "phylum"]')
    assert ncdseq("sweep", path, "--count").stdout == "1\n"
    assert ncdseq("sweep", path, "--count", "--task-per-point").stdout == "15\n"
    assert ncdseq("sweep", path, ranks=2).stderr.count("core-hours") == 1
    for point in rows_of(ncdseq("sweep", path, "--list").stdout):
        flags = [
            word
            for axis, value in point.items()
            if value and axis not in ("task", "result")
            for word in ("-k" if axis == "k" else f"--{axis}", value)
        ]
        ncdseq("classify", *community.references, "-q", community.queries, *flags, "--force", "-o", tmp_path / "own.h5")
        assert answers(point["result"]) == answers(tmp_path / "own.h5"), point
        assert export(point["result"], "manifest") == export(tmp_path / "own.h5", "manifest")


def test_array_indices_choose_tasks_and_collect_names_the_rest(plan):
    path = plan("seed = [1, 2, 3, 4, 5, 6]\nper-class = [10, 20]")

    def unfinished():
        rows = rows_of(ncdseq("sweep", path, "--collect").stdout)
        return {row["task"] for row in rows if row["status"] == "unfinished"}

    for variable, index in (("SLURM_ARRAY_TASK_ID", "2"), ("PBS_ARRAY_INDEX", "3"), ("SGE_TASK_ID", "5")):
        ncdseq("sweep", path, env={variable: index})
    ncdseq("sweep", path, env={"LSB_JOBINDEX": "6"})
    assert unfinished() == {"1", "4"}
    ncdseq("sweep", path, "--task", 4, env={"SLURM_ARRAY_TASK_ID": "1"})
    assert ncdseq("sweep", path, env={"SGE_TASK_ID": "undefined", "LSB_JOBINDEX": "0"}).stderr.count("core-hours") == 1
    assert unfinished() == set()
    assert "out of range" in refused("sweep", path, "--task", 7)
    assert "out of range" in refused("sweep", path, env={"SLURM_ARRAY_TASK_ID": "0"})


def test_a_sweep_over_k_needs_vote(plan):
    assert "pointless" in refused("sweep", plan("k = [1, 3, 5]"), "--count")


@pytest.mark.parametrize(
    "name, axis, points", [("paper-balanced", "per-class", 6), ("paper-proportional", "fraction", 4)]
)
def test_the_papers_plans_have_a_task_for_each_seed(name, axis, points):
    rows = rows_of(ncdseq("sweep", ROOT / "configs" / f"{name}.toml", "--list").stdout)
    assert len({row[axis] for row in rows}) == points
    assert len({(row["task"], row["seed"]) for row in rows}) == len({row["task"] for row in rows}) > 2


@pytest.mark.parametrize("prebuilt", [True, False])
def test_a_sample_sheet_gives_a_result_for_each_sample(tmp_path, community, database, prebuilt):
    reads = community.reads
    write_fasta(tmp_path / "lane1.fa", reads[:10])
    write_fasta(tmp_path / "lane2.fa", reads[10:30])
    write_fasta(tmp_path / "mates.fa", [(name, other[1]) for (name, _), other in zip(reads[:10], reads[30:])])
    rows = [("gut", "lane1.fa", ""), ("soil", "lane1.fa", "mates.fa"), ("gut", "lane2.fa", "")]
    sheet = write_table(tmp_path / "sheet.tsv", [("sample", "r1", "r2"), *rows])
    references = ("--db", database) if prebuilt else (*community.references, "--compressor", "gzip")
    job = ("classify", *references, "--samples", sheet, "-o", tmp_path / "out")
    ncdseq(*job, ranks=2)
    for sample, queries in (("gut", ("lane1.fa", "lane2.fa")), ("soil", ("lane1.fa", "mates.fa", "--paired"))):
        ncdseq("classify", "--db", database, "-q", *queries, "-o", f"{sample}.h5", cwd=tmp_path)
        assert answers(tmp_path / "out" / f"{sample}.h5") == answers(tmp_path / f"{sample}.h5")
    assert "core-hours" not in ncdseq(*job).stderr
    write_table(sheet, [("sample", "r1"), ("gut", "lane1.fa"), ("skin", "gone.fa")])
    assert "line 3: there is no file gone.fa" in refused(*job)
