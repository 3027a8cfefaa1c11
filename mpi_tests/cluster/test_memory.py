"""Memory follows the cap, and not the database."""

import gzip
import os
import random
import signal
import subprocess
import time

import h5py
import pytest
from harness import answers, command, environment, export, ncdseq, random_dna, refused, write_fasta, write_table
from long_run import Running

LETTERS = bytes(b"ACGT"[byte % 4] for byte in range(256))


def peak_megabytes(*args, status=0):
    process = subprocess.Popen(["env", *command(*args)], env=environment())
    peak = 0
    while process.poll() is None:
        with open(f"/proc/{process.pid}/status") as lines:
            fields = dict(line.split(":", 1) for line in lines)
        if fields["Name"].strip() == "ncdseq" and "VmHWM" in fields:
            peak = int(fields["VmHWM"].split()[0]) / 1024
    assert process.returncode == status
    return peak


def test_a_database_larger_than_the_cap(tmp_path):
    rng = random.Random(1)
    genomes = tmp_path / "genomes"
    genomes.mkdir()
    for index in range(32):
        bases = rng.randbytes(8_000_000).translate(LETTERS)
        (genomes / f"{index}.fa").write_bytes(b">genome%d\n%s\n" % (index, bases))
    database = tmp_path / "db.h5"
    assert peak_megabytes("build", "-r", genomes, "--sampling", "fragments", "-t", 1, "-o", database) < 64
    assert 56 * 2**20 < os.path.getsize(database) < 256e6 * 2.3 / 8
    queries = write_fasta(tmp_path / "q.fa", [("q", bases[126 * 50_000 :][:126].decode())])
    job = ("classify", "--db", database, "-q", queries, "--memory", "56M", "-o", tmp_path / "r.h5")
    assert 10 < peak_megabytes(*job) < 56
    assert export(tmp_path / "r.h5", "hits")[0]["reference"] == "genome31:6300000-6300126"
    assert "room for 1 threads" in ncdseq(*job, "--threads", 8, "--dry-run").stderr


def test_the_widest_label_table(tmp_path):
    rng = random.Random(1)
    families = [random_dna(rng, 200) for _ in range(30)]
    genes = [(f"g{index}", families[index % 30] + random_dna(rng, 20)) for index in range(600)]
    labels = [[f"v{rng.randrange(5)}" for _ in range(999)] for _ in families]
    header = ("id", *(f"c{column}" for column in range(999)))
    table = write_table(tmp_path / "l.tsv", [header, *((name, *labels[i % 30]) for i, (name, _) in enumerate(genes))])
    queries = write_fasta(tmp_path / "q.fa", [("q", families[7] + random_dna(rng, 20))])
    job = ("classify", "-r", write_fasta(tmp_path / "genes.fa", genes), "--labels", table, "-q", queries)
    assert peak_megabytes(*job, "--memory", "150M", "-t", 1, "-o", tmp_path / "r.h5") < 150
    (call,) = export(tmp_path / "r.h5")
    assert [call[column] for column in header[1:]] == labels[7]


def test_a_reference_record_is_never_held_whole(tmp_path):
    rng = random.Random(1)
    bases = (
        rng.randbytes(3_000_001).translate(LETTERS) + b"N" * 2_500_000 + rng.randbytes(94_000_000).translate(LETTERS)
    )
    (tmp_path / "chr.fa").write_bytes(b">chr\n%s\n>next\n%s\n" % (bases, bases[:1000]))
    job = ("build", "-r", tmp_path / "chr.fa", "--fraction", "1/5000", "--memory", "56M", "-t", 1)
    assert peak_megabytes(*job, "-o", tmp_path / "db.h5") < 56
    rows = export(tmp_path / "db.h5", "manifest")
    queries = write_fasta(
        tmp_path / "q.fa", [(row["reference"], bases[int(row["start"]) : int(row["end"])].decode()) for row in rows]
    )
    ncdseq("classify", "--db", tmp_path / "db.h5", "-q", queries, "-k", 1, "-o", tmp_path / "r.h5")
    hits = export(tmp_path / "r.h5", "hits")
    assert len(hits) > 100 and all(hit["reference"] == hit["query"] for hit in hits)
    with h5py.File(tmp_path / "db.h5") as database:
        assert list(database["records/length"]) == [len(bases), 1000]


def test_too_many_contigs_are_refused_within_the_cap(tmp_path, community):
    rng = random.Random(1)
    contigs = write_fasta(tmp_path / "contigs.fa", ((f"contig_{i}", random_dna(rng, 20)) for i in range(100_000)))
    job = ("build", "-r", contigs, "-t", 1, "-o", tmp_path / "db.h5")
    assert peak_megabytes(*job, "--memory", "50M", status=2) < 50
    assert "100,000 reference records need 127 MiB" in refused(*job, "--memory", "50M")
    assert peak_megabytes(*job, "--memory", "128M") < 128
    job = ("classify", "--db", tmp_path / "db.h5", "-q", community.queries, "-o", tmp_path / "r.h5")
    assert peak_megabytes(*job, "--memory", "40M", status=2) < 40


@pytest.fixture(scope="module")
def chromosome(community, tmp_path_factory):
    """A read, 50 Mbp of chance with a genome in it, and another read."""
    bases = random.Random(1).randbytes(50_000_000).translate(LETTERS).decode() + community.genomes["genome03"]
    reads = [community.reads[0], ("chromosome", bases), community.reads[1]]
    return write_fasta(tmp_path_factory.mktemp("chromosome") / "q.fa", reads)


def test_a_chromosome_as_a_query(tmp_path, chromosome, long_dna_run, database):
    compressed = tmp_path / "q.fa.gz"
    compressed.write_bytes(gzip.compress(chromosome.read_bytes(), 0))
    for queries in (chromosome, compressed):
        job = ("classify", "--db", long_dna_run.database, "-q", queries, "-t", 1, "-o", tmp_path / f"{queries.name}.h5")
        assert peak_megabytes(*job, "--memory", "70M", status=2) < 70
        assert peak_megabytes(*job, "--memory", "200M") < 200
    assert answers(tmp_path / "q.fa.h5") == answers(tmp_path / "q.fa.gz.h5")
    job = ("classify", "--db", database, "-q", chromosome, "--memory", "200M", "-o", tmp_path / "windows.h5")
    assert peak_megabytes(*job, status=2) < 200 and "raise --memory" in refused(*job)


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_stop_does_not_wait_for_a_chromosome(tmp_path, chromosome, long_dna_run, ranks):
    """Its seconds are stretched by freezing the run, so that the test need not take a query of minutes."""
    job = ("classify", "--db", long_dna_run.database, "-q", chromosome, "-t", 1, "-o", tmp_path / "r.h5")
    running = Running(tmp_path / "log", *job, ranks=ranks)
    assert running.wait_for(lambda: "calibration:" in running.log())
    time.sleep(0.3)
    pids = running.pids("ncdseq")
    for sent, pause in ((signal.SIGUSR1, 0.1), (signal.SIGSTOP, 2.1), (signal.SIGCONT, 0)):
        for pid in pids:
            os.kill(pid, sent)
        time.sleep(pause)
    assert running.process.wait() == 75 and "stopped by SIGUSR1" in running.log()
    assert not list(tmp_path.glob("r.h5.partial/*.snapshot"))
