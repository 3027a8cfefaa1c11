"""Profiles, pages and scores say what the calls say, also of homonyms and of lineages that lack a rank."""

import random
from collections import Counter

import h5py
import pytest
from harness import Community, export, mutate, ncdseq, random_dna, rows_of, write_fasta, write_table
from result_kit import classify, set_confidences

RANKS = ("superkingdom", "order", "genus", "species")
# With the number of its reads.
TAXA = {
    "bacterium": (("Bacteria", "Enterobacterales", "Morganella", "Morganella morganii"), 10),
    "fungus": (("Eukaryota", "Agaricales", "Morganella", "Morganella fuliginea"), 4),
    "virus": (("Viruses", "", "Kayvirus", "Kayvirus kay"), 1),
    "vector": (("", "", "", "synthetic construct"), 3),
}
READS = [(f"{name}{i}", name) for name, (_, count) in TAXA.items() for i in range(count)]


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    """Of twenty queries, two have no call."""
    folder, rng = tmp_path_factory.mktemp("profiles"), random.Random(1)
    genomes = {name: random_dna(rng, 200) for name in TAXA}
    labels = write_table(folder / "labels.tsv", [("id", *RANKS), *((name, *TAXA[name][0]) for name in TAXA)])
    reads = [(read, genomes[name]) for read, name in READS] + [("n1", "N" * 50), ("n2", "N" * 50)]
    references = ("-r", write_fasta(folder / "r.fa", genomes.items()), "--labels", labels, "--compressor", "gzip")
    path = classify(folder / "s.h5", *references, "-q", write_fasta(folder / "q.fa", reads))
    return set_confidences(path, lambda columns: [1] * columns)


def lines(path, form, *options):
    return [line.split("\t") for line in ncdseq("export", path, "--format", form, *options).stdout.splitlines()]


@pytest.mark.parametrize(("options", "at_root"), [((), 0), (("--rank", "genus"), 3), (("--rank", "domain"), 3)])
def test_every_format_counts_the_same_calls(result, options, at_root):
    taxids = Counter(row[2] for row in lines(result, "kraken", *options))
    assert (taxids["0"], taxids["1"], len(taxids)) == (2, at_root, 5)
    assert {row[4]: int(row[2]) for row in lines(result, "kreport", *options) if row[2] != "0"} == taxids
    assert {row[0]: int(row[4]) for row in lines(result, "table", *options)[1:]} == taxids
    assert Counter(row[1] for row in lines(result, "cami-binning", *options)[3:]) == taxids - Counter({"0": 2})
    krona = lines(result, "krona", *options)
    assert sorted(int(row[0]) for row in krona) == [1, 2, 3, 4, 10] and (["3"] in krona) == bool(at_root)
    comment = f"# Of 20, 2 are unclassified and {at_root} are classified at the root (taxid 1)."
    assert [comment] in lines(result, "cami-profile", *options)


def test_a_rare_virus_stays_and_noise_is_unclassified(tmp_path):
    community = Community(tmp_path, genome_length=20_000)  # Long enough to count as genomes.
    rng = random.Random(1)
    bacterial = [community.genomes["genome01"][rng.randrange(3000) :][:150] for _ in range(3000)]
    noise = [random_dna(rng, 30, gc=0.4) for _ in range(300)]
    queries = write_fasta(tmp_path / "q.fa", enumerate([*bacterial, community.genomes["genome02"][:150], *noise]))
    result = classify(tmp_path / "r.h5", *community.references, "--compressor", "dna", "-q", queries)
    calls = Counter(row["superkingdom"] or "unclassified" for row in export(result, "calls", "--min-confidence", 0.9))
    report = lines(result, "kreport", "--min-confidence", 0.9)
    assert {row[5].strip(): int(row[1]) for row in report if row[3] in ("U", "D")} == calls
    assert calls["Viruses"] >= 1 and calls["unclassified"] > 0


def test_the_report_keeps_homonyms_and_missing_ranks_apart(result):
    page = ncdseq("report", result).stdout
    bars = {"Morganella (Bacteria)": 50, "Morganella (Eukaryota)": 20}
    assert all(f"<title>{name}, share: {share}.0%</title>" in page for name, share in bars.items())
    assert "with no genus: 15.0%" in page and "with no order: 20.0%" in page
    assert page.count("No call: 10.0% (2)") == len(RANKS) and "90.0%" in page


def test_a_sweep_counts_a_call_without_a_superkingdom_as_called(result, tmp_path):
    (tmp_path / "plan.toml").write_text("[grid]\nrule = ['nearest']\n")
    sweep = ("sweep", tmp_path / "plan.toml", "-o", tmp_path / "out")
    inputs = ("-r", result.parent / "r.fa", "--labels", result.parent / "labels.tsv", "-q", result.parent / "q.fa")
    ncdseq(*sweep, *inputs, "--compressor", "gzip")
    (row,) = rows_of(ncdseq(*sweep, "--collect", "--min-confidence", 0).stdout)
    assert (row["called"], float(row["called_share"])) == ("18", 0.9)


def test_a_column_of_an_older_file_that_now_names_a_rank_still_stands_alone(tmp_path, community):
    labels = write_table(tmp_path / "l.tsv", [("id", "division"), *((name, "BCT") for name in community.genomes)])
    references = ("-r", community.folder, "--labels", labels, "--sampling", "fragments")
    result = classify(tmp_path / "r.h5", *references, "-q", community.queries)
    assert lines(result, "table", "--min-confidence", 0)[2][1:] == ["division", "BCT", "dv__BCT", "60"]
    with h5py.File(result, "r+") as file:
        file["labels"].attrs.modify("lineage_depth", 0)
    assert lines(result, "table", "--min-confidence", 0)[2][1:] == ["division", "BCT", "BCT", "60"]
    assert ["@Ranks:division"] in lines(result, "cami-profile")


class TestHomonyms:
    @pytest.fixture
    def truth(self, tmp_path):
        """It takes the fungus's reads for the bacterium's."""

        def with_columns(*columns):
            lineages = {name: dict(zip(RANKS, TAXA[name.replace("fungus", "bacterium")][0])) for name in TAXA}
            rows = [(read, *(lineages[name][column] for column in columns)) for read, name in READS]
            return "--truth", write_table(tmp_path / "truth.tsv", [("id", *columns), *rows])

        return with_columns

    @staticmethod
    def genera(*args):
        done = ncdseq("evaluate", *args, "--table", "confusion")
        rows = [row for row in rows_of(done.stdout) if row["label"] == "genus"]
        return {(row["truth"], row["call"]): int(row["queries"]) for row in rows}, done.stderr

    def test_the_true_name_in_another_lineage_is_wrong(self, result, truth, tmp_path):
        ncdseq("export", result, "--format", "kraken", "-o", tmp_path / "kraken")
        ncdseq("export", result, "--format", "taxdump", "-o", tmp_path / "dump")
        bacterium, fungus = "Morganella (Bacteria)", "Morganella (Eukaryota)"
        for calls in ((result,), (tmp_path / "kraken", "--taxonomy", tmp_path / "dump")):
            cells, log = self.genera(*calls, *truth("superkingdom", "genus"))
            assert cells == {(bacterium, bacterium): 10, (bacterium, fungus): 4, ("Kayvirus", "Kayvirus"): 1}
            assert "4 queries have a call with the true name" in log and "superkingdom Bacteria in the truth" in log

    def test_a_truth_without_lineages_goes_by_name(self, result, truth):
        cells, log = self.genera(result, *truth("genus"))
        assert cells == {("Morganella", "Morganella"): 14, ("Kayvirus", "Kayvirus"): 1} and "true name" not in log

    def test_crossval(self, tmp_path):
        # Each sequence's nearest is its twin, which has the same genus name in the other superkingdom.
        rng = random.Random(1)
        twins = [mutate(rng, bases, 0.02) for bases in [random_dna(rng, 300)] for _ in range(2)]
        rows = [("id", "superkingdom", "genus"), ("a", "Bacteria", "Morganella"), ("b", "Eukaryota", "Morganella")]
        references = write_fasta(tmp_path / "r.fa", zip("ab", twins))
        job = ("-r", references, "--labels", write_table(tmp_path / "l.tsv", rows), "--compressor", "gzip")
        scores = rows_of(ncdseq("crossval", *job, "--folds", 2, "--hold-out", "superkingdom", cwd=tmp_path).stdout)
        assert [(row["called"], float(row["accuracy"])) for row in scores] == [("2", 0)] * 2
