"""report: what a browser makes of the page."""

import html
import json
import os
import re
from collections import Counter

import pytest
from harness import best_guesses, export, ncdseq, refused, rows_of, write_fasta, write_table
from result_kit import classify, needs, run, set_confidences, uncertain_result

# Opens the page in a frame, as the page itself allows no scripts, and prints what it holds once it is laid out.
INSPECTOR = """<iframe src="page.html" width="1300" height="900"></iframe><pre></pre><script>
onload = () => {
  const page = frames[0].document, all = (what, inside = page) => [...inside.querySelectorAll(what)];
  all("details").forEach(part => part.open = true);
  const within = (a, b) => a.left > b.left - 1 && a.right < b.right + 1 && a.top > b.top - 1 && a.bottom < b.bottom + 1;
  document.querySelector("pre").textContent = JSON.stringify({
    tags: [...new Set(all("*").map(element => element.localName))],
    attributes: [...new Set(all("*").flatMap(element => element.getAttributeNames()))],
    text: page.body.textContent,
    overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    clipped: all("svg text, svg .mark").filter(mark =>
      !within(mark.getBoundingClientRect(), mark.ownerSVGElement.getBoundingClientRect())).map(m => m.textContent),
    cards: all(".card").map(card => ({
      title: card.querySelector("h3").textContent,
      marks: all(".mark", card).map(mark => [mark.textContent, mark.getBoundingClientRect().width]),
      bands: all(".band", card).map(band => band.getBoundingClientRect().height),
    })),
  });
};
</script>"""


@pytest.fixture
def browse(tmp_path):
    def inspect(*args):
        ncdseq("report", *args, "-o", tmp_path / "page.html")
        (tmp_path / "inspector.html").write_text(INSPECTOR)
        flags = ["--headless", "--disable-background-networking", "--allow-file-access-from-files", "--dump-dom"]
        flags += [f"--user-data-dir={tmp_path / 'profile'}", *["--no-sandbox"] * (os.geteuid() == 0)]
        dom = run("chromium", *flags, (tmp_path / "inspector.html").as_uri())
        page = json.loads(html.unescape(re.search("<pre>(.*)</pre>", dom, re.DOTALL).group(1)))
        assert not {"script", "img", "link", "iframe", "a"} & set(page["tags"])
        assert not [name for name in page["attributes"] if name.startswith("on") or name in ("src", "href")]
        assert not page["overflows"] and not page["clipped"]
        return page

    return inspect


def first_card(page, title):
    return next(card for card in page["cards"] if card["title"] == title)


@pytest.fixture(scope="module")
def result(community, tmp_path_factory):
    return uncertain_result(tmp_path_factory.mktemp("report"), community)


@needs("chromium")
def test_a_result_is_drawn_beside_its_truth(browse, community, result):
    page = browse(result, "--truth", community.truth)
    true = [row["superkingdom"] for row in rows_of(community.truth.read_text())]
    called = [row["superkingdom"] for row in best_guesses(result)]
    shares = {
        f"{name}, {series}: {100 * count / 60:.1f}%": count
        for series, names in (("true", true), ("predicted", called))
        for name, count in Counter(names).items()
    }
    widths = dict(first_card(page, "Composition")["marks"])
    scale = max(widths.values()) / max(shares.values())
    assert widths == pytest.approx({bar: count * scale for bar, count in shares.items()}, abs=0.5)
    cells = dict(first_card(page, "Confusion")["marks"])
    for (row, column), count in Counter(zip(true, called)).items():
        assert f"{row}, {column}: {100 * count / true.count(row):.1f}%" in cells
    for title in ("Distances", "Confidence"):
        assert sum(int(tip.split(": ")[1]) for tip, _ in first_card(page, title)["marks"]) == 60
    assert first_card(page, "Calibration")["marks"]
    assert export(result, "manifest")[0]["reference"] in page["text"] and "ncdseq classify -r" in page["text"]


@needs("chromium")
def test_labels_and_paths_stay_text(tmp_path, browse, community):
    names = ["<script>alert(1)</script>", "x\"'><img src=x onerror=alert(1)>", "&amp; {} </title></svg>", "é" * 40]
    column = "<a>kind"
    labels = [("id", column), *((genome, names[i % 4]) for i, genome in enumerate(community.genomes))]
    truth = write_table(tmp_path / "truth.tsv", [("id", column), *((read, names[0]) for read, _ in community.reads)])
    options = ("-r", community.folder, "--labels", write_table(tmp_path / "<img>.tsv", labels), "-q", community.queries)
    paths = [set_confidences(classify(tmp_path / f"<script>{i}.h5", *options), lambda _: [1]) for i in range(2)]
    page = browse(*paths, "--truth", truth)
    assert all(text in page["text"] for text in (*names, column, "<img>.tsv", "<script>1"))
    assert len(first_card(page, f"Samples by {column}")["marks"]) == 2 * (len(names) + 1)


@needs("chromium")
def test_a_sweep_is_drawn_with_bands(tmp_path, browse, community):
    plan = tmp_path / "plan.toml"
    grid = 'seed = [1, 2, 3]\nper-class = [5, 60]\nrule = ["nearest", "average"]'
    plan.write_text(f'output = "{tmp_path / "out"}"\n[grid]\n{grid}\n')
    for task in (1, 2):
        ncdseq("sweep", plan, *community.references, "-q", community.queries, "--task", task)
    page = browse(plan, "--truth", community.truth)
    expected = {
        "rule {rule} at {references}: ".format(**row): (float(row["accuracy_mean"]), float(row["accuracy_sd"]))
        for row in rows_of(ncdseq("sweep", plan, "--collect", "--truth", community.truth).stdout)
        if row["label"] == "superkingdom"
    }
    chart = first_card(page, "accuracy against references")
    assert {tip for tip, _ in chart["marks"]} == {f"{at}{mean:.3f} ± {sd:.3f}" for at, (mean, sd) in expected.items()}
    assert len(chart["bands"]) == 2 and min(chart["bands"]) > 0
    assert "Unfinished tasks: 3" in page["text"]
    assert "mean distance against references" in ncdseq("report", plan).stdout
    assert "Unfinished tasks: 1, 2, 3" in ncdseq("report", plan, "--results", tmp_path / "elsewhere").stdout


def test_without_a_truth_the_composition_is_that_of_the_exports(result):
    page = ncdseq("report", result).stdout
    for name, count in Counter(row["phylum"] or "(no call)" for row in export(result)).items():
        assert f"<title>{name}, share: {100 * count / 60:.1f}%</title>" in page
    assert "Confusion" not in page and not re.search(r"https?:|url\(|@import", page)


@pytest.mark.parametrize("reads", [[], [("read0", "N" * 126)], [("read0", "")]])
def test_results_without_calls_are_drawn(tmp_path, community, database, result, reads):
    empty = classify(tmp_path / "r.h5", "--db", database, "-q", write_fasta(tmp_path / "r.fa", reads))
    for options in ((), (result, "--truth", community.truth)):
        page = ncdseq("report", empty, *options).stdout
        assert page.endswith("</html>\n") and not re.search(r"\b(nan|inf)\b", page)
    assert "overwrite" in refused("report", empty, "-o", empty)
