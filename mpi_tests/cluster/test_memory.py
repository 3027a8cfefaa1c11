"""Memory follows the cap, and not the database."""

import os
import random
import subprocess

from harness import command, environment, export, ncdseq, write_fasta


def peak_megabytes(*args):
    process = subprocess.Popen(["env", *command(*args)], env=environment())
    peak = 0
    while process.poll() is None:
        with open(f"/proc/{process.pid}/status") as status:
            fields = dict(line.split(":", 1) for line in status)
        if fields["Name"].strip() == "ncdseq" and "VmHWM" in fields:
            peak = int(fields["VmHWM"].split()[0]) / 1024
    assert process.returncode == 0
    return peak


def test_a_database_larger_than_the_cap(tmp_path):
    rng = random.Random(1)
    letters = bytes(b"ACGT"[byte % 4] for byte in range(256))
    genomes = tmp_path / "genomes"
    genomes.mkdir()
    for index in range(32):
        bases = rng.randbytes(8_000_000).translate(letters)
        (genomes / f"{index}.fa").write_bytes(b">genome%d\n%s\n" % (index, bases))
    database = tmp_path / "db.h5"
    assert peak_megabytes("build", "-r", genomes, "--sampling", "fragments", "-t", 1, "-o", database) < 64
    assert 56 * 2**20 < os.path.getsize(database) < 256e6 * 2.3 / 8
    queries = write_fasta(tmp_path / "q.fa", [("q", bases[126 * 50_000 :][:126].decode())])
    job = ("classify", "--db", database, "-q", queries, "--memory", "56M", "-o", tmp_path / "r.h5")
    assert 10 < peak_megabytes(*job) < 56
    assert export(tmp_path / "r.h5", "hits")[0]["reference"] == "genome31:6300000-6300126"
    assert "room for 1 threads" in ncdseq(*job, "--threads", 8, "--dry-run").stderr
