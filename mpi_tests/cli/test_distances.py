"""Neighbours and calls against brute force."""

import platform
import random
from collections import Counter, defaultdict
from fractions import Fraction

import h5py
import oracle
import pytest
from harness import (
    answers,
    best_guesses,
    export,
    mutate,
    ncdseq,
    random_dna,
    refused,
    reverse_complement,
    write_fasta,
    write_table,
)


def by_query(hits):
    grouped = defaultdict(list)
    for hit in hits:
        grouped[hit["query"]].append(hit)
    return grouped


def check_hits(hits, expected, k):
    """`expected` holds every reference's distance; which of several equally near ones is listed is left open."""
    assert [hit["place"] for hit in hits] == [str(place + 1) for place in range(min(k, len(expected)))]
    assert len({hit["reference"] for hit in hits}) == len(hits)
    assert [expected[hit["reference"]] for hit in hits] == sorted(expected.values())[:k]
    assert [hit["distance"] for hit in hits] == [f"{float(expected[hit['reference']]):.6f}" for hit in hits]


@pytest.fixture(scope="module")
def fragments(community, database):
    sequences = {f"{name}_chromosome": bases for name, bases in community.genomes.items()}
    return oracle.fragments_of(export(database, "manifest"), sequences)


def lineage(community, reference):
    return community.lineages[reference.split("_chromosome")[0]]


@pytest.mark.parametrize("compressor", ["gzip", "bzip2", "lzma"])
@pytest.mark.parametrize("strand", ["forward", "both"])
def test_whole_records_of_mixed_lengths(tmp_path, compressor, strand):
    rng = random.Random(2)
    genes = {f"g{i}": random_dna(rng, rng.choice([5, 40, 333, 1500])) for i in range(9)}
    genes["odd"] = "NNNN" + genes["g3"] + "RYKMN" + "A" * 300 + "N"
    queries = {f"q{name}": mutate(rng, bases, 0.05) for name, bases in list(genes.items())[4:]}
    queries["turned"] = reverse_complement(genes["odd"])
    result = tmp_path / "r.h5"
    ncdseq(
        *("classify", "-r", write_fasta(tmp_path / "g.fa", genes.items()), "--compressor", compressor, "-k", 100),
        *("-q", write_fasta(tmp_path / "q.fa", queries.items()), "--strand", strand, "--sampling", "whole"),
        *("-o", result),
    )
    measure = oracle.ncd if strand == "forward" else oracle.distance
    hits = by_query(export(result, "hits"))
    for name, bases in queries.items():
        expected = {gene: measure(bases, text, compressor) for gene, text in genes.items()}
        check_hits(hits[name], expected, 100)
        for hit in hits[name]:
            forward = oracle.ncd(bases, genes[hit["reference"]], compressor)
            assert hit["strand"] == ("+" if forward == expected[hit["reference"]] else "-")
    # Without labels a reference's id is its label, and nothing is withheld.
    for call in export(result):
        nearest = hits[call["id"]][0]["reference"] if int(call["length"]) >= 10 else ""
        assert (call["label"], call["label_confidence"]) == (nearest, "")


@pytest.mark.parametrize("rule, k", [("nearest", 5), ("vote", 4), ("vote", 7)])
def test_nearest_and_vote(tmp_path, community, database, fragments, rule, k):
    result = tmp_path / "r.h5"
    ncdseq("classify", "--db", database, "-q", community.queries, "--rule", rule, "-k", k, "-o", result)
    hits = by_query(export(result, "hits"))
    for (name, bases), call in zip(community.reads, best_guesses(result)):
        check_hits(hits[name], {each: oracle.distance(bases, text) for each, text in fragments.items()}, k)
        voters = [lineage(community, hit["reference"]) for hit in hits[name]][: 1 if rule == "nearest" else k]
        for depth, rank in enumerate(community.RANKS):
            assert call[rank] == oracle.vote([voter[depth] for voter in voters])
            voters = [voter for voter in voters if voter[depth] == call[rank]]
        assert (call["id"], call["length"], call["distance"]) == (name, "126", hits[name][0]["distance"])


@pytest.mark.parametrize("group, depth", [("genome", 2), ("superkingdom", 0), ("phylum", 1)])
def test_average_takes_all_references(tmp_path, community, database, fragments, group, depth):
    result = tmp_path / "r.h5"
    ncdseq(
        "classify", "--db", database, "-q", community.queries, "--rule", "average", "--group-by", group, "-o", result
    )
    for (_, bases), call in zip(community.reads, best_guesses(result)):
        terms = defaultdict(list)
        for name, text in fragments.items():
            terms[lineage(community, name)[: depth + 1]].append(round(oracle.distance(bases, text) * 2**32))
        mean, best = min((Fraction(sum(each), len(each)), name) for name, each in terms.items())
        assert [call[rank] for rank in community.RANKS] == [*best, "", ""][:3]
        assert call["distance"] == f"{float(mean / 2**32):.6f}"


def test_windows_are_scored_apart_and_all_weigh_in_the_call(tmp_path, community, database, fragments):
    rng = random.Random(3)
    # One exact window from one genome is the nearest hit, and four rougher ones from another outvote it.
    chimera = community.genomes["genome00"][126:252] + mutate(rng, community.genomes["genome01"][252:756], 0.03)
    queries = {"chimera": chimera + "N" * 756, "ragged": community.genomes["genome02"][7:400], "short": chimera[:251]}
    result = tmp_path / "r.h5"
    ncdseq("classify", "--db", database, "-q", write_fasta(tmp_path / "q.fa", queries.items()), "-o", result)
    hits = by_query(export(result, "hits"))
    for name, bases in queries.items():
        parts = oracle.windows(bases, 126)
        check_hits(hits[name], {r: min(oracle.distance(p, text) for p in parts) for r, text in fragments.items()}, 5)
    assert hits["chimera"][0]["reference"] == "genome00_chromosome:126-252"
    assert best_guesses(result)[0]["genus"] == "Genus1"


def test_mates_count_as_one_query(tmp_path, community, database, fragments):
    pairs = list(zip(community.reads[:5], community.reads[5:10]))
    files = [
        write_fasta(tmp_path / f"mate{mate}.fa", [(f"p{i}/{mate + 1}", pair[mate][1]) for i, pair in enumerate(pairs)])
        for mate in (0, 1)
    ]
    result = tmp_path / "r.h5"
    assert "--paired" in refused("classify", "--db", database, "-q", *files, "-o", result)
    ncdseq("classify", "--db", database, "-q", *files, "--paired", "-o", result)
    assert [(call["id"], call["length"]) for call in export(result)] == [(f"p{i}", "252") for i in range(5)]
    hits = by_query(export(result, "hits"))
    for i, pair in enumerate(pairs):
        expected = {name: min(oracle.distance(mate[1], text) for mate in pair) for name, text in fragments.items()}
        check_hits(hits[f"p{i}"], expected, 5)


def test_ties_favour_no_reference_no_order_and_no_strand(tmp_path):
    rng = random.Random(4)
    gene = random_dna(rng, 200)
    twins = [(name, gene) for name in "abcd"]
    reads = [(f"q{i}", mutate(rng, gene, 0.1)) for i in range(400)]
    labels = write_table(tmp_path / "l.tsv", [("id", "kind"), *((name, name) for name in "abcd")])

    def kinds(name, references, queries):
        ncdseq(
            *("classify", "-r", write_fasta(tmp_path / f"{name}.fa", references), "--labels", labels),
            *("-q", write_fasta(tmp_path / "q.fa", queries), "-o", tmp_path / f"{name}.h5"),
        )
        return [call["kind"] for call in best_guesses(tmp_path / f"{name}.h5")]

    calls = kinds("plain", twins, reads)
    assert all(70 <= Counter(calls)[name] <= 130 for name in "abcd")
    assert kinds("reordered", twins[::-1], reads) == calls
    assert kinds("turned", twins, [(name, reverse_complement(bases)) for name, bases in reads]) == calls


def test_unusable_queries_are_scored_but_not_called(tmp_path, database):
    queries = write_fasta(
        tmp_path / "q.fa", [("empty", ""), ("tiny", "ACGTACGTA"), ("n", "N" * 126), ("ten", "ACGTTGCAAC")]
    )
    ncdseq("classify", "--db", database, "-q", queries, "-o", tmp_path / "r.h5")
    calls, hits = answers(tmp_path / "r.h5")
    assert [(call["distance"] != "", call["genus"] != "") for call in calls] == [(0, 0), (1, 0), (1, 0), (1, 1)]
    assert list(by_query(hits)) == ["tiny", "n", "ten"]


def test_plain_h5py_reads_what_export_shows(tmp_path, community, database):
    ncdseq("classify", "--db", database, "-q", community.queries, "-o", tmp_path / "r.h5")
    calls = best_guesses(tmp_path / "r.h5")
    with h5py.File(tmp_path / "r.h5") as result:
        names = result["labels/name"].asstr()[:]
        column = list(result["labels/columns"].asstr()).index("genus")
        assert result.attrs["format_version"] == 2
        assert list(result["queries/id"].asstr()) == [call["id"] for call in calls]
        assert list(names[result["calls/label"][:, column]]) == [call["genus"] for call in calls]
        assert [f"{value:.6f}" for value in result["hits/distance"][:, 0]] == [call["distance"] for call in calls]
        assert result["hits/distance"].compression == "gzip"
        assert sorted(result["manifest/by_class"]) == ["Archaea", "Bacteria", "Viruses"]


@pytest.mark.parametrize("strand", ["forward", "both"])
@pytest.mark.parametrize("options", [(), ("-t", 2, "--tile-references", 90)])
def test_no_near_reference_is_lost_among_many_far_ones(tmp_path, strand, options):
    """Far pairs get only a floor under their size, and equal queries are scored once."""
    rng = random.Random(1)
    references = {f"r{i}": random_dna(rng, rng.randint(110, 140)) for i in range(400)}
    distinct = [random_dna(rng, 126) for _ in range(40)] + [mutate(rng, references["r399"], 0.1)]
    queries = {f"q{i}": bases for i, bases in enumerate(distinct + rng.choices(distinct, k=30))}
    inputs = (
        "-r",
        write_fasta(tmp_path / "r.fa", references.items()),
        "-q",
        write_fasta(tmp_path / "q.fa", queries.items()),
    )
    ncdseq("classify", *inputs, "--compressor", "gzip", "--strand", strand, *options, "-o", tmp_path / "out.h5")
    hits = by_query(export(tmp_path / "out.h5", "hits"))
    measure = oracle.ncd if strand == "forward" else oracle.distance
    expected = {query: {name: measure(query, bases) for name, bases in references.items()} for query in distinct}
    for name, bases in queries.items():
        check_hits(hits[name], expected[bases], 5)


def test_sequences_beyond_the_window_are_exact_and_warned_of(tmp_path):
    rng = random.Random(1)
    genome = random_dna(rng, 40_000)
    sequences = {"genome": genome, "strain": mutate(rng, genome, 0.01), "gene": genome[:900]}
    path = write_fasta(tmp_path / "all.fa", sequences.items())
    job = ("--compressor", "gzip", "--sampling", "whole", "--strand", "forward", "--force", "-o", tmp_path / "out.h5")
    assert (
        "even equal sequences of that length get a distance near 1"
        in ncdseq("classify", "-r", path, "-q", path, *job).stderr
    )
    for name, hits in by_query(export(tmp_path / "out.h5", "hits")).items():
        check_hits(hits, {other: oracle.ncd(sequences[name], bases) for other, bases in sequences.items()}, 5)
    assert "2 of the 3 references are longer" in ncdseq("distance", "-r", path, "--compressor", "gzip").stderr


def test_by_default_sequences_beyond_the_window_are_near_their_relatives(tmp_path):
    rng = random.Random(1)
    phage = random_dna(rng, 40_000)
    path = write_fasta(
        tmp_path / "all.fa",
        [("phage", phage), ("strain", mutate(rng, phage, 0.01)), ("other", random_dna(rng, 40_000))],
    )
    done = ncdseq("distance", "-r", path)
    assert "compressor: dna" in done.stderr and "warning" not in done.stderr
    name, *distances = done.stdout.splitlines()[1].split("\t")
    assert name == "phage" and float(distances[1]) < 0.6 and float(distances[2]) > 0.9
    for said in ("compressor: dna", "finished"):
        assert said in ncdseq("distance", "-r", path, "-o", tmp_path / "matrix.h5").stderr
    assert "compressor: dna" in ncdseq("classify", "-r", path, "-q", path, "-o", tmp_path / "out.h5").stderr


def test_an_older_instruction_set_gives_the_same_result(tmp_path, community, database):
    job = ("classify", "--db", database, "-q", community.queries, "-o")
    older = "SSE4" if platform.machine() == "x86_64" else "NEON"
    ncdseq(*job, tmp_path / "best.h5")
    ncdseq(*job, tmp_path / "older.h5", env={"NCDSEQ_INSTRUCTION_SET": older})
    assert answers(tmp_path / "older.h5") == answers(tmp_path / "best.h5")
    assert older in ncdseq("--version", env={"NCDSEQ_INSTRUCTION_SET": older}).stdout
    assert "no kernels for AVX9" in refused(*job, tmp_path / "none.h5", env={"NCDSEQ_INSTRUCTION_SET": "AVX9"})
