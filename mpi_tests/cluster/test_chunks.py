"""However query files are stored, cut and shared out, every query is read once, in order, or the run is refused."""

import bz2
import gzip
import lzma
import os
import random
import struct
import subprocess
import zlib

import h5py
import pytest
from harness import answers, command, environment, ncdseq, random_dna, refused, write_fasta
from long_run import resumed_percent


def bgzf(text, block_bytes=65_280):
    def block(part):
        packer = zlib.compressobj(1, wbits=-15)
        body = packer.compress(part) + packer.flush()
        head = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0" + struct.pack("<H", len(body) + 25)
        return head + body + struct.pack("<II", zlib.crc32(part), len(part))

    return b"".join(block(text[at : at + block_bytes]) for at in range(0, len(text), block_bytes)) + block(b"")


def wrap(line, width):
    return "\n".join(line[at : at + width] for at in range(0, len(line), width))


def fastq(reads, width=10**9):
    """Its quality lines often look like headers, like '+' lines or like bases."""
    rng = random.Random(1)
    qualities = ("".join(rng.choices("@@+A", k=len(bases))) for _, bases in reads)
    return "".join(f"@{n}\n{wrap(b, width)}\n+\n{wrap(q, width)}\n" for (n, b), q in zip(reads, qualities)).encode()


def fasta(reads):
    return "".join(f">{name} a>b\n{wrap(bases, 50)}\n" for name, bases in reads).encode()


def thirds(text):
    return text[: len(text) // 3], text[len(text) // 3 : -len(text) // 3], text[-len(text) // 3 :]


FORMS = {
    "FASTA": fasta,
    "FASTQ": fastq,
    "CRLF without a last break": lambda reads: fastq(reads).replace(b"\n", b"\r\n")[:-2],
    "wrapped FASTQ": lambda reads: fastq(reads, 40),
    "FASTQ that starts to wrap": lambda reads: fastq(reads[:2000]) + fastq(reads[2000:], 40),
    "comments and blank lines": lambda reads: b"\xef\xbb\xbf; made by us\n\n" + fasta(reads).replace(b"\n>", b"\n\n>"),
    "gzip": lambda reads: gzip.compress(fastq(reads), 1),
    "xz": lambda reads: lzma.compress(fasta(reads), preset=0),
    "bzip2": lambda reads: bz2.compress(fasta(reads), 1),
    "BGZF": lambda reads: bgzf(fastq(reads)),
    "BGZF in tiny blocks": lambda reads: bgzf(fasta(reads), 97),
    "gzip between BGZF": lambda reads: b"".join(
        f(t) for f, t in zip((bgzf, gzip.compress, bgzf), thirds(fastq(reads)))
    ),
}


class Sample:
    """More reads than a chunk holds, of unlike lengths, against so few references that reading is most of the work."""

    def __init__(self, folder):
        rng = random.Random(7)
        lengths = (rng.choice([0, 1, 60, 100, 100, 150]) if i > 9 else 100 for i in range(12_000))
        self.reads = [(f"read{i}", random_dna(rng, length)) for i, length in enumerate(lengths)]
        self.reads[5000] = ("a_longer_id_than_any_before", random_dna(rng, 70_000))
        self.database = folder / "db.h5"
        genes = write_fasta(folder / "genes.fa", ((i, random_dna(rng, 100)) for i in range(3)))
        ncdseq("build", "-r", genes, "-o", self.database)
        self.expected = self.rows(self.classify(folder / "r.h5", write_fasta(folder / "q.fa", self.reads)))
        assert self.expected[:2] == [[name for name, _ in self.reads], [[len(bases), 0] for _, bases in self.reads]]

    def job(self, output, *queries):
        return "classify", "--db", self.database, "-o", output, "-q", *queries

    def classify(self, output, *queries, **launch):
        ncdseq(*self.job(output, *queries), **launch)
        return output

    def in_shards(self, folder, count, *queries):
        shards = [self.classify(folder / f"{i}.h5", *queries, "--shard", f"{i}/{count}") for i in range(1, count + 1)]
        ncdseq("merge", *shards, "-o", folder / "merged.h5")
        return self.rows(folder / "merged.h5"), [len(self.rows(shard)[0]) for shard in shards]

    @staticmethod
    def rows(path):
        """As HDF5's own filters read them."""
        with h5py.File(path) as result:
            ids, lengths = list(result["queries/id"].asstr()[:]), result["queries/length"][:].tolist()
            return [ids, lengths, result["hits/reference"][:].tobytes(), result["hits/distance"][:].tobytes()]


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return Sample(tmp_path_factory.mktemp("chunks"))


def stored(folder, content, name="reads"):
    (folder / name).write_bytes(content)
    return folder / name


@pytest.mark.parametrize("form", FORMS)
def test_any_form_gives_the_same_rows_whole_and_in_shards(tmp_path, sample, form):
    path = stored(tmp_path, FORMS[form](sample.reads))
    assert sample.rows(sample.classify(tmp_path / "r.h5", path, "-t", 3)) == sample.expected
    rows, sizes = sample.in_shards(tmp_path, 4, path)
    assert rows == sample.expected
    if form in ("FASTA", "FASTQ", "gzip", "BGZF"):
        assert all(2200 < size < 3800 for size in sizes)
    os.utime(path)  # The text is then checked against the shards' joined sums.
    assert "already finished" in ncdseq(*sample.job(tmp_path / "merged.h5", path)).stderr


@pytest.mark.parametrize("form", ["FASTQ", "gzip", "BGZF"])
def test_other_ranks_read_their_own_chunks(tmp_path, sample, form):
    path = stored(tmp_path, FORMS[form](sample.reads))
    assert sample.rows(sample.classify(tmp_path / "r.h5", path, ranks=3)) == sample.expected


def test_many_files_of_all_forms(tmp_path, sample):
    rng = random.Random(3)
    cuts = sorted(rng.choices(range(len(sample.reads)), k=60) * 2)[::2] + [len(sample.reads)] * 2
    parts = (sample.reads[begin:end] for begin, end in zip([0, *cuts], cuts))
    forms = [FORMS[name] for name in ("FASTA", "FASTQ", "gzip", "BGZF", "xz")]
    paths = [stored(tmp_path, rng.choice(forms)(part), f"part{i}") for i, part in enumerate(parts)]
    assert sample.rows(sample.classify(tmp_path / "r.h5", *paths)) == sample.expected
    assert sample.in_shards(tmp_path, 3, *paths)[0] == sample.expected
    some = sample.rows(sample.classify(tmp_path / "some.h5", *paths, "--subsample", 500))
    (tmp_path / "some").mkdir()
    assert len(some[0]) == 500 and sample.in_shards(tmp_path / "some", 3, *paths, "--subsample", 500)[0] == some


def test_mates_stay_in_step(tmp_path, sample):
    mates = [(name, bases[::-1][:70]) for name, bases in sample.reads]
    files = stored(tmp_path, fastq(sample.reads), "a"), stored(tmp_path, gzip.compress(fasta(mates), 1), "b")
    one = stored(tmp_path, fastq([read for pair in zip(sample.reads, mates) for read in pair]), "both")
    rows = sample.rows(sample.classify(tmp_path / "r.h5", *files, "--paired", ranks=2))
    assert rows[1] == [[len(first), len(second)] for (_, first), (_, second) in zip(sample.reads, mates)]
    assert sample.in_shards(tmp_path, 3, one, "--interleaved")[0] == rows
    stored(tmp_path, fasta([*mates, ("extra", "ACGT")]), "b")
    assert "record 12001 (extra) has no mate" in refused(*sample.job(tmp_path / "odd.h5", *files, "--paired"))


@pytest.mark.parametrize("form", ["FASTA", "FASTQ", "gzip", "BGZF"])
@pytest.mark.parametrize("ranks", [None, 2])
def test_a_late_fault_is_numbered_and_mending_it_keeps_the_work(tmp_path, sample, form, ranks):
    reads = [*sample.reads[:11_500], ("bad", "ACGTEEF"), *sample.reads[11_501:]]
    job = sample.job(tmp_path / "r.h5", stored(tmp_path, FORMS[form](reads)))
    assert "reads: record 11501 (bad): 'E' is not a DNA letter" in refused(*job, "-t", 1, ranks=ranks)
    assert not (tmp_path / "r.h5").exists()
    stored(tmp_path, FORMS[form](sample.reads))
    assert resumed_percent(ncdseq(*job).stderr) > (0 if ranks else 40)
    assert sample.rows(tmp_path / "r.h5") == sample.expected


@pytest.mark.parametrize("form", ["gzip", "BGZF"])
def test_a_download_that_was_cut_short(tmp_path, sample, form):
    whole = FORMS[form](sample.reads)
    job = sample.job(tmp_path / "r.h5", stored(tmp_path, whole[:-5000]))
    assert "truncated" in refused(*job, "-t", 1)
    stored(tmp_path, whole)
    ncdseq(*job)
    assert sample.rows(tmp_path / "r.h5") == sample.expected


def test_one_changed_base_is_another_run(tmp_path, sample):
    """It lies between the samples of the file's fingerprint."""
    text = fastq(sample.reads)
    at = text.index(b"\n", text.index(b"@read9\n")) + 20_000
    at = text.index(b"ACGTA", at)
    path = stored(tmp_path, text)
    finished, stopped = sample.job(tmp_path / "finished.h5", path), sample.job(tmp_path / "stopped.h5", path)
    ncdseq(*finished)
    ncdseq(*stopped, "--max-time", 0, "-t", 1, status=75)
    stored(tmp_path, text[:at] + b"T" + text[at + 1 :])
    assert "reads has changed" in refused(*finished) and "reads has changed" in ncdseq(*stopped).stderr
    ncdseq(*sample.job(tmp_path / "fresh.h5", path))
    assert sample.rows(tmp_path / "stopped.h5") == sample.rows(tmp_path / "fresh.h5")
    stored(tmp_path, text)
    assert "already finished" in ncdseq(*finished).stderr


def bytes_read(*args):
    with subprocess.Popen(command(*args, "--quiet"), env=environment()) as process:
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        with open(f"/proc/{process.pid}/io") as counts:
            return int(counts.readline().split()[1])


def test_queries_are_read_once_and_a_shard_reads_only_its_own(tmp_path, sample):
    path = stored(tmp_path, fastq(sample.reads) * 10)
    size = path.stat().st_size
    assert size < bytes_read(*sample.job(tmp_path / "r.h5", path)) < 1.2 * size
    assert size / 10 < bytes_read(*sample.job(tmp_path / "shard.h5", path), "--shard", "7/10") < 0.25 * size


@pytest.mark.parametrize("ranks", [None, 2])
def test_an_unusual_query_late_in_the_file_is_calibrated_then(tmp_path, community, database, ranks):
    contig = ("contig", community.genomes["genome03"][:1500])
    job = ("classify", "--db", database, "-q")
    late = write_fasta(tmp_path / "late.fa", [*community.reads * 100, contig])
    log = ncdseq(*job, late, "-o", tmp_path / "late.h5", ranks=ranks).stderr
    assert "to calibrate" not in log and log.count("calibrating:") == 1
    early = write_fasta(tmp_path / "early.fa", [*community.reads, contig])
    ncdseq(*job, early, "-o", tmp_path / "early.h5")
    assert answers(tmp_path / "late.h5")[0][-61:] == answers(tmp_path / "early.h5")[0]
