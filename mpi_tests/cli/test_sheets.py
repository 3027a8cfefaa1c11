"""Sample sheets: samples of several runs, nf-core's columns, and bad files among good ones."""

import gzip

import pytest
from harness import answers, export, ncdseq, refused, write_fasta, write_table


@pytest.fixture
def folder(community, tmp_path):
    reads = community.reads
    write_fasta(tmp_path / "single.fa", reads[:10])
    write_fasta(tmp_path / "first.fa", reads[10:30])
    write_fasta(tmp_path / "second.fa", [(name, other[1]) for (name, _), other in zip(reads[10:30], reads[30:])])
    return tmp_path


def alone(folder, database, *queries):
    ncdseq("classify", "--db", database, "-q", *queries, "-o", "alone.h5", "--force", cwd=folder)
    return answers(folder / "alone.h5")


SHEETS = {
    "own": "sample,r1,r2\ns,single.fa,\ns,first.fa,second.fa\n",
    "taxprofiler": "sample,run_accession,instrument_platform,fastq_1,fastq_2,fasta\n"
    "s,a,ILLUMINA,first.fa,second.fa,\ns,b,OXFORD_NANOPORE,,,single.fa\n",
    "mag": "sample,group,short_reads_1,short_reads_2,long_reads\ns,0,first.fa,second.fa,single.fa\n",
    "ampliseq": "sampleID\tforwardReads\treverseReads\trun\ns\tfirst.fa\tsecond.fa\tA\ns\tsingle.fa\t\tB\n",
}


@pytest.mark.parametrize("style", SHEETS)
def test_a_sample_has_paired_and_single_runs(style, folder, database):
    (folder / "sheet").write_text(SHEETS[style])
    ncdseq("classify", "--db", database, "--samples", "sheet", "-o", "out", cwd=folder)
    pairs, singles = alone(folder, database, "first.fa", "second.fa", "--paired"), alone(folder, database, "single.fa")
    assert answers(folder / "out" / "s.h5") == (pairs[0] + singles[0], pairs[1] + singles[1])


def test_such_a_samples_reads_are_extracted_apart(folder, database):
    (folder / "sheet").write_text(SHEETS["own"])
    ncdseq("classify", "--db", database, "--samples", "sheet", "-o", "out", cwd=folder)
    job = ("extract", "out/s.h5", "--taxon", "root", "unclassified", "-o", "first.out", "--mates", "second.out")
    assert "add --singles" in refused(*job, cwd=folder)
    ncdseq(*job, "--singles", "single.out", cwd=folder)
    for name in ("first", "second", "single"):
        assert (folder / f"{name}.out").read_text() == (folder / f"{name}.fa").read_text()
    bins = export(folder / "out" / "s.h5", "bins")
    assert [(row["file"], row["contigs"]) for row in bins] == [("first.fa", "20"), ("single.fa", "10")]


@pytest.mark.parametrize(("ranks", "prebuilt"), [(None, False), (3, True)])
def test_bad_files_stop_only_their_own_samples(ranks, prebuilt, folder, community, database):
    text = community.queries.read_bytes()
    (folder / "cut.fa.gz").write_bytes(gzip.compress(text)[:-200])
    # This fault lies beyond the first look at the file, so a worker meets it.
    (folder / "late.fa").write_bytes(text * 60 + b">protein\nMEEPQ\n")
    files = {"cut": "cut.fa.gz", "late": "late.fa", "good": "single.fa", "gone": "gone.fa", "last": "first.fa"}
    sheet = write_table(folder / "sheet.tsv", [("sample", "r1"), *files.items()])
    references = ("--db", database) if prebuilt else (*community.references, "--compressor", "gzip")
    job = ("classify", *references, "--samples", sheet, "-o", folder / "out")
    summary = refused(*job, ranks=ranks)
    causes = ("3 of 5 samples", "cut.fa.gz: record", "late.fa: record 3601", "line 5: there is no file gone.fa")
    assert all(cause in summary for cause in causes), summary
    assert sorted(path.name for path in (folder / "out").glob("*.h5")) == ["good.h5", "last.h5"]
    assert answers(folder / "out" / "last.h5") == alone(folder, database, "first.fa")
    for name in ("cut.fa.gz", "late.fa", "gone.fa"):
        (folder / name).write_bytes(text)
    assert ncdseq(*job, ranks=ranks).stderr.count(".h5 is already finished") == 2
    assert answers(folder / "out" / "late.h5") == alone(folder, database, community.queries)
