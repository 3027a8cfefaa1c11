"""Runs the README's first example and docs/recipes.md as they are written."""

import gzip
import os
import random
import re
import shutil
import sys
from collections import Counter

import pytest
from harness import NCDSEQ, ROOT, environment, export, mutate, random_dna, rows_of, write_fasta, write_table
from result_kit import needs, run
from sample_kit import RANKS, fastq, reads_of

SAMPLE = {"Homo sapiens": 600, "Alpha one": 300, "Virus one": 15}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def run_in(folder, *command):
    return run(*command, cwd=folder, env=environment(PATH=f"{NCDSEQ.parent}:{os.environ['PATH']}"))


def table(path):
    return rows_of(path.read_text())


def write_references(folder, world):
    taxids, gtdb, summary = {(): 1}, [], [("#assembly_accession", "taxid", "ftp_path")]
    for name in ("gtdb_genomes", "refseq_genomes", "taxdump"):
        (folder / name).mkdir()
    for number, (name, lineage) in enumerate(world.lineages.items(), 1):
        accession, genome = f"GCF_{number:09}.1", world.folder / f"{name}.fna"
        for depth in range(len(lineage)):
            taxids.setdefault(lineage[: depth + 1], len(taxids) + 1)
        summary.append((accession, taxids[lineage], "na"))
        shutil.copy(genome, folder / f"refseq_genomes/{accession}_ASM_genomic.fna")
        shutil.copy(genome, folder / ("host.fa" if "Homo" in lineage else f"gtdb_genomes/{accession}_genomic.fna"))
        gtdb.append((f"RS_{accession}", ";".join(f"{prefix}__{taxon}" for prefix, taxon in zip("dpfgs", lineage))))
    write_table(folder / "bac120_taxonomy.tsv", gtdb)
    write_table(folder / "assembly_summary.txt", summary)
    ranks = ("no rank", *RANKS)
    nodes = [(taxid, "|", taxids[path[:-1]], "|", ranks[len(path)], "|") for path, taxid in taxids.items()]
    names = [(taxid, "|", ("root", *path)[-1], "|", "", "|", "scientific name", "|") for path, taxid in taxids.items()]
    write_table(folder / "taxdump/nodes.dmp", nodes)
    write_table(folder / "taxdump/names.dmp", names)


def write_samples(folder, world, rng):
    for mate, reads in enumerate(world.pairs(rng, SAMPLE), 1):
        (folder / f"gut_{mate}.fq.gz").write_bytes(gzip.compress(fastq(reads).encode()))
    for name in ("barcode01", "bins"):
        (folder / name).mkdir()
    beta = world.genomes["Beta one"]
    noisy = [re.sub("(.{25}).", r"\1", read) for read in reads_of(rng, beta, 60, 3000, 0.03)]
    (folder / "barcode01/0.fastq").write_text(fastq(enumerate(noisy)))
    write_fasta(folder / "bins/1.fa", [("c1", mutate(rng, beta, 0.01))])
    genes = [random_dna(rng, 1400) for _ in range(6)]
    text = "".join(
        f">A{i}.1.1400 Bacteria;Bacillota;Bacilli;Bacillales;Bacillaceae;Genus{i};uncultured bacterium\n{x}\n"
        for i, x in enumerate(genes)
    )
    (folder / "silva.fa.gz").write_bytes(gzip.compress(text.encode()))
    write_fasta(folder / "variants.fa", [("v1", genes[1][500:750]), ("v2", genes[4][500:750])])
    write_table(folder / "features.tsv", [("#OTU ID", "a", "b"), ("v1", 10, 0), ("v2", 3, 8)])


@pytest.fixture(scope="module")
def folder(world, tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipes")
    write_references(folder, world)
    write_samples(folder, world, random.Random(1))
    run_in(folder, "bash", "-ec", "".join(blocks("docs/recipes.md", "sh")))
    return folder


def test_the_commands(folder):
    found = table(folder / "gut.species.tsv")
    assert {row["species"]: int(row["reads"]) for row in found if row["status"] == "present"} == pytest.approx(
        SAMPLE, abs=3
    )
    assert gzip.decompress((folder / "microbes_2.fq.gz").read_bytes()).count(b"@pair") == pytest.approx(315, abs=3)
    assert (folder / "viral.fq").read_text().count("@pair") == 30
    assert [row["name"] for row in table(folder / "samples.tsv") if row["long"] == "60"] == ["Beta one"]
    assert [row["call"] for row in table(folder / "bins.tsv")] == ["Beta one"]
    assert table(folder / "taxonomy.tsv")[1]["Taxon"].endswith("; g__Genus4")
    genera = [(row["name"], row["a"], row["b"]) for row in table(folder / "genera.tsv")]
    assert genera[1:] == [("Genus1", "10", "0"), ("Genus4", "3", "8")]
    assert len({row["reference"] for row in export(folder / "refseq.h5", "manifest")}) == 7


def test_the_readme(folder, world, tmp_path):
    for name in ("gut_1.fq.gz", "gut_2.fq.gz"):
        shutil.copy(folder / name, tmp_path)
    shutil.copytree(world.folder, tmp_path / "genomes")
    shutil.copy(world.labels, tmp_path)
    (commands,) = (block for block in blocks("README.md", "sh") if "ncdseq profile" in block)
    rows = rows_of(run_in(tmp_path, "bash", "-ec", commands.replace("mpirun", "mpirun --oversubscribe")))
    assert [row["species"] for row in rows] == list(SAMPLE) and (tmp_path / "gut.html").exists()


@needs("snakemake")
def test_snakemake(folder):
    (folder / "Snakefile").write_text(*blocks("docs/recipes.md", "snakemake"))
    run_in(folder, "snakemake", "--cores", 2)
    assert table(folder / "species.tsv") == table(folder / "gut.species.tsv")


@pytest.mark.parametrize(
    ("language", "program"), [("python", sys.executable), pytest.param("r", "Rscript", marks=needs("Rscript"))]
)
def test_reading_a_result(folder, language, program):
    (folder / "script").write_text(*blocks("docs/recipes.md", language))
    genera = Counter(row["genus"] for row in export(folder / "gut.h5") if row["genus"])
    assert sorted(run_in(folder, program, "script").splitlines()) == sorted(f"{x} {n}" for x, n in genera.items())
