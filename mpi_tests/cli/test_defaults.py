"""What runs choose and say without options, and what they leave of the files that they touch."""

import random
import re
import stat

import h5py
import pytest
from harness import Community, answers, export, ncdseq, random_dna, refused, write_fasta, write_table


@pytest.fixture(scope="module")
def genomes(tmp_path_factory):
    return Community(tmp_path_factory.mktemp("genomes"), genome_length=30_000, read_count=100)


def compressor_of(path):
    with h5py.File(path) as file:
        return file["settings"].attrs["compressor"].decode()


def test_reads_against_genomes_are_classified_by_dna(tmp_path, genomes):
    build = ("build", *genomes.references, "-o", tmp_path / "db.h5")
    assert re.search("compressor: dna, as .*N50 30,", ncdseq(*build).stderr)
    assert "already finished" in ncdseq(*build).stderr
    assert "already finished" in ncdseq(*build, "--compressor", "dna").stderr
    assert "--compressor was dna and is now gzip" in refused(*build, "--compressor", "gzip")
    ncdseq("classify", "--db", tmp_path / "db.h5", "-q", genomes.queries, "-o", tmp_path / "r.h5")
    truth = [line.split("\t")[-1] for line in genomes.truth.read_text().splitlines()[1:]]
    assert [call["genus"] for call in export(tmp_path / "r.h5")] == truth
    at_once = ("classify", *genomes.references, "-q", genomes.queries, "-o", tmp_path / "at-once.h5")
    ncdseq(*at_once)
    assert "already finished" in ncdseq(*at_once).stderr
    assert answers(tmp_path / "at-once.h5") == answers(tmp_path / "r.h5")
    assert compressor_of(tmp_path / "at-once.h5") == "dna"


def test_a_gzip_result_of_genomes_is_not_taken_for_the_defaults(tmp_path, genomes):
    job = ("classify", *genomes.references, "-q", genomes.queries, "-o", tmp_path / "r.h5")
    ncdseq(*job, "--compressor", "gzip")
    assert "--compressor was gzip and is now dna" in refused(*job)


@pytest.mark.parametrize(
    "option",
    [("--sampling", "auto"), ("--per-class", 9), ("--fraction", "1/9"), ("--fragment-length", 99), ("--seed", 2)],
)
def test_a_sampling_option_or_its_manifest_means_gzip(tmp_path, genomes, option):
    assert "compressor: gzip, as" in ncdseq("build", *genomes.references, *option, "-o", tmp_path / "db.h5").stderr
    ncdseq("build", *genomes.references, "--manifest", tmp_path / "db.h5", "-o", tmp_path / "again.h5")
    assert compressor_of(tmp_path / "db.h5") == compressor_of(tmp_path / "again.h5") == "gzip"


def test_genes_are_compared_whole_by_gzip(tmp_path):
    rng = random.Random(1)
    genes = write_fasta(tmp_path / "genes.fa", ((i, random_dna(rng, 900)) for i in range(20)))
    job = ("classify", "-r", genes, "-q", genes)
    assert "compressor: gzip, as" in ncdseq(*job, "-o", tmp_path / "auto.h5").stderr
    ncdseq(*job, "--compressor", "gzip", "-o", tmp_path / "gzip.h5")
    assert answers(tmp_path / "auto.h5") == answers(tmp_path / "gzip.h5")
    assert "already finished" in ncdseq(*job, "-o", tmp_path / "gzip.h5").stderr


@pytest.mark.parametrize("differ", [False, True])
def test_a_run_says_how_often_its_calls_are_right(tmp_path, differ):
    """A thin sample tells kingdoms apart only if their bases differ in make-up."""
    rng = random.Random(2)
    genomes = {f"g{i}": random_dna(rng, 60_000, gc=(0.15, 0.85)[i % 2] if differ else 0.5) for i in range(16)}
    labels = [("id", "superkingdom", "genus"), *((name, f"K{i % 2}", name) for i, name in enumerate(genomes))]
    reads = [(i % 2, bases[j * 130 :][:126]) for i, bases in enumerate(genomes.values()) for j in range(40)]
    log = ncdseq(
        *("classify", "-r", write_fasta(tmp_path / "g.fa", genomes.items()), "--per-class", 400),
        *("--labels", write_table(tmp_path / "l.tsv", labels), "-q", write_fasta(tmp_path / "q.fa", reads)),
        *("--strand", "forward", "-o", tmp_path / "r.h5"),
    ).stderr
    calls = export(tmp_path / "r.h5", "calls", "--min-confidence", 0)
    right = sum(call["superkingdom"] == f"K{call['id']}" for call in calls) / len(calls)
    for text in (log, ncdseq("info", tmp_path / "r.h5").stdout, ncdseq("report", tmp_path / "r.h5").stdout):
        (stated,) = re.findall(r"right for (\d+)% at superkingdom \(chance: 5\d%\)", text)
        assert int(stated) / 100 == pytest.approx(right, abs=0.1)
        assert ("near chance" in text) == (not differ)


def test_appending_keeps_a_link_and_the_mode(tmp_path, community):
    files = sorted(community.folder.iterdir())
    target, link = tmp_path / "store" / "db.h5", tmp_path / "link.h5"
    target.parent.mkdir()
    ncdseq("build", "-r", *files[:6], "--labels", community.labels, "--sampling", "whole", "-o", target)
    target.chmod(0o640)
    link.symlink_to("store/db.h5")
    ncdseq("build", "--append", "-r", *files[6:], "--labels", community.labels, "-o", link)
    assert link.is_symlink() and stat.S_IMODE(target.stat().st_mode) == 0o640
    assert len(export(target, "manifest")) == 12
