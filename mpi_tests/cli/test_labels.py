"""Label tables, lineages and taxonomies as users bring them."""

import gzip
import re
import shutil
import tarfile

import pytest
from harness import REAL_DATA, best_guesses, ncdseq, needs_real_data, refused, write_fasta

COLUMNS = ("superkingdom", "phylum", "genus")
LABELS = {
    "ref1": ("Bacteria", "Bacillota", "Bacillus"),
    "ref2": ("Bacteria", "Pseudomonadota", "Escherichia"),
    "ref3": ("Archaea", "Methanobacteriota", ""),
    "ref4": ("Viruses", "Uroviricota", "Tequatrovirus"),
}
EXPECTED = list(LABELS.values())
ROWS = [("id", *COLUMNS), *((name, *row) for name, row in LABELS.items())]
TAXIDS = [12, 14, 21, 32]
# taxid, parent, rank in the old dumps, rank in the new ones, name
NODES = [
    (1, 1, "no rank", "no rank", "root"),
    (2, 1, "no rank", "cellular root", "cellular organisms"),
    (10, 2, "superkingdom", "domain", "Bacteria"),
    (11, 10, "phylum", "phylum", "Bacillota"),
    (12, 11, "genus", "genus", "Bacillus"),
    (13, 10, "phylum", "phylum", "Pseudomonadota"),
    (14, 13, "genus", "genus", "Escherichia"),
    (20, 2, "superkingdom", "domain", "Archaea"),
    (21, 20, "phylum", "phylum", "Methanobacteriota"),
    (30, 1, "superkingdom", "acellular root", "Viruses"),
    (33, 30, "clade", "realm", "Duplodnaviria"),
    (31, 33, "phylum", "phylum", "Uroviricota"),
    (32, 31, "genus", "genus", "Tequatrovirus"),
]


def table(rows=ROWS, separator="\t", cell=str, end="\n"):
    return "".join(separator.join(map(cell, row)) + end for row in rows)


def as_r_does(cell):
    return f'"{cell}"' if cell else "NA"


def numbered(header):
    return [(*header, *ROWS[0]), *((str(place + 1), *row) for place, row in enumerate(ROWS[1:]))]


def lineages(style, separator=";"):
    return [separator.join(style.format(*row).split(";")) for row in EXPECTED]


GTDB = "d__{};p__{};c__;o__;f__;g__{};s__"
SAVINGS = {
    "Excel CSV": "\ufeff" + table(separator=",", end="\r\n"),
    "semicolons": table(separator=";"),
    "old Macintosh": table(end="\r"),
    "title": "Labels, by hand; 2024\n\n" + table(),
    "title and notes in cells": "Our labels,,,\nMade:,2024,by,us\n,,,\n" + table(separator=",") + ",,,\n,,,\n",
    "sep= line": "sep=;\n" + table(separator=";"),
    "margins": table([("", "", *row, "", "") for row in ROWS], ","),
    "comments": "# made, by; us\n#" + table(ROWS[:2]) + "#ref2\tx\ty\tz\n" + table(ROWS[2:]),
    "header in capitals": table([("ID", "Domain", "PHYLUM", " Genus "), *ROWS[1:]]),
    "blanks around cells": table(separator=" , ", end="\u00a0\n"),
    "short rows": table().replace("\t\n", "\n"),
    "joined tables": table(ROWS[:3]) + table(),
    "id not first": table([(*row[1:], row[0]) for row in ROWS]),
    "write.csv": table(numbered([""]), ",", as_r_does).replace("NA,", '"",', 1),
    "write.table": table(numbered([]), "\t", as_r_does),
    "ids as row names": table([COLUMNS, *ROWS[1:]], "\t", as_r_does),
    "pandas": table(numbered(["Unnamed: 0"]), ","),
    "GTDB": table(zip(LABELS, lineages(GTDB))),
    "GTDB as CSV": table([("accession", "gtdb_taxonomy"), *zip(LABELS, lineages(GTDB))], ","),
    "no-break spaces": table(zip(LABELS, lineages(GTDB, ";\u00a0"))),
    "MetaPhlAn": table(zip(LABELS, lineages("k__{};p__{};g__{}", "|"))),
    "QIIME 2": "Feature ID\tTaxon\tConfidence\n#q2:types\tcategorical\tnumeric\n"
    + table(zip(LABELS, lineages("k__{};p__{};g__{}", "; "), ["0.9"] * 4)),
    "SILVA for QIIME": table(zip(LABELS, lineages("D_0__{};D_1__{};D_5__{}"))),
    "SILVA": table(zip(LABELS, lineages("{};{};C;O;F;{};"))),
}


class Study:
    """Classifies each reference against them all, so that the calls are the labels as they were read."""

    def __init__(self, folder, community):
        self.folder = folder
        self.bases = [genome[:300] for genome in list(community.genomes.values())[:4]]
        self.queries = write_fasta(folder / "queries.fa", zip("abcd", self.bases))
        self.name_references(LABELS)

    def name_references(self, headers):
        self.references = write_fasta(self.folder / "references.fa", zip(headers, self.bases))

    def arguments(self, text, options):
        if text is not None:
            (self.folder / "labels.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
            options = (*options, "--labels", self.folder / "labels.txt")
        return "classify", "-r", self.references, "-q", self.queries, *options, "--force", "-o", self.folder / "out.h5"

    def calls(self, text, *options, columns=COLUMNS):
        ncdseq(*self.arguments(text, options))
        return [tuple(row[name] for name in columns) for row in best_guesses(self.folder / "out.h5")]

    def refusal(self, text, *options):
        return refused(*self.arguments(text, options))

    def taxdump(self, renamed=True, nodes=NODES):
        folder = self.folder / "taxdump"
        folder.mkdir(exist_ok=True)
        names = [(n[0], name, "", kind) for n in nodes for name, kind in (("x", "synonym"), (n[4], "scientific name"))]
        members = {"nodes": [(*n[:2], n[3] if renamed else n[2]) for n in nodes], "names": names, "merged": [(99, 14)]}
        for name, rows in members.items():
            (folder / f"{name}.dmp").write_text(table(rows, "\t|\t", end="\t|\n"))
        return folder


@pytest.fixture
def study(tmp_path, community):
    return Study(tmp_path, community)


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_saving_gives_the_same_labels(saving, study):
    assert study.calls(SAVINGS[saving]) == EXPECTED


def test_labels_that_differ_in_case_get_a_warning(study):
    assert "'bacteria' and 'Bacteria'" in ncdseq(*study.arguments(table().replace("Bac", "bac", 1), ())).stderr


def test_a_compressed_table(study):
    assert study.calls(gzip.compress(table().encode())) == EXPECTED


def test_a_backslash_before_a_quote_as_r_and_as_spreadsheets_write_it(study):
    cells = (r'"a\"b"', r'"a\""', r'"a\""b"', r'"a\"""')
    text = table([("id", "gene"), *zip(LABELS, cells)])
    assert study.calls(text, columns=["gene"]) == [('a"b',), ('a"',), (r"a\"b",), ('a\\"',)]


def test_quoted_cells(study):
    text = 'id,gene\nref1,"a, b"\nref2,"5"" end"\nref3,"two\nlines"\nref4,3" énd\n'
    assert study.calls(text, columns=["gene"]) == [("a, b",), ('5" end',), ("two lines",), ('3" énd',)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (table(ROWS[1:]), "line 1: .*header is missing"),
        (table([("ref9", "x"), *zip(LABELS, "abcd")]), "line 1: .*header is missing"),
        (table(zip(LABELS, "0123")), "taxids.*header"),
        (table(separator=" "), "no table found"),
        ("", "no table found"),
        (table().encode("utf-16"), "UTF-16"),
        (table().replace("Bacillus", "Bacillé").encode("cp1252"), "line 2: .*not UTF-8"),
        (table() + "ref1\tBacteria\tBacillota\tOther\n", "line 6: 'ref1' has other labels"),
        (table().replace("Bacillus", "Bacillus\textra"), "line 2: 'extra' lies beyond"),
        (table().replace("Bacillus", '"Bacillus'), "line 2: a quote is never closed"),
        (table().replace("\tBacteria", '\t"Bacteria'), "line 2: a quote is never closed"),
        (table().replace("phylum", "Domain"), "two columns are named"),
        (gzip.compress(table().encode(), mtime=0)[:-9], "truncated"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_an_unsound_table_is_refused(text, expected, study):
    assert re.search("labels.txt: .*" + expected, study.refusal(text))


def test_a_missing_header_is_told_by_a_reference_in_its_place(study):
    names = ["alpha", "beta", "gamma", "delta"]
    study.name_references(names)
    assert "header is missing" in study.refusal(table(zip(names, "wxyz")), "--skip-unlabelled")


def test_unlabelled_references_are_refused_or_skipped(study):
    assert re.search("2 of 4 .*ref3.*ref4.*--skip-unlabelled", study.refusal(table(ROWS[:3])))
    assert study.calls(table(ROWS[:3]), "--skip-unlabelled")[:2] == EXPECTED[:2]


def test_one_name_under_two_parents_is_two_taxa(study):
    # As one taxon, Morus would have two of the three nearest to the first query.
    study.bases[1:3] = [study.bases[0][:250] + study.bases[1][:50], study.bases[0][:200] + study.bases[2][:100]]
    study.name_references(LABELS)
    rows = [("id", "phylum", "genus"), *zip(LABELS, ["P1", "P2", "P3", "P4"], ["Solo", "Morus", "Morus", "Far"])]
    calls = study.calls(table(rows), "--rule", "vote", "-k", 3, columns=["phylum", "genus"])
    assert calls[0] == ("P1", "Solo")
    rows = [("id", "genus"), *zip(LABELS, ["Solo", "Morus", "Morus", "Far"])]
    assert study.calls(table(rows), "--rule", "vote", "-k", 3, columns=["genus"])[0] == ("Morus",)


@pytest.mark.parametrize("style", [GTDB + " [locus_tag=x]", "strain (T); X1\t{}; {}; C; O; F; {}", "{};{};C;O;F;{};"])
def test_lineages_in_headers(style, study):
    study.name_references(f"{name} {style.format(*row)}" for name, row in LABELS.items())
    assert study.calls(None) == EXPECTED


class TestTaxonomy:
    @pytest.mark.parametrize("renamed", [False, True])
    def test_a_seqid2taxid_map_with_a_merged_taxid(self, renamed, study):
        assert study.calls(table(zip(LABELS, [12, 99, 21, 32])), "--taxonomy", study.taxdump(renamed)) == EXPECTED

    @pytest.mark.parametrize("kind", ["gztar", "zip"])
    def test_archives(self, kind, study, tmp_path):
        archive = shutil.make_archive(str(tmp_path / "dump"), kind, study.taxdump())
        assert study.calls(table([("id", "Tax ID"), *zip(LABELS, TAXIDS)]), "--taxonomy", archive) == EXPECTED

    def test_an_archive_is_checked_to_its_end(self, study, tmp_path):
        with tarfile.open(tmp_path / "dump.tar", "w") as archive:
            archive.add(study.taxdump(), "taxdump")
        packed = gzip.compress((tmp_path / "dump.tar").read_bytes() + bytes(1 << 20))
        (tmp_path / "dump.tar.gz").write_bytes(packed[:-8] + bytes(4) + packed[-4:])
        assert "checksum" in study.refusal(table(zip(LABELS, TAXIDS)), "--taxonomy", tmp_path / "dump.tar.gz")

    @pytest.mark.parametrize("style", ["{}", "kraken:taxid|{}|NC_1.1", "NC_1.1|kraken:taxid|{} a title"])
    def test_taxids_as_ids(self, style, study):
        study.name_references(map(style.format, TAXIDS))
        assert study.calls(None, "--taxonomy", study.taxdump()) == EXPECTED

    def test_accession2taxid(self, study):
        study.name_references(f"{name}.1" for name in LABELS)
        rows = [(name, f"{name}.1", taxid, 7) for name, taxid in zip(LABELS, TAXIDS)]
        text = table([("accession", "accession.version", "taxid", "gi"), *rows])
        assert study.calls(text, "--taxonomy", study.taxdump()) == EXPECTED

    def test_an_ncbi_datasets_download(self, study, tmp_path):
        accessions = [f"GCF_00000{place}845.2" for place in range(4)]
        study.references = tmp_path / "ncbi_dataset"
        for accession, bases in zip(accessions, study.bases):
            folder = study.references / "data" / accession
            folder.mkdir(parents=True)
            write_fasta(folder / f"{accession}_ASM1v2_genomic.fna", [("contig_1", bases)])
            for other in ("cds_from_genomic.fna", "rna.fna", "protein.faa", "genomic.gff"):
                write_fasta(folder / other, [("unwanted", "MKVLE")])
        rows = [(name, "na", taxid, 'a "b, c; d', "x") for name, taxid in zip(accessions, TAXIDS)]
        header = ("#assembly_accession", "bioproject", "taxid", "organism_name", "ftp_path")
        text = "##  See the README, for the columns\n" + table([header, *rows])
        assert study.calls(text, "--taxonomy", study.taxdump()) == EXPECTED
        assert "bioproject" not in best_guesses(tmp_path / "out.h5")[0]

    def test_what_submitters_typed_in_an_assembly_summary(self, study):
        typed = ["a stray\ttab\tor two", '"an open quote', "a line\nbreak", 'and a "closing quote"']
        rows = [(name, taxid, text, "ftp://x") for name, taxid, text in zip(LABELS, TAXIDS, typed)]
        text = table([("#assembly_accession", "taxid", "asm_submitter", "ftp_path"), *rows])
        assert study.calls(text, "--taxonomy", study.taxdump()) == EXPECTED

    def test_faults(self, study):
        text = table(zip(LABELS, TAXIDS))
        assert "need --taxonomy" in study.refusal(text)
        assert "not in the taxonomy" in study.refusal(text.replace("14", "77"), "--taxonomy", study.taxdump())
        assert "'log' is not a taxid" in study.refusal(text.replace("14", "log"), "--taxonomy", study.taxdump())
        looped = [(taxid, 12 if taxid == 10 else parent, *rest) for taxid, parent, *rest in NODES]
        assert "form a loop" in study.refusal(text, "--taxonomy", study.taxdump(nodes=looped))
        for name in ("", "Bacil\tlus"):
            misnamed = [*NODES, (40, 1, "genus", "genus", name)]
            assert "names.dmp: line 28" in study.refusal(text, "--taxonomy", study.taxdump(nodes=misnamed))
        assert "cannot read it as a taxdump" in study.refusal(text, "--taxonomy", study.queries)
        (study.taxdump() / "names.dmp").unlink()
        assert "needs nodes.dmp and names.dmp" in study.refusal(text, "--taxonomy", study.folder / "taxdump")


@needs_real_data
def test_the_authors_example_runs_as_it_is(tmp_path):
    folder = REAL_DATA / "authors-example"
    references = ("-r", folder / "train", "--taxonomy", folder / "taxdump.tar.gz", "--fraction", "1/50")
    done = ncdseq("classify", *references, "-q", folder / "test.fasta", "-o", tmp_path / "result.h5")
    assert done.stderr.count("dashes and a file's path") == 1
    calls = best_guesses(tmp_path / "result.h5")
    assert [row["id"] for row in calls] == re.findall(r"^>(\S+)", (folder / "test.fasta").read_text(), re.MULTILINE)
    assert {row["length"] for row in calls} == {"126"}
    assert {row["superkingdom"] for row in calls} == {"Archaea", "Bacteria"}
