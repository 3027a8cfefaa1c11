"""What ncdseq writes in a table, it reads back the same, and a spreadsheet takes for text."""

import csv
import random

import pytest
from harness import best_guesses, export, ncdseq, random_dna, rows_of, write_fasta, write_table
from result_kit import classify

GZIP = ("--compressor", "gzip", "--sampling", "whole")


def write_quoted(path, rows):
    with path.open("w") as file:
        csv.writer(file, delimiter="\t", quoting=csv.QUOTE_ALL).writerows(rows)
    return path


@pytest.mark.parametrize("seed", range(3))
def test_any_ids_and_labels_read_back(seed, tmp_path):
    rng = random.Random(seed)
    marks = "\"\"''=+-@#\\,;.1aé"
    ids = sorted({"".join(rng.choices(marks, k=rng.randint(3, 7))) for _ in range(300)})
    references = write_fasta(tmp_path / "r.fa", [(name, random_dna(rng, 150)) for name in ids])
    # Without labels each id is its own label, which the calls then hold in two columns.
    result = classify(tmp_path / "r.h5", "-r", references, *GZIP, "-q", references)
    ncdseq("export", result, "-o", tmp_path / "calls.tsv")
    done = ncdseq("evaluate", result, "--truth", tmp_path / "calls.tsv")
    assert [(int(row["queries"]), float(row["accuracy"])) for row in rows_of(done.stdout)] == [(len(ids), 1)]
    ncdseq("export", result, "--format", "manifest", "-o", tmp_path / "manifest.tsv")
    ncdseq("build", "-r", references, "--manifest", tmp_path / "manifest.tsv", "-o", tmp_path / "db.h5")
    assert export(tmp_path / "db.h5", "manifest") == export(result, "manifest")


def test_only_cells_that_would_be_misread_change(tmp_path):
    cells = {"=cmd": "'=cmd", "@a": "'@a", "-a": "'-a", "+1+1": "'+1+1", "#7": "'#7", "'=x": "''=x", '"a"b': '"""a""b"'}
    cells |= {same: same for same in ("+", "-1.5", "+3", "'tis", 'a"b', "a=b", "é")}
    rng = random.Random(1)
    references = write_fasta(tmp_path / "r.fa", [(name, random_dna(rng, 150)) for name in cells])
    result = classify(tmp_path / "r.h5", "-r", references, *GZIP, "-q", references)
    expected = list(cells.values())
    assert [(row["id"], row["label"]) for row in best_guesses(result)] == list(zip(expected, expected))
    assert [row["reference"] for row in export(result, "hits") if row["place"] == "1"] == expected
    assert sorted(row["name"] for row in export(result, "table")[1:]) == sorted(expected)
    matrix = rows_of(ncdseq("distance", "-r", references, *GZIP, cwd=tmp_path).stdout)
    assert [row["id"] for row in matrix] == list(matrix[0])[1:] == expected


def test_a_simulated_truth_reads_back(tmp_path, community):
    rows = [("id", "=kind"), *((name, f'"{name}" sensu lato') for name in community.genomes)]
    references = ("-r", community.folder, "--labels", write_quoted(tmp_path / "labels.tsv", rows))
    ncdseq("simulate", *references, "-n", 24, "--length", 400, "-o", tmp_path / "q.fa", "--truth", tmp_path / "t.tsv")
    result = classify(tmp_path / "r.h5", *references, "--compressor", "dna", "-q", tmp_path / "q.fa")
    (row,) = rows_of(ncdseq("evaluate", result, "--truth", tmp_path / "t.tsv").stdout)
    assert (row["label"], row["queries"], float(row["accuracy"])) == ("'=kind", "24", 1)


def test_tabs_and_line_breaks_in_file_names_break_no_row(tmp_path):
    rng = random.Random(1)
    files = [write_fasta(tmp_path / name, [("contig", random_dna(rng, 150))]) for name in ("a\tb.fa", "c\nd.fa")]
    labels = write_table(tmp_path / "labels.tsv", [("id", "genus"), ("contig", "A")])
    references = ("-r", *files, "--labels", labels)
    result = classify(tmp_path / "r.h5", *references, *GZIP, "-q", *files)
    assert [row["file"] for row in export(result)] == [str(tmp_path / name) for name in ("a b.fa", "c d.fa")]
    assert list(export(result, "table", "--sample", "x\ty")[0])[4:] == ["x y"]
    ncdseq("export", result, "--format", "manifest", "-o", tmp_path / "manifest.tsv")
    ncdseq("build", *references, "--manifest", tmp_path / "manifest.tsv", "-o", tmp_path / "db.h5")
    assert [row["reference"] for row in export(tmp_path / "db.h5", "manifest")] == ["a b/contig", "c d/contig"]
    phylip = ncdseq("distance", "-r", *files, *GZIP, "--format", "phylip-relaxed", cwd=tmp_path).stdout
    assert [line.split()[0] for line in phylip.splitlines()] == ["2", "a_b/contig", "c_d/contig"]
