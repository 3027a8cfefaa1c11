"""evaluate and sweep --collect, against scikit-learn and the programs whose output they read."""

import gzip
import json
import random
import statistics
from collections import Counter

import numpy as np
import pytest
from harness import Community, best_guesses, export, ncdseq, refused, rows_of, write_fasta, write_table
from result_kit import classify, needs, run, set_confidences, uncertain_result

RANKS = Community.RANKS


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    return Community(tmp_path_factory.mktemp("world"), read_count=400)


@pytest.fixture(scope="module")
def result(world):
    return uncertain_result(world.folder.parent, world)


@pytest.fixture(scope="module")
def taxdump(result):
    ncdseq("export", result, "--format", "taxdump", "-o", result.parent / "taxdump")
    return result.parent / "taxdump"


@pytest.fixture(scope="module")
def truth(world):
    return rows_of(world.truth.read_text())


def evaluate(*args):
    return rows_of(ncdseq("evaluate", *args).stdout)


def write_truth(path, rows):
    return write_table(path, [list(rows[0]), *(row.values() for row in rows)])


def accuracies(rows):
    return {row["label"]: (row["queries"], row["called"], row["accuracy"], row["macro_f1"]) for row in rows}


def figures_by_scikit_learn(true, called, confidence):
    metrics = pytest.importorskip("sklearn.metrics")
    classes, made = sorted(set(true)), called != ""
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        true, called, labels=classes, average="macro", zero_division=0
    )
    rankings = [(true == name, np.where(called == name, confidence, 0)) for name in classes]
    tenths = np.minimum((confidence * 10 + 1e-6).astype(int), 9)
    gaps = [abs((confidence - (true == called))[made & (tenths == tenth)].sum()) for tenth in range(10)]
    return {
        "queries": len(true),
        "called": made.sum(),
        "accuracy": metrics.accuracy_score(true, called),
        "macro_precision": precision,
        "macro_recall": recall,
        "macro_f1": f1,
        "accuracy_of_calls": metrics.accuracy_score(true[made], called[made]),
        "macro_average_precision": np.mean([metrics.average_precision_score(*each) for each in rankings]),
        "macro_auroc": np.mean([metrics.roc_auc_score(*each) for each in rankings]),
        "calibration_error": sum(gaps) / made.sum(),
        "composition_l1": sum(abs(np.mean(true == c) - np.mean(called[made] == c)) for c in {*true, *called[made]}),
    }


@pytest.mark.parametrize("threshold", [None, 0.5])
def test_every_figure_is_scikit_learns(tmp_path, result, truth, threshold):
    # One class is never called, one is only called, and some truths are not known.
    renamed = {"Genus0": "Unseen", "Genus1": "", "Archaea_phylum0": ""}
    truth = [{column: renamed.get(cell, cell) for column, cell in row.items()} for row in truth]
    options = ("--min-confidence", threshold) if threshold else ()
    rows = evaluate(result, "--truth", write_truth(tmp_path / "truth.tsv", truth), *options)
    calls = export(result, "calls", "--min-confidence", threshold or 0)
    assert list(rows[0])[:7] == "label queries called accuracy macro_precision macro_recall macro_f1".split()
    assert tuple(row["label"] for row in rows) == RANKS
    for row in rows:
        rank = row["label"]
        cells = [(t[rank], c[rank], float(c[f"{rank}_confidence"] or 0)) for t, c in zip(truth, calls) if t[rank]]
        expected = figures_by_scikit_learn(*map(np.array, zip(*cells)))
        assert {name: float(row[name]) for name in expected} == pytest.approx(expected, abs=1e-6)


def test_classes_with_many_calls_score_the_same(tmp_path, world):
    # The scorecard keeps a class's calls in three ways, by their number.
    rng = random.Random(1)
    names = ["genome00"] * 36_000 + ["genome01"] * 2000 + ["genome02"] * 100
    references = [(name, world.genomes[name][:40]) for name in dict.fromkeys(names)]
    reads = write_fasta(tmp_path / "q.fa", [(index, world.genomes[name][:40]) for index, name in enumerate(names)])
    result = classify(tmp_path / "r.h5", "-r", write_fasta(tmp_path / "r.fa", references), "-q", reads)
    calls = best_guesses(set_confidences(result, lambda _: [rng.random()]))
    true = [call["label"] if rng.random() < float(call["label_confidence"]) else rng.choice(names) for call in calls]
    (row,) = evaluate(result, "--truth", write_table(tmp_path / "t.tsv", [("id", "label"), *enumerate(true)]))
    cells = [(name, call["label"], float(call["label_confidence"])) for name, call in zip(true, calls)]
    expected = figures_by_scikit_learn(*map(np.array, zip(*cells)))
    assert {name: float(row[name]) for name in expected} == pytest.approx(expected, abs=1e-6)


def test_class_confusion_and_calibration_tables(world, result, truth):
    metrics = pytest.importorskip("sklearn.metrics")
    options = (result, "--truth", world.truth, "--min-confidence", 0.5, "--table")
    true, called = [row["phylum"] for row in truth], [row["phylum"] for row in export(result)]
    classes = [row for row in evaluate(*options, "classes") if row["label"] == "phylum"]
    expected = metrics.precision_recall_fscore_support(true, called, labels=[row["class"] for row in classes])
    for column, values in zip(("precision", "recall", "f1", "queries"), expected):
        assert [float(row[column]) for row in classes] == pytest.approx(values, abs=1e-6)
    cells = [row for row in evaluate(*options, "confusion") if row["label"] == "phylum"]
    assert {(row["truth"], row["call"]): int(row["queries"]) for row in cells} == Counter(zip(true, called))
    bins = [row for row in evaluate(*options, "calibration") if row["label"] == "phylum" and row["calls"] != "0"]
    assert sum(int(row["calls"]) for row in bins) == sum(map(bool, called))
    assert all(0.5 <= float(row["from"]) <= float(row["confidence"]) <= float(row["to"]) for row in bins)


def test_intervals_are_those_of_resampled_queries(world, result, truth):
    metrics = pytest.importorskip("sklearn.metrics")
    row = evaluate(result, "--truth", world.truth, "--bootstrap", 2000)[1]
    true, called = (np.array([each["phylum"] for each in rows]) for rows in (truth, best_guesses(result)))
    picks = np.random.default_rng(1).integers(len(true), size=(500, len(true)))
    resampled = {
        "accuracy": [np.mean(true[pick] == called[pick]) for pick in picks],
        "macro_f1": [metrics.f1_score(true[pick], called[pick], average="macro") for pick in picks],
    }
    for name, values in resampled.items():
        interval = [float(row[f"{name}_low"]), float(row[f"{name}_high"])]
        assert interval == pytest.approx(np.percentile(values, [2.5, 97.5]), abs=0.01)
    assert "accuracy_low" not in evaluate(result, "--truth", world.truth, "--bootstrap", 0)[0]


def test_json_holds_the_same_figures(world, result):
    objects = json.loads(ncdseq("evaluate", result, "--truth", world.truth, "--format", "json").stdout)
    for found, row in zip(objects, evaluate(result, "--truth", world.truth)):
        assert found == pytest.approx({k: v if k == "label" else float(v) for k, v in row.items()}, abs=1e-6)
    assert len(objects) == len(RANKS)


def test_a_truth_in_any_style_and_order_scores_the_same(tmp_path, world, result, truth, taxdump):
    expected = evaluate(result, "--truth", world.truth)
    lineages = "".join("{id},d__{superkingdom};p__{phylum};g__{genus}\r\n".format(**row) for row in truth[::-1])
    (tmp_path / "lineages.csv.gz").write_bytes(gzip.compress(lineages.encode()))
    assert evaluate(result, "--truth", tmp_path / "lineages.csv.gz") == expected
    assert rows_of(ncdseq("evaluate", result, "--truth", "-", input=lineages).stdout) == expected
    taxids = {line.split("\t")[2]: line.split("\t")[0] for line in (taxdump / "names.dmp").read_text().splitlines()}
    by_taxid = write_table(tmp_path / "taxids.tsv", [(row["id"], taxids[row["genus"]]) for row in truth])
    assert evaluate(result, "--truth", by_taxid, "--taxonomy", taxdump) == expected
    assert "--taxonomy" in refused("evaluate", result, "--truth", by_taxid)

    reads = write_fasta(tmp_path / "r.fa", [(taxids[row["genus"]], read[1]) for row, read in zip(truth, world.reads)])
    renamed = classify(tmp_path / "r.h5", *world.references, "--fraction", "1/3", "-q", reads)
    assert accuracies(evaluate(renamed, "--taxonomy", taxdump)) == accuracies(expected)


def test_a_truth_that_does_not_fit_is_never_scored_silently(tmp_path, world, result, truth):
    assert ncdseq("evaluate", result, "--truth", world.truth).stderr == ""
    strangers = [{**row, "id": f"other{index}"} for index, row in enumerate(truth[:7])]
    message = refused("evaluate", result, "--truth", write_truth(tmp_path / "none.tsv", strangers))
    assert all(part in message for part in ("none.tsv", "none of the 400", "read0", "other0"))
    done = ncdseq("evaluate", result, "--truth", write_truth(tmp_path / "some.tsv", truth[:300] + strangers))
    unmatched_queries, unmatched_rows = done.stderr.splitlines()
    assert "100 of the 400 queries" in unmatched_queries and "read300" in unmatched_queries
    assert "7 of the 307 rows" in unmatched_rows and "other0" in unmatched_rows
    assert rows_of(done.stdout)[0]["queries"] == "300"
    genes = write_table(tmp_path / "genes.tsv", [("id", "gene"), *((row["id"], "recA") for row in truth)])
    assert "none of the label columns" in refused("evaluate", result, "--truth", genes)
    assert "--truth is missing" in refused("evaluate", result)
    assert "overwrite" in refused("evaluate", result, "--truth", world.truth, "-o", world.truth)


def test_repeated_ids_take_their_rows_in_order(tmp_path, world):
    names = ["genome00", "genome01", "genome02"]
    reads = write_fasta(tmp_path / "r.fa", [("same", world.genomes[name][:126]) for name in names])
    result = classify(tmp_path / "r.h5", *world.references, "-q", reads)

    def truth_of(*genera):
        return "--truth", write_table(tmp_path / "t.tsv", [("id", "genus"), *(("same", f"Genus{i}") for i in genera)])

    assert float(evaluate(result, *truth_of(0, 1, 2))[0]["accuracy"]) == 1
    for agreeing in ((1,), (1, 1)):
        assert float(evaluate(result, *truth_of(*agreeing))[0]["accuracy"]) == pytest.approx(1 / 3, abs=1e-6)
    assert "more queries than rows" in refused("evaluate", result, *truth_of(0, 1))
    assert "fewer queries than rows" in refused("evaluate", result, *truth_of(0, 1, 2, 3))


def test_a_truth_may_name_the_query_files(tmp_path, world):
    result = classify(tmp_path / "r.h5", *world.references, "--sampling", "fragments", "-q", world.folder)
    assert [(row["queries"], float(row["accuracy"])) for row in evaluate(result, "--truth", world.labels)] == [
        ("12", 1)
    ] * 3


def test_a_contigs_number_is_no_taxid_where_its_file_has_a_row(tmp_path, world, taxdump):
    contigs = write_fasta(tmp_path / "genome03.fa", [(1, world.genomes["genome03"][:126])])
    result = classify(tmp_path / "r.h5", *world.references, "--sampling", "fragments", "-q", contigs)
    rows = evaluate(result, "--truth", world.labels, "--taxonomy", taxdump)
    assert [(row["queries"], row["accuracy"]) for row in rows] == [("1", "1.000000")] * 3


def test_no_queries_give_no_figures(tmp_path, world, database):
    result = classify(tmp_path / "r.h5", "--db", database, "-q", write_fasta(tmp_path / "none.fa", []))
    assert set(accuracies(evaluate(result, "--truth", world.truth)).values()) == {("0", "0", "", "")}


def test_exported_kraken_output_scores_as_its_result(tmp_path, world, result, taxdump):
    ncdseq("export", result, "--format", "kraken", "-o", tmp_path / "out.kraken")
    rows = evaluate(tmp_path / "out.kraken", "--truth", world.truth, "--taxonomy", taxdump)
    assert accuracies(rows) == accuracies(evaluate(result, "--truth", world.truth, "--min-confidence", 0.5))
    assert {row["calibration_error"] for row in rows} == {""}
    assert "--taxonomy" in refused("evaluate", tmp_path / "out.kraken", "--truth", world.truth)


def test_the_best_m8_hit_counts_and_a_query_without_one_is_no_call(tmp_path):
    hits = [("a", "t1", 50), ("b", "t2", 70), ("a", "t2", 90), ("b", "t1", 70)]
    m8 = write_table(tmp_path / "hits.m8", [(q, t, 0.9, *[1] * 7, 1e-9, bits) for q, t, bits in hits])
    labels = write_table(tmp_path / "labels.tsv", [("id", "gene"), ("t1", "gyrB"), ("t2", "recA")])
    truth = write_table(tmp_path / "truth.tsv", [("id", "gene"), *((query, "recA") for query in "abcd")])
    done = ncdseq("evaluate", m8, "--truth", truth, "--labels", labels)
    assert accuracies(rows_of(done.stdout)) == {"gene": ("4", "2", "0.500000", "0.666667")}
    assert "count as no call: c, d" in done.stderr
    assert "none of its 2 calls is in" in refused("evaluate", m8, "--truth", truth, "--labels", truth)
    m8.write_text(m8.read_text() + "c\tt1\n")
    assert "hits.m8: line 5" in refused("evaluate", m8, "--truth", truth, "--labels", labels)
    assert "labels.tsv: line 1: this is not" in refused("evaluate", labels, "--truth", truth)


@pytest.fixture
def all_genomes(tmp_path, world):
    return write_fasta(tmp_path / "all.fa", [(f"{name}_chromosome", bases) for name, bases in world.genomes.items()])


def assert_scored_as_named(rows, truth, named):
    """`named` has the name that the program itself printed for each read."""
    correct = sum(named.get(row["id"]) == row["genus"] for row in truth)
    assert correct > 0.9 * len(truth)
    assert (rows[-1]["label"], float(rows[-1]["accuracy"])) == ("genus", pytest.approx(correct / len(truth), abs=1e-6))


@needs("kraken2", "kraken2-build")
def test_kraken2_builds_on_the_taxdump_and_is_scored(tmp_path, world, truth, taxdump):
    taxids = dict(line.split("\t") for line in (taxdump / "seqid2taxid.map").read_text().splitlines())
    tagged = [(f"{name}|kraken:taxid|{taxids[f'{name}_chromosome']}", dna) for name, dna in world.genomes.items()]
    (tmp_path / "db").mkdir()
    (tmp_path / "db" / "taxonomy").symlink_to(taxdump)
    library = write_fasta(tmp_path / "tagged.fa", tagged)
    run("kraken2-build", "--db", tmp_path / "db", "--add-to-library", library, "--no-masking")
    run("kraken2-build", "--db", tmp_path / "db", "--build")
    output = tmp_path / "out.kraken"
    run("kraken2", "--db", tmp_path / "db", "--use-names", "--output", output, world.queries)
    named = {line.split("\t")[1]: line.split("\t")[2].split(" (")[0] for line in output.read_text().splitlines()}
    assert_scored_as_named(evaluate(output, "--truth", world.truth, "--taxonomy", taxdump), truth, named)


@needs("mmseqs")
def test_an_mmseqs2_search_is_scored(tmp_path, world, result, truth, all_genomes):
    m8 = tmp_path / "hits.m8"
    quick = ("--search-type", 3, "-k", 9, "--threads", 1)
    run("mmseqs", "easy-search", world.queries, all_genomes, m8, tmp_path / "scratch", *quick)
    hits = sorted((line.split("\t") for line in m8.read_text().splitlines()), key=lambda hit: float(hit[11]))
    named = {hit[0]: world.lineages[hit[1].split("_")[0]][2] for hit in hits}
    assert_scored_as_named(evaluate(m8, "--truth", world.truth, "--labels", result), truth, named)


@needs("mmseqs")
def test_mmseqs2_taxonomy_is_scored(tmp_path, world, truth, all_genomes):
    # Small taxids, as NCBI gives them.
    names = ["root", *sorted({name for lineage in world.lineages.values() for name in lineage})]
    taxid = {name: place + 1 for place, name in enumerate(names)}
    nodes = {1: (1, "no rank")}
    for lineage in world.lineages.values():
        nodes |= {taxid[name]: (taxid[up], rank) for name, up, rank in zip(lineage, ("root", *lineage), RANKS)}
    dump = tmp_path / "dump"
    dump.mkdir()
    write_table(dump / "nodes.dmp", [(node, "|", up, "|", rank, "|", "", "|") for node, (up, rank) in nodes.items()])
    write_table(dump / "names.dmp", [(taxid[n], "|", n, "|", "", "|", "scientific name", "|") for n in names])
    for empty in ("merged.dmp", "delnodes.dmp"):
        (dump / empty).touch()
    mapping = write_table(tmp_path / "map", [(f"{n}_chromosome", taxid[row[2]]) for n, row in world.lineages.items()])
    for step in (
        ("createdb", all_genomes, "targets"),
        ("createdb", world.queries, "queries"),
        ("createtaxdb", "targets", "scratch", "--ncbi-tax-dump", dump, "--tax-mapping-file", mapping),
        ("taxonomy", "queries", "targets", "calls", "scratch", "--search-type", 3, "-k", 9, "--threads", 1),
        ("createtsv", "queries", "calls", "calls.tsv"),
    ):
        run("mmseqs", *step, cwd=tmp_path)
    named = {line.split("\t")[0]: line.split("\t")[3] for line in (tmp_path / "calls.tsv").read_text().splitlines()}
    assert_scored_as_named(evaluate(tmp_path / "calls.tsv", "--truth", world.truth, "--taxonomy", dump), truth, named)


def test_collect_gives_each_points_figures_and_their_spread(tmp_path, world, truth):
    plan = tmp_path / "plan.toml"
    plan.write_text("[grid]\nseed = [1, 2, 3, 4]\nper-class = [20, 60]\n")
    sweep = ("sweep", plan, "-o", tmp_path / "out")
    for task in (1, 2, 4):
        ncdseq(*sweep, *world.references, "-q", world.queries, "--task", task)
    partial = write_truth(tmp_path / "truth.tsv", truth[:350])
    done = ncdseq(*sweep, "--collect", "--truth", partial)
    assert "unfinished tasks: 3" in done.stderr and done.stderr.count("50 of the 400") == 1
    rows = rows_of(done.stdout)
    assert [(row["task"], row["accuracy"]) for row in rows if row["status"] == "unfinished"] == [("3", "")] * 2
    setting = [row for row in rows if (row["per-class"], row["label"]) == ("60", "superkingdom")]
    for row in setting:
        assert evaluate(row["result"], "--truth", partial, "--bootstrap", 0)[0].items() <= row.items()
    values = [float(row["macro_f1"]) for row in setting]
    spread = [float(setting[0][name]) for name in ("seeds", "references", "macro_f1_mean", "macro_f1_sd")]
    assert spread == pytest.approx([3, 180, statistics.mean(values), statistics.stdev(values)], abs=2e-6)

    rows = rows_of(ncdseq(*sweep, "--collect").stdout)
    calls = export(rows[0]["result"])
    assert len(rows) == 8 and int(rows[0]["called"]) == sum(bool(call["superkingdom"]) for call in calls)
    distance = statistics.mean(float(call["distance"]) for call in calls)
    assert float(rows[0]["mean_distance"]) == pytest.approx(distance, abs=2e-6)
