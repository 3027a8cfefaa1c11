"""No output replaces data without --force, or an input at all."""

import bz2
import gzip
import lzma
import shutil

import pytest
from harness import ncdseq, refused
from result_kit import classify

FASTA = b">a\nACGT\n"
DATA = {
    "fasta": b"\xef\xbb\xbf; a comment\n\n" + FASTA,
    "fastq": b"@a\nACGT\n+\nFFFF\n",
    "genbank": b"LOCUS       A   4 bp\n",
    "gzip": gzip.compress(FASTA),
    "bzip2": bz2.compress(FASTA),
    "xz": lzma.compress(FASTA),
    "taxdump": b"1\t|\t1\t|\tno rank\t|\n",
    "damaged hdf5": b"\x89HDF\r\n\x1a\n",
}


@pytest.fixture(scope="module")
def result(community, database, tmp_path_factory):
    return classify(tmp_path_factory.mktemp("overwriting") / "r.h5", "--db", database, "-q", community.queries)


@pytest.fixture(params=["export", "biom", "cami", "report", "evaluate", "info", "simulate", "crossval", "distance"])
def job(request, community, result):
    references = (*community.references, "--sampling", "balanced", "--per-class", 8)
    return {
        "export": ("export", result),
        "biom": ("export", result, "--format", "biom"),
        "cami": ("export", result, "--format", "cami-binning"),
        "report": ("report", result),
        "evaluate": ("evaluate", result, "--truth", community.truth),
        "info": ("info", result),
        "simulate": ("simulate", *community.references, "-n", 5),
        "crossval": ("crossval", *references, "--folds", 2),
        "distance": ("distance", *references),
    }[request.param]


def test_a_database_is_replaced_only_by_force_and_an_own_output_freely(job, database, tmp_path):
    output = shutil.copy(database, tmp_path / "out")
    (message,) = ncdseq(*job, "-o", output, status=2).stderr.splitlines()
    assert "an ncdseq file" in message and "--force" in message and output.read_bytes() == database.read_bytes()
    ncdseq(*job, "-o", output, "--force")
    assert output.read_bytes() != database.read_bytes()
    ncdseq(*job, "-o", output)


@pytest.mark.parametrize("kind", DATA)
def test_data_is_told_by_its_content(kind, community, result, tmp_path):
    output = tmp_path / "out.tsv"
    output.write_bytes(DATA[kind])
    simulate = ("simulate", *community.references)
    for job in (("export", result, "-o"), (*simulate, "-o"), (*simulate, "--mates"), (*simulate, "--truth")):
        assert "--force" in refused(*job, output)
    assert output.read_bytes() == DATA[kind]


def test_only_simulate_replaces_simulated_reads(community, result, tmp_path):
    for _ in range(2):
        ncdseq("simulate", *community.references, "-n", 5, "-o", tmp_path / "1.fq", "--mates", tmp_path / "2.fq")
    assert "overwrite sequences" in refused("export", result, "-o", tmp_path / "1.fq")


def test_a_taxdump_folder_is_replaced_only_by_force(result, tmp_path):
    job = ("export", result, "--format", "taxdump", "-o", tmp_path)
    ncdseq(*job)
    assert "nodes.dmp: it would overwrite part of a taxdump" in refused(*job)
    ncdseq(*job, "--force")


def test_force_does_not_replace_an_input(community, result, tmp_path):
    genomes = shutil.copytree(community.folder, tmp_path / "genomes")
    assert "a file of --reference" in refused("simulate", "-r", genomes, "--force", "-o", genomes / "genome00.fna")
    assert "overwrite the input" in refused("info", result, "--force", "-o", result)
    assert "the query input" in refused("report", result, "--force", "-o", community.queries)
    ncdseq("export", result, "--format", "taxdump", "-o", tmp_path / "dump")
    job = ("evaluate", result, "--taxonomy", tmp_path / "dump", "--force")
    assert "a file of --taxonomy" in refused(*job, "-o", tmp_path / "dump" / "names.dmp")
