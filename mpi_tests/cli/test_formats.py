"""Other tools' formats, against the calls table and the tools that read them."""

import random
import re
from collections import Counter
from xml.etree import ElementTree

import pytest
from harness import Community, export, ncdseq, random_dna, refused, rows_of, write_fasta, write_table
from result_kit import classify, needs, run, set_confidences, uncertain_result

RANKS = Community.RANKS
TEXT_FORMATS = ("kraken", "kreport", "cami-profile", "cami-binning", "krona", "table")


@pytest.fixture(scope="module")
def result(community, tmp_path_factory):
    return uncertain_result(tmp_path_factory.mktemp("formats"), community)


@pytest.fixture(scope="module")
def odd_results(community, database, tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    labels = [("id", "gene", "host"), *((name, f"gene {name[-1]}", "cow") for name in community.genomes)]
    genes = ("-r", community.folder, "--labels", write_table(folder / "genes.tsv", labels), "-q", community.queries)
    unknown = write_fasta(folder / "n.fa", [("n", "N" * 126)])
    return {
        "empty": classify(folder / "empty.h5", "--db", database, "-q", write_fasta(folder / "none.fa", [])),
        "unclassified": classify(folder / "unclassified.h5", "--db", database, "-q", unknown),
        "genes": set_confidences(classify(folder / "genes.h5", *genes), lambda columns: [1] * columns),
        "unlabelled": classify(folder / "unlabelled.h5", "-r", community.folder, "-q", community.queries),
    }


def lines(path, form, *options):
    return [line.split("\t") for line in ncdseq("export", path, "--format", form, *options).stdout.splitlines()]


def lineages(path, *options, ranks=RANKS):
    return [tuple(row[rank] for rank in ranks if row[rank]) for row in export(path, "calls", *options)]


def clades_of(paths):
    return Counter(path[:depth] for path in paths for depth in range(1, len(path) + 1))


def read_taxdump(source, folder):
    """Each taxid's lineage."""
    ncdseq("export", source, "--format", "taxdump", "-o", folder)
    nodes, names = (
        {fields[0]: fields for fields in (line.split("\t|\t") for line in (folder / name).read_text().splitlines())}
        for name in ("nodes.dmp", "names.dmp")
    )
    assert {len(fields) for fields in nodes.values()} == {13} and nodes["1"][1] == "1"

    def lineage(taxid):
        return () if taxid == "1" else (*lineage(nodes[taxid][1]), names[taxid][1])

    return {taxid: lineage(taxid) for taxid in nodes}


@pytest.fixture(scope="module")
def lineage_of(result):
    return read_taxdump(result, result.parent / "taxdump")


@pytest.mark.parametrize("options", [(), ("--min-confidence", 0)])
def test_each_read_has_the_taxid_of_its_deepest_call(result, lineage_of, options):
    expected = list(zip((row["id"] for row in export(result)), lineages(result, *options)))
    rows = lines(result, "kraken", *options)
    assert [(name, lineage_of.get(taxid, ())) for _, name, taxid, _, _ in rows] == expected
    assert all((flag == "U") == (taxid == "0") and length == "126" for flag, _, taxid, length, _ in rows)
    rows = lines(result, "cami-binning", *options)
    assert rows[:3] == [["@Version:0.10.0"], ["@SampleID:sample"], ["@@SEQUENCEID", "TAXID"]]
    assert [(name, lineage_of[taxid]) for name, taxid in rows[3:]] == [each for each in expected if each[1]]


def test_kreport_is_a_tree_whose_counts_add_up(result, lineage_of):
    calls = lineages(result)
    direct, clades = Counter(calls), clades_of(calls)
    unclassified, root, *rows = lines(result, "kreport")
    assert unclassified[1:] == [str(direct[()])] * 2 + ["U", "0", "unclassified"]
    assert root[1:] == [str(len(calls) - direct[()]), "0", "R", "1", "root"]
    path, last_of_children = (), {}
    for percent, clade, own, code, taxid, name in rows:
        path = (*path[: (len(name) - len(name.lstrip())) // 2 - 1], name.strip())
        assert (path, code, int(own)) == (lineage_of[taxid], "DPG"[len(path) - 1], direct[path])
        assert int(clade) == clades.pop(path) <= last_of_children.get(path[:-1], len(calls))
        assert percent == f"{100 * int(clade) / len(calls):6.2f}"
        last_of_children[path[:-1]] = int(clade)
    assert not clades


def test_cami_profiles_keep_a_slot_for_each_rank(result, lineage_of, odd_results):
    text = ncdseq("export", result, odd_results["empty"], "--format", "cami-profile", "--sample", "gut 1", "b").stdout
    first, second = (section.splitlines() for section in text.split("\n\n"))
    assert (first[2], second[2], first[3:6]) == ("@SampleID:gut_1", "@SampleID:b", second[3:])
    ranks, clades = first[4].removeprefix("@Ranks:").split("|"), clades_of(lineages(result))
    for taxid, rank, taxids, names, percent in (line.split("\t") for line in first[6:]):
        assert taxids.split("|")[ranks.index(rank) :] == [taxid] and names.count("|") == ranks.index(rank)
        assert tuple(filter(None, names.split("|"))) == lineage_of[taxid]
        assert percent == f"{clades.pop(lineage_of[taxid]) * 10**8 // 60 / 1e6:.6f}"
    assert not clades


def test_a_lineage_has_one_taxid_in_every_database(tmp_path, community, lineage_of):
    few = sorted(community.folder.iterdir())[:6:-1]
    ncdseq("build", "-r", *few, "--labels", community.labels, "-o", tmp_path / "few.h5")
    assert read_taxdump(tmp_path / "few.h5", tmp_path / "dump").items() < lineage_of.items()
    assert all(taxid == "1" or 10**8 <= int(taxid) < 2**31 for taxid in lineage_of)


def test_clashing_hashes_still_give_each_taxon_its_own_id(tmp_path):
    rng = random.Random(1)
    references = write_fasta(tmp_path / "many.fa", [(f"r{i}", random_dna(rng, 12)) for i in range(150_000)])
    ncdseq("build", "-r", references, "--sampling", "whole", "--compressor", "gzip", "-o", tmp_path / "db.h5")
    assert len(read_taxdump(tmp_path / "db.h5", tmp_path / "dump")) == 150_001


def test_ncbi_taxids_are_kept_and_ranks_without_a_letter_count_steps(tmp_path, community):
    (tmp_path / "ncbi").mkdir()
    taxa = [(1, 1, "no rank", "root"), (2, 1, "domain", "Bacteria"), (562, 2, "species", "Escherichia coli")]
    write_table(tmp_path / "ncbi/nodes.dmp", [(taxid, "|", up, "|", rank, "|") for taxid, up, rank, _ in taxa])
    write_table(tmp_path / "ncbi/names.dmp", [(t[0], "|", t[3], "|", "", "|", "scientific name", "|") for t in taxa])
    labels = write_table(tmp_path / "labels.tsv", [("id", "taxid", "strain"), ("genome00", 562, "K-12")])
    options = ("-r", community.folder / "genome00.fna", "--labels", labels, "--taxonomy", tmp_path / "ncbi")
    result = classify(tmp_path / "r.h5", *options, "-q", community.queries)
    rows = lines(result, "kreport", "--min-confidence", 0)
    assert [row[3] for row in rows] == ["R", "D", "S", "S1"] and [row[4] for row in rows[:3]] == ["1", "2", "562"]
    assert "overwrite" in refused("export", result, "--format", "taxdump", "-o", tmp_path / "ncbi")


def test_weighting_by_bases_counts_both_mates(tmp_path, community, database):
    first, second = community.genomes["genome00"], community.genomes["genome01"]
    mates = [("a/1", first[:126]), ("a/2", first[126:226]), ("b/1", second[:1260]), ("b/2", second[1260:1386])]
    result = classify(tmp_path / "r.h5", "--db", database, "--interleaved", "-q", write_fasta(tmp_path / "r.fa", mates))
    assert [(row[1], row[3]) for row in lines(result, "kraken")] == [("a", "126|100"), ("b", "1260|126")]
    options = ("--rank", "domain", "--min-confidence", 0, "--weight", "bases")
    assert sorted(lines(result, "krona", *options)) == [["1386", "Bacteria"], ["226", "Archaea"]]
    assert [row[1] for row in lines(result, "kreport", *options)] == ["1612", "1386", "226"]


def test_the_taxon_table_joins_samples_from_different_databases(tmp_path, community, result, odd_results):
    references = ("-r", *sorted(community.folder.iterdir())[3:8], "--labels", community.labels)
    other = classify(tmp_path / "other.h5", *references, "-q", community.queries)
    paths = (result, other, odd_results["empty"], odd_results["unclassified"])
    for options, ranks in (((), RANKS), (("--rank", "phylum"), RANKS[:2])):
        header, *rows = lines(paths[0], "table", *paths[1:], *options)
        assert header == ["taxid", "rank", "name", "lineage", "sample", "other", "empty", "unclassified"]
        keys = [tuple(re.findall(r"__([^;]+)", row[3])) for row in rows]
        assert len(set(keys)) == len(rows)
        for column, path in enumerate(paths, 4):
            found = {key: int(row[column]) for key, row in zip(keys, rows) if row[column] != "0"}
            assert found == Counter(lineages(path, ranks=ranks))
    assert "different label columns" in refused("export", result, odd_results["genes"], "--format", "table")


@needs("biom")
def test_biom_reads_the_same_table(tmp_path, result, odd_results):
    biom = pytest.importorskip("biom")
    for paths in ([odd_results["empty"]], [odd_results["genes"]], [result, odd_results["unclassified"]]):
        ncdseq("export", *paths, "--format", "biom", "-o", tmp_path / "table.biom")
        table = biom.load_table(str(tmp_path / "table.biom"))
        header, *rows = lines(paths[0], "table", *paths[1:])
        assert list(table.ids()) == header[4:]
        found = [[name, ";".join(notes["taxonomy"]), *data] for data, name, notes in table.iter(axis="observation")]
        assert found == [[row[0], row[3], *map(float, row[4:])] for row in rows]
    h5py = pytest.importorskip("h5py")
    with h5py.File(tmp_path / "table.biom") as file:
        assert biom.Table.from_hdf5(file, axis="observation") == biom.Table.from_hdf5(file, axis="sample")
    assert "is a valid BIOM" in run("biom", "validate-table", "-i", tmp_path / "table.biom")


@needs("ktImportText")
def test_krona_draws_the_calls(tmp_path, result, odd_results):
    texts = [tmp_path / f"{path.stem}.txt" for path in (result, *odd_results.values())]
    for path, text in zip((result, *odd_results.values()), texts):
        ncdseq("export", path, "--format", "krona", "-o", text)
    run("ktImportText", *texts, "-o", tmp_path / "krona.html")
    chart = re.search(r"<krona .*</krona>", (tmp_path / "krona.html").read_text(errors="replace"), re.DOTALL)
    root = ElementTree.fromstring(chart.group()).find("node")
    assert [float(value.text or 0) for value in root.find("magnitude")] == [60, 0, 1, 60, 60]
    for path, count in clades_of(lineages(result)).items():
        assert float(root.find("/".join(f"node[@name='{name}']" for name in path) + "/magnitude/val").text) == count


@needs("multiqc")
def test_multiqc_reads_the_reports(tmp_path, result, odd_results):
    for path in (result, odd_results["unclassified"], odd_results["genes"], odd_results["empty"]):
        ncdseq("export", path, "--format", "kreport", "-o", tmp_path / f"{path.stem}.kreport")
    offline = ("--cl-config", "no_version_check: true", "--no-megaqc-upload")
    run("multiqc", "--module", "kraken", *offline, ".", cwd=tmp_path)
    rows = rows_of((tmp_path / "multiqc_data" / "multiqc_general_stats.txt").read_text())
    unclassified = {row["Sample"]: next(row[name] for name in row if "nclassified" in name) for row in rows}
    assert float(unclassified["sample.kreport"]) == pytest.approx(100 * lineages(result).count(()) / 60)
    assert float(unclassified["unclassified.kreport"]) == 100 and len(rows) == 4


def test_results_without_reads_calls_or_lineages_export(odd_results):
    found = {(kind, form): lines(path, form) for kind, path in odd_results.items() for form in TEXT_FORMATS}
    assert found["empty", "kreport"] == [
        ["  0.00", "0", "0", "U", "0", "unclassified"],
        ["  0.00", "0", "0", "R", "1", "root"],
    ]
    assert [row[:2] for row in found["unclassified", "kreport"]] == [["100.00", "1"], ["  0.00", "0"]]
    assert found["empty", "kraken"] == [] and found["unclassified", "kraken"] == [["U", "n", "0", "126", "0:0"]]
    for kind, column in (("genes", "gene"), ("unlabelled", "label")):
        counts = Counter(row[column] for row in export(odd_results[kind]))
        assert {row[5].strip(): int(row[1]) for row in found[kind, "kreport"] if row[3] == "R1"} == counts
        assert {row[2]: int(row[4]) for row in found[kind, "table"][2:]} == counts
        assert [f"@Ranks:{column}"] in found[kind, "cami-profile"]
    assert lines(odd_results["genes"], "krona", "--rank", "host") == [["60", "cow"]]


@pytest.mark.parametrize("form", ["calls", "manifest", "kreport", "biom", "taxdump"])
def test_an_export_never_overwrites_its_input(tmp_path, result, form):
    before = result.read_bytes()
    (tmp_path / "link.h5").symlink_to(result)
    for output in (result, tmp_path / "link.h5"):
        assert "overwrite" in refused("export", result, "--format", form, "-o", output)
    assert result.read_bytes() == before


def test_options_that_do_not_fit_the_format_are_refused(community, database, result):
    assert "the query input" in refused("export", result, "-o", community.queries)
    assert "takes one file" in refused("export", result, database, "--format", "kreport")
    assert "given twice" in refused("export", result, result, "--format", "table")
    assert "needs -o" in refused("export", result, "--format", "biom")
    assert "not for kraken" in refused("export", result, "--format", "kraken", "--weight", "bases")
    assert "unknown rank" in refused("export", result, "--format", "krona", "--rank", "order")
    assert "database" in refused("export", database, "--format", "kreport")
