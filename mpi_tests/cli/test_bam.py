"""BAM gives what the same reads give as FASTQ. samtools writes the files."""

import random

import pytest
from harness import answers, best_guesses, ncdseq, refused, reverse_complement, write_fasta
from result_kit import needs, run

HAS_HTSLIB = ["htslib", "none"] not in [line.split() for line in ncdseq("--version").stdout.splitlines()]
pytestmark = [needs("samtools"), pytest.mark.skipif(not HAS_HTSLIB, reason="built without htslib")]

UNMAPPED, REVERSED, SECONDARY, SUPPLEMENTARY, FIRST_MATE, SECOND_MATE = 4, 16, 256, 2048, 77, 141
END_OF_FILE_BYTES = 28


def write_bam(path, records):
    """Each record is an id, flags, bases and qualities."""
    lines = ["@HD\tVN:1.6\tSO:unknown", "@SQ\tSN:chr\tLN:100000"]
    for name, flags, bases, qualities in records:
        place = "*\t0\t0\t*" if flags & UNMAPPED else f"chr\t1\t60\t{len(bases)}M"
        lines.append(f"{name}\t{flags}\t{place}\t*\t0\t0\t{bases}\t{qualities}\tqs:i:20")
    path.parent.mkdir(exist_ok=True)
    run("samtools", "view", "-b", "-o", path, input="\n".join(lines) + "\n")
    return path


def unaligned(reads):
    return [(name, UNMAPPED, bases, "*") for name, bases in reads]


@pytest.fixture
def job(database, tmp_path):
    return lambda *queries, output="r.h5": ("classify", "--db", database, "-o", tmp_path / output, "-q", *queries)


@pytest.fixture
def classified(job, tmp_path):
    def rows(*queries, **options):
        ncdseq(*job(*queries), "--force", **options)
        return answers(tmp_path / "r.h5")

    return rows


def test_each_read_comes_once_and_as_it_was_sequenced(community, classified, tmp_path):
    rng, records = random.Random(1), []
    for name, bases in community.reads:
        qualities = "".join(rng.choices("!+@F~", k=len(bases)))
        flags = rng.choice([UNMAPPED, 0, REVERSED])
        records.append((name, flags, reverse_complement(bases) if flags == REVERSED else bases, qualities))
        records.append((name, rng.choice([SECONDARY, SUPPLEMENTARY]), bases[:50], "*"))
    bam = write_bam(tmp_path / "reads.dat", [*records, ("empty", UNMAPPED, "*", "*"), ("bare", UNMAPPED, "ACRN", "*")])
    expected = classified(write_fasta(tmp_path / "q.fa", [*community.reads, ("empty", ""), ("bare", "ACRN")]))
    with open(bam, "rb") as piped:
        assert classified("-", stdin=piped) == expected
    assert classified(bam) == expected
    extracted = ncdseq("extract", tmp_path / "r.h5", "--taxon", "root", "unclassified").stdout
    lines = 4 * len(community.reads)  # samtools' releases differ on the last two.
    assert extracted.splitlines()[:lines] == run("samtools", "fastq", bam).splitlines()[:lines]
    assert "not as BAM" in refused("extract", tmp_path / "r.h5", "--taxon", "root", "-o", tmp_path / "out.bam")


def test_mates(community, classified, job, tmp_path):
    pairs = [(name, bases, other) for (name, bases), (_, other) in zip(community.reads, community.reads[30:])]
    files = [write_fasta(tmp_path / f"R{mate}.fa", [(pair[0], pair[mate]) for pair in pairs]) for mate in (1, 2)]
    records = [
        (pair[0], flags, pair[mate], "*") for pair in pairs for mate, flags in ((1, FIRST_MATE), (2, SECOND_MATE))
    ]
    bam = write_bam(tmp_path / "reads.bam", records)
    assert "interleaved mates: add --paired" in refused(*job(bam))
    assert "interleaved mates" in refused(*job(write_bam(tmp_path / "backwards.bam", records[::-1])))
    assert classified(bam, "--paired") == classified(*files, "--paired")


def test_shards_on_several_ranks(community, classified, job, tmp_path):
    rng = random.Random(1)
    reads = [(f"r{index}", rng.choice(community.reads)[1]) for index in range(4000)]
    bam = write_bam(tmp_path / "reads.bam", unaligned(reads))
    for shard in (1, 2, 3):
        ncdseq(*job(bam, output=f"{shard}.h5"), "--shard", f"{shard}/3", ranks=2 if shard == 2 else None)
        assert 0 < len(best_guesses(tmp_path / f"{shard}.h5")) < 3000
    ncdseq("merge", *tmp_path.glob("?.h5"), "-o", tmp_path / "merged.h5")
    assert answers(tmp_path / "merged.h5") == classified(write_fasta(tmp_path / "q.fa", reads))


def test_a_folder_counts_each_read_once(community, classified, job, tmp_path):
    folder = tmp_path / "run"
    folder.mkdir()
    write_bam(folder / "bam_pass" / "a.bam", unaligned(community.reads[:20]))
    write_bam(folder / "bam_pass" / "b.BAM", unaligned(community.reads[20:]))
    (folder / "bam_pass" / "a.bam.bai").write_bytes(b"BAI\1")
    assert classified(folder) == classified(community.queries)
    write_fasta(folder / "same.fa", community.reads)
    assert "may be the same reads" in refused(*job(folder), "--force")
    ncdseq("build", "-r", folder, "-o", tmp_path / "db.h5")
    assert "a.bam" not in ncdseq("info", tmp_path / "db.h5").stdout


@pytest.mark.parametrize("cut", [END_OF_FILE_BYTES, END_OF_FILE_BYTES + 100, None])
def test_damage_is_refused(cut, community, job, tmp_path):
    bam = write_bam(tmp_path / "reads.bam", unaligned(community.reads))
    sound = bam.read_bytes()
    bam.write_bytes(sound[:-cut] if cut else sound[:-200] + bytes([sound[-200] ^ 1]) + sound[-199:])
    message = refused(*job(bam))
    assert "reads.bam: record" in message and "truncated or corrupt" in message
    assert not list(tmp_path.glob("r.h5"))
