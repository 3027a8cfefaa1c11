"""Sequence files as users bring them give the clean file's result, or one message with the file, record and cause."""

import bz2
import gzip
import lzma
import random
import re
import shlex
import shutil
import struct
import subprocess
import zlib

import pytest
from harness import (
    REAL_DATA,
    answers,
    best_guesses,
    command,
    export,
    ncdseq,
    needs_real_data,
    refused,
    rows_of,
    write_fasta,
)


def fasta(records, change=lambda bases: bases, header=">{}"):
    return "".join(f"{header.format(name)}\n{change(bases)}\n" for name, bases in records).encode()


def fastq(records, change=lambda text: text, quality="I", plus="+"):
    lines = (f"@{n}\n{change(b)}\n{plus.format(n)}\n{change(quality * len(b))}\n" for n, b in records)
    return "".join(lines).encode()


def wrapped(text):
    return "\n".join(text[start : start + 50] for start in range(0, len(text), 50))


def bgzf(data):
    blocks = []
    for piece in [*(data[start : start + 700] for start in range(0, len(data), 700)), b""]:
        body = zlib.compress(piece)[2:-4]
        header = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0" + struct.pack("<H", len(body) + 25)
        blocks.append(header + body + struct.pack("<II", zlib.crc32(piece), len(piece)))
    return b"".join(blocks)


def zstd(data):
    if not shutil.which("zstd"):
        pytest.skip("zstd is not installed")
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


CODECS = {"gzip": gzip.compress, "bgzf": bgzf, "bzip2": bz2.compress, "xz": lzma.compress, "zstd": zstd}
BYTE_ORDER_MARK = b"\xef\xbb\xbf"
SAVINGS = {
    "CRLF": lambda r: fasta(r, wrapped).replace(b"\n", b"\r\n"),
    "byte-order mark": lambda r: BYTE_ORDER_MARK + fasta(r),
    "joined files with marks": lambda r: BYTE_ORDER_MARK + fasta(r[:3]) + BYTE_ORDER_MARK + fasta(r[3:]),
    "blank lines": lambda r: b"\n" + fasta(r, wrapped).replace(b"\n", b"\n\n"),
    "trailing blanks": lambda r: fasta(r, wrapped).replace(b"\n", b" \t\n"),
    "no final newline": lambda r: fasta(r)[:-1],
    "lower case": lambda r: fasta(r, str.lower),
    "U": lambda r: fasta(r, lambda bases: bases.replace("T", "U")),
    "gaps": lambda r: fasta(r, lambda bases: ".." + bases.replace("AC", "A--C")),
    "blank before the id": lambda r: fasta(r, header="> {}"),
    "descriptions": lambda r: fasta(r, header=">{}\tsome > text"),
    "comments": lambda r: b"; a title\n" + fasta(r, lambda bases: "; a note\n" + bases),
    "banners of joined files": lambda r: fasta(r, lambda bases: bases + "\n-----../../DATA/GEN\nOMES/A.FNA"),
    "FASTQ": fastq,
    "FASTQ with CRLF": lambda r: BYTE_ORDER_MARK + fastq(r).replace(b"\n", b"\r\n"),
    "FASTQ with blanks": lambda r: fastq(r).replace(b"\n", b" \n\n"),
    "FASTQ without a final newline": lambda r: fastq(r)[:-1],
    "FASTQ with repeated ids": lambda r: fastq(r, plus="+{}"),
    "wrapped FASTQ with @ qualities": lambda r: fastq(r, wrapped, "@"),
    "wrapped FASTQ with + qualities": lambda r: fastq(r, wrapped, "+"),
}


@pytest.fixture
def classify(database, tmp_path):
    def run(*queries, **options):
        ncdseq("classify", "--db", database, "-q", *queries, "-o", tmp_path / "result.h5", "--force", **options)
        return tmp_path / "result.h5"

    return run


@pytest.fixture
def refusal(database, tmp_path):
    def run(*queries):
        message = refused("classify", "--db", database, "-q", *queries, "-o", tmp_path / "refused.h5")
        assert not list(tmp_path.glob("refused.h5*"))
        return message

    return run


@pytest.fixture
def save(tmp_path):
    def write(data, name="reads.dat"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return write


@pytest.fixture(scope="module")
def reads(community):
    return community.reads[:20]


@pytest.fixture(scope="module")
def clean(reads, database, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    ncdseq("classify", "--db", database, "-q", write_fasta(folder / "reads.fa", reads), "-o", folder / "result.h5")
    return answers(folder / "result.h5")


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_saving_gives_the_clean_result(saving, reads, clean, classify, save):
    assert answers(classify(save(SAVINGS[saving](reads)))) == clean


@pytest.mark.parametrize("codec", CODECS)
def test_every_member_is_read_whatever_the_suffix(codec, reads, clean, classify, save):
    data = fastq(reads)
    members = (CODECS[codec](part) for part in (data[:1000], b"", data[1000:]))
    assert answers(classify(save(b"".join(members)))) == clean


def flipped(data, place):
    return data[:place] + bytes([data[place] ^ 0x10]) + data[place + 1 :]


DAMAGE = {
    "cut in half": lambda member: member[: len(member) // 2],
    "cut after one byte": lambda member: member[:1],
    "last byte lost": lambda member: member[:-1],
    "first byte changed": lambda member: flipped(member, 0),
    "middle byte changed": lambda member: flipped(member, len(member) // 2),
    "plain text": lambda member: b">late\nACGT\n",
}


@pytest.mark.parametrize("codec", CODECS)
def test_a_damaged_second_member_is_refused(codec, reads, refusal, save):
    first, second = CODECS[codec](fasta(reads[:10])), CODECS[codec](fasta(reads[10:]))
    for name, damage in DAMAGE.items():
        assert re.search(r"reads.dat: record \d+.*truncated or corrupt", refusal(save(first + damage(second)))), name


def test_pipes(reads, clean, classify, database, save, tmp_path):
    path = save(gzip.compress(fastq(reads)))
    with path.open("rb") as piped:
        assert answers(classify("-", stdin=piped)) == clean
    line = shlex.join(command("classify", "--db", database, "-o", tmp_path / "piped.h5", "-q"))
    subprocess.run(["bash", "-c", f"{line} <(cat {shlex.quote(str(path))})"], check=True)
    assert answers(tmp_path / "piped.h5") == clean


def test_a_folder_with_other_files_and_an_awkward_name(reads, clean, classify, save):
    folder = "données, 2 é"
    save(gzip.compress(fasta(reads[:5])), f"{folder}/a b.FASTA.gz")
    path = save(fastq(reads[5:]), f"{folder}/ü.fq")
    for other in ("README.txt", "._ü.fq", "a b.FASTA.gz.fai", "proteins.faa"):
        save(b"\0not sequence", f"{folder}/{other}")
    assert answers(classify(path.parent)) == clean


def test_ids_are_kept_byte_for_byte_and_may_repeat(reads, classify, save):
    ids = ["gi|441431932|", "gnl|extdb|x", 'a"b,c;d', "#7", "é/1", "007", "NA", "same", "same"]
    result = classify(save(fasta(zip(ids, (bases for _, bases in reads)))))
    assert [line.split("\t")[1] for line in ncdseq("export", result, "--format", "kraken").stdout.splitlines()] == ids


@pytest.mark.parametrize(
    "data", [b"", b"\n\n", gzip.compress(b"", mtime=0), bgzf(b""), bz2.compress(b""), lzma.compress(b"")]
)
def test_an_empty_file_succeeds_with_a_warning(data, database, save, tmp_path):
    done = ncdseq("classify", "--db", database, "-q", save(data), "-o", tmp_path / "result.h5")
    assert "warning: there are no queries" in done.stderr
    assert answers(tmp_path / "result.h5") == ([], [])


@pytest.mark.parametrize("write", [fasta, fastq])
def test_records_without_evidence_get_a_row_and_no_call(write, classify, save):
    records = [("empty", ""), ("masked", "N" * 100), ("short", "ACGTA"), ("codes", "RYSWKMBDHV" * 12)]
    result = classify(save(write(records)))
    calls = [(row["id"], row["length"], row["genus"] != "") for row in best_guesses(result)]
    assert calls == [("empty", "0", False), ("masked", "100", False), ("short", "5", False), ("codes", "120", True)]
    assert {row["query"] for row in export(result, "hits")} == {"masked", "short", "codes"}


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b">a\nACGT\n>b\nMKVLAAGIE\n", r"record 2 \(b\).*protein"),
        (b"<!DOCTYPE html>\n<html>404</html>\n", "record 1.*HTML"),
        (b"ACGTACGT\n", "not FASTA or FASTQ"),
        (">a\nACGT\n".encode("utf-16"), "UTF-16"),
        (b">a\rACGT\r>b\rACGT\r", "CR alone"),
        (b">a\nACGT>b\nACGT\n", r"record 1 \(a\).*line break"),
        (b">a\nACGT\n\0\0\0\0", r"record 1 \(a\).*0x00"),
        (b"@a\nACGT\n+\nIIII\n@b\nACGT\n+\nII", r"record 2 \(b\).*truncated"),
        (b"@a\nACGT\n+\nIIII\n@b\nAC", r"record 2 \(b\).*truncated"),
        (b"@a\nACGT\n+\nIIIII\n", r"record 1 \(a\).*qualities"),
        (b"@a\nACGT\n+\nIIII\n>b\nACGT\n", "record 2.*should start with '@'"),
    ],
)
def test_what_is_not_dna_is_refused(data, expected, refusal, save):
    assert re.search("reads.dat: .*" + expected, refusal(save(data)))


class TestMates:
    @pytest.fixture
    def mates(self, reads):
        return [[(f"pair{i}/{mate}", reads[2 * i + mate - 1][1]) for i in range(10)] for mate in (1, 2)]

    def test_interleaved_mates_equal_two_files(self, mates, classify, refusal, save):
        files = save(fastq(mates[0]), "R1.fq"), save(fastq(mates[1]), "R2.fq")
        woven = save(fastq(record for pair in zip(*mates) for record in pair))
        expected = answers(classify(*files, "--paired"))
        assert [row["id"] for row in expected[0]] == [f"pair{i}" for i in range(10)]
        assert answers(classify(woven, "--paired")) == answers(classify(woven, "--interleaved")) == expected
        assert "add --paired" in refusal(*files)
        assert "add --paired" in refusal(woven)

    def test_mates_out_of_step_are_refused(self, mates, refusal, save):
        first = save(fastq(mates[0]), "R1.fq")
        gap = save(fastq(mates[1][:4] + mates[1][5:]), "R2.fq")
        assert "R1.fq: record 5 (pair4/1): mates are out of step" in refusal(first, gap, "--paired")
        short = save(fastq(mates[1][:9]), "R2.fq")
        assert "R1.fq: record 10 (pair9/1) has no mate" in refusal(first, short, "--paired")


def test_references_are_read_as_queries_are(community, clean, reads, save, tmp_path):
    savings = random.Random(1).sample([name for name in SAVINGS if "joined" not in name], 12)
    for (name, bases), saving in zip(community.genomes.items(), savings):
        path = save(gzip.compress(SAVINGS[saving]([(f"{name}_chromosome", bases)])), f"genomes/{name}.fna.gz")
    references = ("-r", path.parent, "--labels", community.labels, "--sampling", "fragments")
    ncdseq("classify", *references, "-q", save(fasta(reads)), "-o", tmp_path / "result.h5")
    assert answers(tmp_path / "result.h5") == clean


@needs_real_data
class TestRealFiles:
    def test_public_specimens(self, database):
        folder = REAL_DATA / "formats" / "biofmtspecimens"
        for row in rows_of((folder / "index.tsv").read_text()):
            arguments = ("classify", "--db", database, "-q", folder / row["file"], "--dry-run")
            if row["valid"] == "false":
                assert ": record " in refused(*arguments)
            else:
                done = subprocess.run(command(*arguments), capture_output=True, text=True)
                is_protein = re.search(r"(?m)^[A-Z*.-]*[EFILPQ]", (folder / row["file"]).read_text())
                if is_protein and row["file"].startswith("FASTA"):
                    assert (done.returncode, "protein" in done.stderr) == (2, True), row["file"]
                else:
                    assert done.returncode == 0, done.stderr

    def test_compressed_specimens(self, classify):
        folder = REAL_DATA / "formats" / "biopython"
        expected = answers(classify(folder / "example.fasta"))
        for name in ("example.fastq", "example.fastq.gz", "example.fastq.bgz", "example_dos.fastq.bgz"):
            assert answers(classify(folder / name)) == expected

    @pytest.mark.parametrize("run", ["SRR5949318", "N5_271_010G1"])
    def test_paired_reads(self, run, classify):
        files = [REAL_DATA / "reads" / f"{run}_{mate}.fastq.gz" for mate in (1, 2)]
        assert len(best_guesses(classify(*files, "--paired", "--subsample", 50))) == 50

    @pytest.mark.parametrize("name", ["SRR25823912_nanopore.fastq.gz", "N5_271_010G1_contigs.fa.gz"])
    def test_long_reads_and_contigs(self, name, classify):
        assert len(best_guesses(classify(REAL_DATA / "reads" / name, "--subsample", 10))) == 10
