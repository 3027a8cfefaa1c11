"""Exports in the programs that they are for."""

import random
import re

import pytest
from harness import NCDSEQ, ROOT, mutate, ncdseq, random_dna, rows_of, write_fasta, write_table
from result_kit import needs, run


@needs("phylip")
def test_phylip_makes_a_tree_of_any_ids(tmp_path):
    rng = random.Random(1)
    one, two = random_dna(rng, 500), random_dna(rng, 500)
    ids = ["NC_000913.3", "NC_000913.2", "short", "chr:1-5(+)", "NC_00091~1"]
    genes = write_fasta(
        tmp_path / "genes.fa", zip(ids, (mutate(rng, bases, 0.01) for bases in (one, one, two, two, two)))
    )
    ncdseq("distance", "-r", genes, "--format", "phylip", "-o", tmp_path / "infile")
    run("phylip", "neighbor", input="Y\n", cwd=tmp_path)
    id_of = {row["name"]: row["id"] for row in rows_of((tmp_path / "infile.names.tsv").read_text())}
    tree = re.sub(r":[-\d.]+|\s", "", (tmp_path / "outtree").read_text())
    assert sorted(id_of[name] for name in re.findall(r"[^(),;]+", tree)) == sorted(ids) and id_of["short"] == "short"
    # The rest of the tree is one clade, wherever it is rooted.
    leaves = [id_of[name] in ids[:2] for name in re.findall(r"[^(),;]+", tree)]
    assert "TrueTrue" in "".join(map(str, leaves * 2))
    relaxed = ncdseq("distance", "-r", genes, "--format", "phylip-relaxed").stdout
    assert [line.split()[0] for line in relaxed.splitlines()[1:]] == ids


@needs("kraken2", "kraken2-build")
@pytest.mark.parametrize("ids_recur", [False, True])
def test_the_documented_kraken2_database(ids_recur, community, tmp_path):
    (tmp_path / "genomes").mkdir()
    genomes = dict(list(community.genomes.items())[:4])
    for name, bases in genomes.items():
        write_fasta(tmp_path / "genomes" / f"{name}.fna", [("contig_1" if ids_recur else f"{name}_1", bases)])
    labels = write_table(tmp_path / "labels.tsv", [("id", "genus"), *((name, name.upper()) for name in genomes)])
    ncdseq("build", "-r", "genomes", "--labels", labels, "--compressor", "gzip", "-o", "db.h5", cwd=tmp_path)
    recipe, renaming = re.findall(
        r"```sh\n(.*?)```", (ROOT / "docs/formats.md").read_text().split("## A Kraken2")[1], re.S
    )
    commands = re.sub(r"cp genomes.*\n", lambda _: renaming, recipe) if ids_recur else recipe
    run("bash", "-ec", f'ncdseq() {{ "{NCDSEQ}" "$@"; }}\n{commands}', cwd=tmp_path)
    reads = write_fasta(tmp_path / "q.fa", [(name, bases[100:250]) for name, bases in genomes.items()])
    lines = run("kraken2", "--db", tmp_path / "kraken", "--use-names", reads).splitlines()
    assert [line.split("\t")[2].split()[0] for line in lines] == [name.upper() for name in genomes]
