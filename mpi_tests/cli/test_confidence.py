"""Confidence means what it says, for queries whose kind the references have and for those that they lack."""

import random

import pytest
from harness import Community, best_guesses, export, mutate, ncdseq, random_dna, write_fasta, write_table


def calibration_gap(calls, column, is_right):
    return abs(sum(float(call[f"{column}_confidence"]) - is_right(call) for call in calls)) / len(calls)


def test_reads_of_known_genomes_are_sure_and_others_are_at_chance(tmp_path):
    rng = random.Random(1)
    genomes = {f"g{i}": random_dna(rng, 8000) for i in range(24)}
    labels = [("id", "superkingdom", "genus"), *((name, f"K{i % 4}", name) for i, name in enumerate(genomes))]
    known = [(name, mutate(rng, bases[i * 150 :][:126], 0.02)) for name, bases in genomes.items() for i in range(20)]
    novel = [(f"g{i % 24}", random_dna(rng, 126)) for i in range(600)]
    references = (
        "-r",
        write_fasta(tmp_path / "g.fa", genomes.items()),
        "--labels",
        write_table(tmp_path / "l.tsv", labels),
        *("--compressor", "gzip"),
    )
    for name, queries in (("known", known), ("novel", novel), ("both", known + novel)):
        ncdseq("classify", *references, "-q", write_fasta(tmp_path / "q.fa", queries), "-o", tmp_path / f"{name}.h5")
        calls = best_guesses(tmp_path / f"{name}.h5")
        assert calibration_gap(calls, "superkingdom", lambda c: c["superkingdom"] == f"K{int(c['id'][1:]) % 4}") < 0.1
        assert calibration_gap(calls, "genus", lambda call: call["genus"] == call["id"]) < 0.1
        assert all(float(call["genus_confidence"]) <= float(call["superkingdom_confidence"]) for call in calls)
    assert sum(call["genus"] != "" for call in export(tmp_path / "known.h5")) > 0.95 * len(known)
    assert sum(call["superkingdom"] != "" for call in export(tmp_path / "novel.h5")) < 0.05 * len(novel)
    # A query's confidence does not depend on its company.
    assert calls == best_guesses(tmp_path / "known.h5") + best_guesses(tmp_path / "novel.h5")


@pytest.mark.parametrize("compressor", ["gzip", "dna"])
def test_a_gene_of_no_known_family_gets_no_name(tmp_path, compressor):
    rng = random.Random(2)
    ancestors = [random_dna(rng, rng.randrange(400, 1200)) for _ in range(40)]
    genes = [(f"g{i}", mutate(rng, ancestors[i % 20], 0.04)) for i in range(200)]
    labels = write_table(tmp_path / "l.tsv", [("id", "gene"), *((f"g{i}", f"f{i % 20}") for i in range(200))])
    queries = [(f"f{i % 40}", mutate(rng, ancestors[i % 40], 0.04)) for i in range(120)]
    ncdseq(
        *("classify", "-r", write_fasta(tmp_path / "g.fa", genes), "--labels", labels, "--compressor", compressor),
        *("-q", write_fasta(tmp_path / "q.fa", queries), "-o", tmp_path / "r.h5"),
    )
    calls = export(tmp_path / "r.h5")
    assert [call["gene"] for call in calls] == [name if int(name[1:]) < 20 else "" for name, _ in queries]
    assert all(call["gene"] for call in best_guesses(tmp_path / "r.h5"))


@pytest.mark.parametrize("compressor", ["gzip", "dna"])
def test_a_calibration_kept_by_build_gives_the_confidences_of_a_fresh_one(tmp_path, compressor):
    community = Community(tmp_path, genome_length=17_000, read_count=40)
    build = ("build", *community.references, "--compressor", compressor)
    pairs = write_fasta(tmp_path / "pairs.fa", ((f"p{i // 2}", read) for i, (_, read) in enumerate(community.reads)))
    assert " to calibrate" in ncdseq(*build, "-o", tmp_path / "kept.h5").stderr
    assert "to calibrate" not in ncdseq(*build, "--no-calibration", "-o", tmp_path / "plain.h5").stderr
    for options, is_kept in (
        ((community.queries, "-k", 30), True),
        ((pairs, "--paired"), True),
        ((community.queries, "--strand", "forward"), compressor == "gzip"),
        ((community.queries, "--rule", "vote"), False),
    ):
        results = []
        for name in ("kept", "plain"):
            job = ("classify", "--db", tmp_path / f"{name}.h5", "-q", *options)
            log = ncdseq(*job, "--force", "-o", tmp_path / "r.h5").stderr
            assert ("to calibrate" not in log) == (is_kept and name == "kept")
            results.append(best_guesses(tmp_path / "r.h5"))
        assert results[0] == results[1]
        assert len({call["genus_confidence"] for call in results[0]}) > (5 if compressor == "gzip" else 1)
