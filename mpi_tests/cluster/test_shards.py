"""A dna database of several shards: shared out, spread over nodes, streamed, thinned, and checked as it is used."""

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
    is_open_mpi,
    mutate,
    ncdseq,
    random_dna,
    refused,
    write_fasta,
    write_table,
)
from hosts import resident_bytes_on_hosts


class Genes:
    """By default, so many that a result does not list them."""

    def __init__(self, folder, count=11_000, families=40):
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
    folder = tmp_path_factory.mktemp("shards")
    made = Genes(folder)
    made.database = folder / "db.h5"
    ncdseq("build", *made.references, "--shard-bases", 600_000, "-o", made.database, ranks=2)
    made.job = ("classify", "--db", made.database, "-q", made.queries)
    assert "calibrating" not in ncdseq(*made.job, "-o", folder / "r.h5").stderr
    made.result = folder / "r.h5"
    return made


def test_each_query_finds_its_source_in_any_shard(genes):
    assert [hit["reference"] for hit in export(genes.result, "hits") if hit["place"] == "1"] == genes.sources
    assert [call["gene"] for call in best_guesses(genes.result)] == genes.families


def test_shards_on_several_ranks_and_across_stops_give_the_same(tmp_path, genes):
    ncdseq(*genes.job, "--tile-references", 2, "-t", 1, "-o", tmp_path / "ranks.h5", ranks=3)
    stopped = (*genes.job, "--tile-references", 1, "-t", 1, "-o", tmp_path / "stopped.h5")
    ncdseq(*stopped, "--max-time", 0, status=75)
    ncdseq(*stopped, "--max-time", 0, status=75, ranks=2)
    assert "resuming" in ncdseq(*stopped, ranks=2).stderr
    assert answers(tmp_path / "ranks.h5") == answers(tmp_path / "stopped.h5") == answers(genes.result)


def test_a_result_names_only_its_hits_and_merges(tmp_path, genes):
    with h5py.File(genes.result) as result:
        assert len(result["records/id"]) == 0
        assert set(result["references/number"]) == set(result["hits/reference"][:].flat) - {-1}
    assert re.search(r"references +11,?000", ncdseq("info", genes.result).stdout)
    assert "give the database" in refused("export", genes.result, "--format", "manifest")
    for shard in (1, 2):
        ncdseq(*genes.job, "--shard", f"{shard}/2", "-o", tmp_path / f"{shard}.h5")
    ncdseq("merge", tmp_path / "1.h5", tmp_path / "2.h5", "-o", tmp_path / "merged.h5")
    assert answers(tmp_path / "merged.h5") == answers(genes.result)
    ncdseq("report", genes.result, "-o", tmp_path / "report.html")
    assert "11,000" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("ranks", [None, 2])
def test_damage_in_the_last_part_is_found_when_it_is_used(tmp_path, genes, ranks):
    with h5py.File(shutil.copy(genes.database, tmp_path), "r+") as database:
        database["packed/model"][-1000] ^= 1
    # Only a query without a near copy needs the seeds of protein.
    queries = write_fasta(tmp_path / "q.fa", [("novel", random_dna(random.Random(3), 3000))])
    job = ("classify", "--db", tmp_path / "db.h5", "-q", queries, "-o", tmp_path / "r.h5")
    ncdseq(*job, "--dry-run")
    assert "db.h5: the file is truncated or damaged" in refused(*job, ranks=ranks)
    assert not (tmp_path / "r.h5").exists()


class Genomes:
    """Large enough that the database, and not the program, is most of a rank's memory."""

    def __init__(self, folder):
        rng = random.Random(4)
        letters = bytes(b"ACGGCCGT"[byte % 8] for byte in range(256))
        self.reads = []
        (folder / "genomes").mkdir()
        for number in range(36):
            bases = rng.randbytes(4_000_000).translate(letters).decode()
            write_fasta(folder / f"genomes/g{number}.fa", [(f"g{number}", bases)])
            starts = (rng.randrange(3_000_000) for _ in range(60))
            self.reads += [(f"g{number}", mutate(rng, bases[start:][:150], rng.choice([0, 0.15]))) for start in starts]
        self.references = ("-r", folder / "genomes", "--compressor", "dna")
        self.database, self.result = folder / "db.h5", folder / "r.h5"
        ncdseq("build", *self.references, "--shard-bases", "48M", "-o", self.database, ranks=2)
        self.size = self.database.stat().st_size
        self.job = ("classify", "--db", self.database, "-q", write_fasta(folder / "q.fa", self.reads), "-t", 1)
        ncdseq(*self.job, "-o", self.result)


@pytest.fixture(scope="module")
def genomes(tmp_path_factory):
    return Genomes(tmp_path_factory.mktemp("genomes"))


@pytest.mark.usefixtures("hosts")
def test_three_hosts_hold_a_shard_each_in_memory(tmp_path, genomes):
    job = (*genomes.job, "--memory", f"{0.7 * genomes.size:.0f}B", "-o", tmp_path / "r.h5")
    log, held = resident_bytes_on_hosts(tmp_path, *job)
    assert "3 shards are spread over the nodes" in log
    assert "read from disk" not in log
    assert max(held) < 0.6 * genomes.size
    assert answers(tmp_path / "r.h5") == answers(genomes.result)


def test_a_database_streams_within_a_small_memory_and_resumes(tmp_path, genomes):
    job = (*genomes.job, "--memory", "200M", "-o", tmp_path / "r.h5")
    assert genomes.size > 400 << 20
    ncdseq(*job, "--max-time", 0, status=75)
    done = subprocess.run(["time", "-f", "%M", *command(*job)], capture_output=True, text=True, check=True)
    assert "read from disk" in done.stderr
    assert 1024 * int(done.stderr.split()[-1]) < 200 << 20
    assert answers(tmp_path / "r.h5") == answers(genomes.result)
    ncdseq(*genomes.job, "--memory", "400M", "--tile-queries", 700, "-o", tmp_path / "ranks.h5", ranks=2)
    assert answers(tmp_path / "ranks.h5") == answers(genomes.result)


def test_max_size_thins_the_index(tmp_path, genes):
    job = ("build", *genes.references, "-o", tmp_path / "db.h5")
    budget = int(0.7 * genes.database.stat().st_size)
    ncdseq(*job, "--max-size", f"{budget}B")
    assert 0.9 * budget < (tmp_path / "db.h5").stat().st_size <= budget
    ncdseq("classify", "--db", tmp_path / "db.h5", "-q", genes.queries, "-o", tmp_path / "r.h5")
    assert sum(call["gene"] == family for call, family in zip(best_guesses(tmp_path / "r.h5"), genes.families)) > 36
    assert "--max-size leaves no room for an index" in refused(*job, "--force", "--max-size", "600K")


def test_a_build_states_its_needs_and_resumes_in_either_pass(tmp_path, genes):
    job = ("build", *genes.references, "--shard-bases", 600_000, "-t", 1, "-o", tmp_path / "db.h5")
    assert re.search(r"core-hours.*memory: .* a rank; disk: ", ncdseq(*job, "--dry-run").stderr)
    log = ""
    while (done := ncdseq(*job, "--max-time", 0, status=None)).returncode == 75:
        log += done.stderr
    assert "compressing references: resuming" in log
    assert "indexing: resuming" in log
    with h5py.File(tmp_path / "db.h5") as resumed, h5py.File(genes.database) as whole:
        assert resumed["packed/model"][:].tobytes() == whole["packed/model"][:].tobytes()


def bytes_sent(folder, *job):
    """Between ranks, as Open MPI's own monitoring counts them."""
    if not is_open_mpi():
        pytest.skip("only Open MPI counts the bytes")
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
