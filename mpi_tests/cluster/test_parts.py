"""A dna database of several parts, which ranks share out, check as they go, and sum over without telling each other."""

import random
import re
import shutil
import subprocess

import h5py
import pytest
from harness import (
    answers,
    best_guesses,
    command,
    environment,
    export,
    mutate,
    ncdseq,
    random_dna,
    refused,
    write_fasta,
    write_table,
)


class Genes:
    """A part holds at most 16,384 references."""

    def __init__(self, folder, count=17_000, families=40):
        rng = random.Random(1)
        self.genes = {f"g{i:05}": random_dna(rng, 150) for i in range(count)}
        labels = [("id", "gene"), *((name, f"f{i % families}") for i, name in enumerate(self.genes))]
        self.references = ("-r", write_fasta(folder / "genes.fa", self.genes.items()), "--compressor", "dna")
        self.references += ("--labels", write_table(folder / "labels.tsv", labels))
        self.sources = [*rng.sample(list(self.genes), 36), *list(self.genes)[-4:]]
        self.families = [dict(labels)[name] for name in self.sources]
        self.queries = write_fasta(folder / "q.fa", ((n, mutate(rng, self.genes[n], 0.02)) for n in self.sources))


@pytest.fixture(scope="module")
def genes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parts")
    made = Genes(folder)
    made.database = folder / "db.h5"
    ncdseq("build", *made.references, "-o", made.database, ranks=2)
    made.job = ("classify", "--db", made.database, "-q", made.queries)
    assert "calibrating" not in ncdseq(*made.job, "-o", folder / "r.h5").stderr
    made.result = folder / "r.h5"
    return made


def test_each_query_finds_its_source_in_either_part(genes):
    with h5py.File(genes.database) as database:
        assert len(database["packed/model_parts"]) == 2
    assert [hit["reference"] for hit in export(genes.result, "hits") if hit["place"] == "1"] == genes.sources
    assert [call["gene"] for call in best_guesses(genes.result)] == genes.families


def test_parts_on_several_ranks_and_across_stops_give_the_same(tmp_path, genes):
    ncdseq(*genes.job, "--tile-references", 5000, "-t", 1, "-o", tmp_path / "ranks.h5", ranks=3)
    stopped = (*genes.job, "--tile-references", 3000, "-t", 1, "-o", tmp_path / "stopped.h5")
    ncdseq(*stopped, "--max-time", 0, status=75)
    ncdseq(*stopped, "--max-time", 0, status=75, ranks=2)
    assert "resuming" in ncdseq(*stopped, ranks=2).stderr
    assert answers(tmp_path / "ranks.h5") == answers(tmp_path / "stopped.h5") == answers(genes.result)


@pytest.mark.parametrize("ranks", [None, 2])
def test_damage_in_the_last_part_is_found_when_it_is_used(tmp_path, genes, ranks):
    with h5py.File(shutil.copy(genes.database, tmp_path), "r+") as database:
        database["packed/model"][-1000] ^= 1
    job = ("classify", "--db", tmp_path / "db.h5", "-q", genes.queries, "-o", tmp_path / "r.h5")
    ncdseq(*job, "--dry-run")
    assert "db.h5: the file is truncated or damaged" in refused(*job, ranks=ranks)
    assert not (tmp_path / "r.h5").exists()


def bytes_sent(folder, *job):
    """Between ranks, as Open MPI's own monitoring counts them."""
    monitoring = {"pml": "ob1,monitoring", "pml_monitoring_enable": "1", "pml_monitoring_enable_output": "3"}
    monitoring["pml_monitoring_filename"] = str(folder / "sent")
    variables = environment(**{f"OMPI_MCA_{name}": value for name, value in monitoring.items()})
    subprocess.run(command(*job, "--quiet", "-t", 1, "--force", ranks=2), env=variables, check=True)
    lines = "".join(path.read_text() for path in folder.glob("sent.*.prof"))
    return sum(map(int, re.findall(r"^E\t\d+\t\d+\t(\d+) bytes", lines, re.MULTILINE)))


def test_what_ranks_send_for_a_read_does_not_grow_with_the_labels(tmp_path):
    if "monitoring" not in subprocess.getoutput("ompi_info --param pml all"):
        pytest.skip("this MPI does not count its messages")
    rng = random.Random(2)
    reads = write_fasta(tmp_path / "reads.fa", ((i, random_dna(rng, 100)) for i in range(20_000)))
    sent = []
    for families in (2, 400):
        ncdseq("build", *Genes(tmp_path, 400, families).references, "--force", "-o", tmp_path / "db.h5")
        sent.append(bytes_sent(tmp_path, "classify", "--db", tmp_path / "db.h5", "-q", reads, "-o", tmp_path / "r.h5"))
    # A sum for each of 400 labels would be 6,400 bytes.
    assert all(5 < total / 20_000 < 300 for total in sent), sent
