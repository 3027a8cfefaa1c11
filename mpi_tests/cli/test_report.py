"""report: what a browser makes of the page."""

import html
import json
import os
import re
from collections import Counter
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from harness import best_guesses, export, ncdseq, refused, rows_of, write_fasta, write_table
from result_kit import classify, needs, run, set_confidences, uncertain_result
from sample_kit import RANKS

# Opens the page in a frame, uses its tree and its buttons, and prints what it holds once it is laid out.
INSPECTOR = """<iframe src="page.html" width="1300" height="900"></iframe><pre></pre><script>
onload = () => {
  const frame = frames[0], page = frame.document, all = (what, inside = page) => [...inside.querySelectorAll(what)];
  all("details").forEach(part => part.open = true);
  const within = (a, b) => a.left > b.left - 1 && a.right < b.right + 1 && a.top > b.top - 1 && a.bottom < b.bottom + 1;
  const tree = page.querySelector(".tree"), views = [];
  const look = () =>
    views.push(all("tbody tr", tree).filter(row => row.offsetHeight).map(row => row.cells[0].textContent));
  if (tree) {
    look();
    tree.querySelector("button")?.click();
    look();
    tree.querySelector("input").value = "VIRUS ";
    tree.querySelector("input").dispatchEvent(new Event("input"));
    look();
  }
  let saved;
  frame.Blob = function (parts) { saved = parts[0] };
  frame.URL.createObjectURL = () => "";
  frame.HTMLAnchorElement.prototype.click = () => {};
  document.querySelector("pre").textContent = JSON.stringify({
    tags: all("*").map(element => element.localName),
    attributes: [...new Set(all("*").flatMap(element => element.getAttributeNames()))],
    links: all("a").map(link => link.href),
    text: page.body.textContent,
    views,
    overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    clipped: all("svg text, svg .mark").filter(mark =>
      !within(mark.getBoundingClientRect(), mark.ownerSVGElement.getBoundingClientRect())).map(m => m.textContent),
    smallest: Math.min(12, ...all("svg text").map(x =>
      parseFloat(frame.getComputedStyle(x).fontSize) * x.ownerSVGElement.getScreenCTM().a)),
    cards: all(".card").map(card => ({
      title: card.querySelector("h3").textContent,
      caption: card.querySelector("p").textContent,
      rows: all("tbody tr", card).map(row => [...row.cells].map(cell => cell.textContent)),
      numbers: card.querySelector("a")?.href,
      picture: card.querySelector(".save") && (card.querySelector(".save").click(), saved),
      marks: all(".mark", card).map(mark => [mark.textContent, mark.getBoundingClientRect().width]),
      bands: all(".band", card).map(band => band.getBoundingClientRect().height),
    })),
  });
};
</script>"""
SVG = "{http://www.w3.org/2000/svg}"


def chromium(folder, page, *flags):
    flags += ("--headless", "--disable-background-networking", f"--user-data-dir={folder / 'profile'}")
    return run("chromium", *flags, *["--no-sandbox"] * (os.geteuid() == 0), (folder / page).as_uri())


@pytest.fixture
def browse(tmp_path):
    def inspect(*args):
        ncdseq("report", *args, "-o", tmp_path / "page.html")
        (tmp_path / "inspector.html").write_text(INSPECTOR)
        dom = chromium(tmp_path, "inspector.html", "--allow-file-access-from-files", "--dump-dom")
        page = json.loads(html.unescape(re.search("<pre>(.*)</pre>", dom, re.DOTALL).group(1)))
        assert page["tags"].count("script") == 1 and not {"img", "link", "iframe"} & set(page["tags"])
        assert not [name for name in page["attributes"] if name.startswith("on") or name == "src"]
        assert all(link.startswith("data:text/tab-separated-values;") for link in page["links"])
        assert not page["overflows"] and not page["clipped"] and page["smallest"] > 11.5
        for card in page["cards"]:
            assert bool(card["marks"]) == bool(card["picture"] and numbers_of(card) and texts_of(card))
        return page

    return inspect


def numbers_of(card):
    return rows_of(unquote(card["numbers"].split(",", 1)[1]))


def texts_of(card):
    """What its saved picture shows, which must be sound XML that needs nothing of the page."""
    assert "var(" not in card["picture"] and "currentColor" not in card["picture"]
    return ["".join(text.itertext()).strip() for text in ElementTree.fromstring(card["picture"]).iter(SVG + "text")]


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
    widths = dict(first_card(page, "Against the truth")["marks"])
    scale = max(widths.values()) / max(shares.values())
    assert widths == pytest.approx({bar: count * scale for bar, count in shares.items()}, abs=0.5)
    cells = dict(first_card(page, "Confusion")["marks"])
    for (row, column), count in Counter(zip(true, called)).items():
        assert f"{row}, {column}: {100 * count / true.count(row):.1f}%" in cells
    for title in ("Distances", "Confidence"):
        assert sum(int(tip.split(": ")[1]) for tip, _ in first_card(page, title)["marks"]) == 60
    assert first_card(page, "Calibration")["marks"]
    assert {"true", "predicted"} <= set(texts_of(first_card(page, "Against the truth")))
    mistakes = Counter((row, column) for row, column in zip(true, called) if row != column)
    assert {
        (row, column): int(count) for row, column, count, _ in first_card(page, "Commonest mistakes")["rows"]
    } == mistakes
    assert "The truth covers" not in page["text"]
    assert export(result, "manifest")[0]["reference"] in page["text"] and "ncdseq classify -r" in page["text"]


@needs("chromium")
def test_labels_and_paths_stay_text(tmp_path, browse, community):
    names = [
        "<script>alert(1)</script>",
        "x\"'><img src=x onerror=alert(1)>",
        "&amp; {} </title></svg>",
        "é" * 40,
        "=1+1",
    ]
    column = "<a>kind"
    labels = [("id", column), *((genome, names[i % 5]) for i, genome in enumerate(community.genomes))]
    truth = write_table(tmp_path / "truth.tsv", [("id", column), *((read, names[0]) for read, _ in community.reads)])
    options = ("-r", community.folder, "--labels", write_table(tmp_path / "<img>.tsv", labels), "-q", community.queries)
    paths = [set_confidences(classify(tmp_path / f"<script>{i}.h5", *options), lambda _: [1]) for i in range(2)]
    page = browse(*paths, "--truth", truth)
    assert all(text in page["text"] for text in (*names, column, "<img>.tsv", "<script>1"))
    compared = first_card(page, f"Samples by {column}")
    assert len(compared["marks"]) == 2 * (len(names) + 1)
    assert "'=1+1" in [row[column] for row in numbers_of(compared)]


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
    best = f"{max(mean for mean, _ in expected.values()):.3f}"
    assert f"best: {best}" in texts_of(chart) and best in chart["caption"]
    assert "no such folder" in refused("report", plan, "--results", tmp_path / "elsewhere")


@needs("chromium")
def test_every_taxon_is_in_a_tree_that_opens_and_is_searched(browse, world):
    page, calls = browse(world.result), export(world.result)
    counts = Counter(call[rank] for call in calls for rank in RANKS if call[rank])
    tree = {row[0]: row for row in first_card(page, "All taxa")["rows"]}
    assert {name: row[2] for name, row in tree.items() if row[2] != "0"} == {x: f"{n:,}" for x, n in counts.items()}
    assert (tree["Virus"][3], tree["Alpha one"][5], tree["Delta one"][5]) == ("0.40%", "present", "partial")
    at_first, closed, found = page["views"]
    assert {"Alpha one", "Viruses"} <= set(at_first) and "Virus one" not in at_first
    assert "Bacteria" in closed and "Alphaota" not in closed
    assert found == ["Viruses", "Virusota", "Virusceae", "Virus", "Virus one"]
    species = [(row["species"], row["status"], row["reads"]) for row in rows_of(ncdseq("profile", world.result).stdout)]
    assert [(x["species"], x["status"], x["reads"]) for x in numbers_of(first_card(page, "Species found"))] == species
    bars = first_card(page, "Composition")
    assert {row["superkingdom"]: int(row["reads"]) for row in numbers_of(bars)}.items() <= counts.items()
    assert "0.40% (20)" in texts_of(bars) and f"({sum(x['taxid'] == '0' for x in calls)})" in bars["caption"]


@needs("chromium")
def test_samples_are_compared_at_every_rank(tmp_path, browse, world):
    other = world.classify(tmp_path / "other.h5", write_fasta(tmp_path / "r.fa", world.reads[:500]))
    names = [f"a long name of a sample that differs only at its end {i}" for i in (1, 2)]
    page = browse(world.result, other, "--sample", *names)
    for rank in RANKS:
        card = first_card(page, f"Samples by {rank}")
        counts = Counter(call[rank] for call in export(other) if call[rank])
        assert {row[rank]: int(row[names[1]]) for row in numbers_of(card) if row[names[1]] != "0"} == counts
        assert {*names, f"{max(counts.values()) / 5:.1f}%"} <= set(texts_of(card))


@needs("chromium", "pdftotext")
def test_print_loses_no_row_column_or_legend(tmp_path, community, result):
    ncdseq("report", result, "--truth", community.truth, "-o", tmp_path / "page.html")
    chromium(tmp_path, "page.html", f"--print-to-pdf={tmp_path / 'page.pdf'}")
    words = run("pdftotext", "-layout", tmp_path / "page.pdf", "-").split()
    assert {row["reference"] for row in export(result, "manifest")} <= set(words)
    assert {row["genus"] for row in export(result)} - {""} <= set(words)
    # The last column of the classes' table, and the legend of true and predicted shares.
    assert words.count("predicted") >= 2 * len(community.RANKS) and "l1" in words


def test_captions_are_true(tmp_path, community, world, result):
    assert "<p>7 references." in ncdseq("report", world.result).stdout
    unlabelled = classify(tmp_path / "r.h5", "-r", community.folder, "-q", community.queries)
    page = ncdseq("report", unlabelled).stdout
    assert "have no labels" in page and "with confidence" not in page
    (tmp_path / "few.tsv").write_text("".join(community.truth.read_text().splitlines(keepends=True)[:11]))
    assert "covers 10 of 60 queries" in ncdseq("report", result, "--truth", tmp_path / "few.tsv").stdout


def test_without_a_truth_the_composition_is_that_of_the_exports(result):
    page = ncdseq("report", result).stdout
    for name, count in Counter(row["phylum"] for row in export(result) if row["phylum"]).items():
        assert f"<title>{name}, share: {100 * count / 60:.1f}%</title>" in page
    assert "Confusion" not in page and not re.search(r"https?:|url\(|@import", page)


@pytest.mark.parametrize("reads", [[], [("read0", "N" * 126)], [("read0", "")]])
def test_results_without_calls_are_drawn(tmp_path, community, database, result, reads):
    empty = classify(tmp_path / "r.h5", "--db", database, "-q", write_fasta(tmp_path / "r.fa", reads))
    for options in ((), (result, "--truth", community.truth)):
        page = ncdseq("report", empty, *options).stdout
        assert page.endswith("</html>\n") and not re.search(r"\b(nan|inf)\b", page)
    assert "overwrite" in refused("report", empty, "-o", empty)
