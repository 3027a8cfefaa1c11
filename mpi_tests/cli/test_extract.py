"""extract: the reads come back as they went in."""

import bz2
import gzip
import lzma
import random
import shutil

import pytest
from harness import export, ncdseq, refused, write_fasta, write_table
from result_kit import classify, needs, run
from sample_kit import fastq


def extract(*args):
    return ncdseq("extract", *args).stdout


def where(records, result, test, *options):
    return [record for record, call in zip(records, export(result, "calls", *options), strict=True) if test(call)]


def test_a_taxon_and_the_rest_make_the_whole(world):
    def reads(test, *options):
        return fastq(where(world.reads, world.result, test, *options))

    assert extract(world.result, "--taxon", "alphaceae") == reads(lambda call: call["family"] == "Alphaceae") != ""
    assert extract(world.result, "--exclude", "Alphaceae") == reads(lambda call: call["family"] != "Alphaceae")
    taxid = next(call["taxid"] for call in export(world.result) if call["species"] == "Beta one")
    assert extract(world.result, "--taxon", taxid, "unclassified") == reads(
        lambda call: call["species"] == "Beta one" or call["taxid"] == "0"
    )
    guesses = ("--min-confidence", 0)
    assert extract(world.result, "--taxon", "Viruses", *guesses) == reads(
        lambda x: x["superkingdom"] == "Viruses", *guesses
    )


@pytest.mark.parametrize(("suffix", "library"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_mates_stay_together_over_lanes(world, tmp_path, suffix, library):
    mates = world.pairs(random.Random(1), {"Homo sapiens": 400, "Beta one": 400})
    files = []
    for lane, part in enumerate((slice(300), slice(300, None))):
        for mate in (0, 1):
            files.append(tmp_path / f"s_L00{lane + 1}_R{mate + 1}.fq.{suffix}")
            files[-1].write_bytes(library.compress(fastq(mates[mate][part]).encode()))
    result = world.classify(tmp_path / "r.h5", *files, "--paired")
    kept = [where(each, result, lambda call: call["species"] != "Homo sapiens") for each in mates]
    outputs = [tmp_path / f"clean_{mate}.fq.{suffix}" for mate in (1, 2)]
    extract(result, "--exclude", "Homo sapiens", "-o", outputs[0], "--mates", outputs[1])
    assert [library.decompress(path.read_bytes()).decode() for path in outputs] == [fastq(each) for each in kept]
    assert len(kept[0]) == pytest.approx(400, abs=5)
    assert extract(result, "--exclude", "Homo sapiens") == fastq(mate for pair in zip(*kept) for mate in pair)

    woven = tmp_path / "woven.fq"
    woven.write_text(fastq(mate for pair in zip(*mates) for mate in pair))
    result = world.classify(tmp_path / "woven.h5", woven, "--paired")
    assert extract(result, "--exclude", "Homo sapiens", "--mates", tmp_path / "2.fq") == fastq(kept[0])
    assert (tmp_path / "2.fq").read_text() == fastq(kept[1])


@needs("zstd")
def test_zstd(world, tmp_path):
    extract(world.result, "--taxon", "Beta", "-o", tmp_path / "beta.fq.zst")
    assert run("zstd", "-dc", tmp_path / "beta.fq.zst") == extract(world.result, "--taxon", "Beta")


def test_records_keep_their_form(world, tmp_path):
    bases = world.genomes["Beta one"]
    first, second = f">a some words\r\n{bases[:80].lower()}\r\n{bases[80:150]}\r\n", f">b\n{bases[300:450]}"
    (tmp_path / "1.fa").write_text(f"\ufeff; a comment\n\n{first}{second}", newline="")
    (tmp_path / "2.fa").write_text("")
    (tmp_path / "3.fa").write_text(f"\ufeff>c\n{bases * 40}\n")
    result = world.classify(tmp_path / "r.h5", *(tmp_path / f"{i}.fa" for i in (1, 2, 3)))
    extract(result, "--exclude", "Viruses", "-o", tmp_path / "out.fa")
    assert (tmp_path / "out.fa").read_bytes().decode() == f"{first}{second}\n>c\n{bases * 40}\n"


def test_moved_files_are_named_and_other_files_refused(world, tmp_path):
    result = world.classify(tmp_path / "r.h5", shutil.copy(world.queries, tmp_path / "gone.fq"))
    (tmp_path / "gone.fq").unlink()
    job = (result, "--taxon", "Beta")
    assert "--query" in refused("extract", *job)
    moved = tmp_path / "moved.fq.gz"
    moved.write_bytes(gzip.compress(world.queries.read_bytes()))
    assert extract(*job, "-q", moved) == extract(world.result, "--taxon", "Beta")
    others = {
        "ends before": world.reads[:-1],
        "has no call": [*world.reads, ("more", "ACGT")],
        "bases) for": world.reads[::-1],
        "another checksum": [(name, bases[::-1]) for name, bases in world.reads],
    }
    for cause, reads in others.items():
        (tmp_path / "other.fq").write_text(fastq(reads))
        assert cause in refused("extract", *job, "-q", tmp_path / "other.fq", "-o", tmp_path / "out.fq")
        assert not (tmp_path / "out.fq").exists()
    assert "would overwrite" in refused("extract", *job, "-q", moved, "-o", moved, "--force")
    assert "would overwrite" in refused("extract", world.result, "--taxon", "Beta", "-o", world.queries, "--force")


def test_what_is_unclear_is_refused(world, community, tmp_path):
    assert "did you mean 'Homo sapiens'" in refused("extract", world.result, "--exclude", "Homo sapien")
    assert "--taxon" in refused("extract", world.result)
    assert "single reads" in refused("extract", world.result, "--taxon", "Beta", "--mates", tmp_path / "2.fq")
    for option, value in (("--shard", "1/2"), ("--subsample", 10)):
        part = world.classify(tmp_path / f"{option[2:]}.h5", world.queries, option, value)
        assert f"a {option[2:]}" in refused("extract", part, "--exclude", "Beta")
    both = world.classify(tmp_path / "both.h5", world.queries, write_fasta(tmp_path / "r.fa", world.reads[:9]))
    assert "FASTA and FASTQ" in refused("extract", both, "--exclude", "Viruses")
    rows = [(name, top, "Morganella") for name, (top, *_) in community.lineages.items()]
    labels = write_table(tmp_path / "labels.tsv", [("id", "superkingdom", "genus"), *rows])
    result = classify(tmp_path / "r.h5", "-r", community.folder, "--labels", labels, "-q", community.queries)
    assert "for the genus in Archaea" in refused("extract", result, "--taxon", "Morganella")
