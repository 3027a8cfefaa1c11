"""Checkpoints that PyTorch writes, and the forward pass against the oracle's."""

import os
import random
import zipfile

import h5py
import numpy as np
import pytest
from harness import best_guesses, export, ncdseq, random_dna, refused, reverse_complement, write_fasta, write_table
from hyena_oracle import LEVELS, PREFIX, as_pretrained, by_short_name, checkpoint, forward, torch
from neural_kit import needs_libtorch, weights_of

NARROW = {"layers": 2, "width": 6, "inner": 10, "filter_width": 4, "span": 2000, "classes": (2, 4, 7)}


def class_rows(counts):
    return [(level, i, f"{level}{i}") for level, count in zip(LEVELS, counts) for i in range(count)]


def import_job(folder, state, rows, **how):
    torch.save(state, folder / "ICCTax.pth", **how)
    table = write_table(folder / "classes.tsv", [("level", "id", "name", "parent")[: len(rows[0])], *rows])
    return ("import", folder / "ICCTax.pth", "--classes", table, "-o", folder / "model.h5")


def check_against_oracle(folder, state, sequences, windows_of, *options):
    """`windows_of` gives a sequence's windows, each with its weight."""
    queries = write_fasta(folder / "q.fa", enumerate(sequences))
    ncdseq("classify", "--model", folder / "model.h5", "-q", queries, "-o", folder / "r.h5", *options)
    weights = by_short_name(state)
    with h5py.File(folder / "r.h5") as result:
        confidences = result["calls/confidence"][:]
    rows = zip(sequences, best_guesses(folder / "r.h5"), export(folder / "r.h5", "embeddings"), confidences)
    for bases, call, embedding, confidence in rows:
        windows, shares = zip(*windows_of(bases.upper()))
        outputs = [[mean, *heads] for mean, heads in (forward(weights, window) for window in windows)]
        mean, *heads = (np.average(torch.stack(part), 0, shares) for part in zip(*outputs))
        np.testing.assert_allclose([float(value) for value in list(embedding.values())[1:]], mean, rtol=0, atol=1e-4)
        assert [call[level] for level in LEVELS] == [f"{level}{p.argmax()}" for level, p in zip(LEVELS, heads)]
        np.testing.assert_allclose(confidence, [p.max() for p in heads], rtol=0, atol=1e-4)
    assert len(confidences) == len(sequences)


@needs_libtorch
def test_the_published_size_equals_direct_convolution(tmp_path):
    state, rng = checkpoint(), random.Random(1)
    ncdseq(*import_job(tmp_path, state, class_rows((4, 44, 156))))
    trained = [values.size for name, values in weights_of(tmp_path / "model.h5").items() if "pos_emb" not in name]
    assert sum(trained) - 4 * 256 - 3 == 3_337_036, "without the decays and the level weights"
    sequences = [random_dna(rng, 700) + "NRY" + random_dna(rng, 900).lower(), random_dna(rng, 126)]
    check_against_oracle(tmp_path, state, sequences, lambda bases: [(bases[:1500], 1)], "--mode", "first-window")


def chunks(bases):
    return [(bases[: at + 1500][-1500:], len(bases[at : at + 1500])) for at in range(0, len(bases), 1500)]


def slides(bases):
    last = max(len(bases) - 1500, 0)
    return [(bases[at : at + 1500], 1) for at in [*range(0, last, 700), last]]


def both_strands(bases):
    return chunks(bases) + [(reverse_complement(window), share) for window, share in chunks(bases)]


@needs_libtorch
@pytest.mark.parametrize(
    ("windows_of", "options"),
    [(chunks, ()), (slides, ("--mode", "sliding", "--stride", 700)), (both_strands, ("--strand", "both"))],
)
def test_modes(tmp_path, windows_of, options):
    state, rng = checkpoint(**NARROW), random.Random(2)
    ncdseq(*import_job(tmp_path, state, class_rows(NARROW["classes"])))
    sequences = [random_dna(rng, 1500, 0.2) + random_dna(rng, extra, 0.8) for extra in (0, 1, 1400, 1900)]
    check_against_oracle(tmp_path, state, [*sequences, random_dna(rng, 40)], windows_of, *options)


@needs_libtorch
def test_parents_keep_a_lineage_consistent(tmp_path):
    state = checkpoint(**NARROW)
    odds = {"supk": (0.7, 0.3), "phyl": (0.15, 0.25, 0.5, 0.1), "genus": (0.005, 0.4, 0.5, 0.05, 0.01, 0.005, 0.03)}
    for decoder, probabilities in odds.items():
        state[f"{decoder}_decoder.output_transform.weight"].zero_()
        state[f"{decoder}_decoder.output_transform.bias"] = torch.tensor(probabilities).log()
    parents = ["", "", "superkingdom0", "superkingdom0", "superkingdom1", ""]
    parents += ["phylum0", "phylum1", "phylum2", "phylum1", "phylum2", "superkingdom0", ""]
    rows = [(*row, parent) for row, parent in zip(class_rows(NARROW["classes"]), parents)]
    rows[5], rows[-1] = ("phylum", 3, "unknown", ""), ("genus", 6, "Unknown", "")
    ncdseq(*import_job(tmp_path, state, rows))
    queries = write_fasta(tmp_path / "q.fa", [("q", "ACGT" * 9)])
    ncdseq("classify", "--model", tmp_path / "model.h5", "-q", queries, "-o", tmp_path / "r.h5")
    (call,) = best_guesses(tmp_path / "r.h5")
    assert [(call[level], call[f"{level}_confidence"]) for level in LEVELS] == [
        ("superkingdom0", "0.7000"),
        ("phylum1", "0.2500"),
        ("genus1", "0.2500"),
    ]
    assert "superkingdom0" in ncdseq("export", tmp_path / "r.h5", "--format", "kreport").stdout
    assert "phylum1" in ncdseq("report", tmp_path / "r.h5", "--min-confidence", 0, "-o", "-").stdout


@pytest.mark.parametrize("protocol", [2, 4])
def test_every_tensor_arrives(tmp_path, protocol):
    state = checkpoint(**NARROW)
    state[PREFIX + "ln_f.bias"] = torch.nn.Parameter(torch.arange(9.0)[3:], requires_grad=False)
    done = ncdseq(*import_job(tmp_path, state, class_rows(NARROW["classes"]), pickle_protocol=protocol))
    assert "no parent column" in done.stderr
    expected, found = by_short_name(state), weights_of(tmp_path / "model.h5")
    assert not found.pop("level_weights").any()
    for name, values in found.items():
        np.testing.assert_array_equal(values, expected[name][:1502] if "pos_emb" in name else expected[name], name)
    assert "filter-span       2000" in ncdseq("info", tmp_path / "model.h5").stdout


@needs_libtorch
def test_training_starts_from_a_backbone(community, tmp_path):
    state = checkpoint(**NARROW)
    torch.save(as_pretrained(state), tmp_path / "weights.ckpt")
    job = ("train", *community.references, "--window", 200, "--steps", 1, "--learning-rate", 0)
    ncdseq(*job, "--backbone", tmp_path / "weights.ckpt", "-o", tmp_path / "first.h5")
    ncdseq(*job, "--backbone", tmp_path / "first.h5", "--seed", 2, "-o", tmp_path / "second.h5")
    for name, values in weights_of(tmp_path / "second.h5").items():
        if name.startswith(("layers", "ln_f", "embeddings")):
            np.testing.assert_array_equal(values, by_short_name(state)[name][: len(values)], name)
    assert "is 6" in refused(*job, "--backbone", tmp_path / "weights.ckpt", "--width", 8, "-o", tmp_path / "third.h5")
    assert "train --backbone" in refused(*import_job(tmp_path, as_pretrained(state), class_rows((1,))))


def test_pickled_code_is_refused_and_not_run(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    message = refused(*import_job(tmp_path, {**checkpoint(**NARROW), "x": MakesFolder()}, class_rows((2, 4, 7))))
    assert "ICCTax.pth" in message and "posix.mkdir" in message
    assert not (tmp_path / "ran").exists() and not (tmp_path / "model.h5").exists()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (None, "mlp.fc2.weight is missing"),
        (lambda tensor: tensor.t(), "is 10 by 6, and 6 by 10 is needed"),
        (lambda tensor: tensor.half(), "32-bit floats"),
        (lambda tensor: tensor / 0, "not finite"),
    ],
)
def test_a_bad_tensor_is_named(tmp_path, change, cause):
    state, name = checkpoint(**NARROW), PREFIX + "layers.1.mlp.fc2.weight"
    tensor = state.pop(name)
    state.update({name: change(tensor)} if change else {})
    assert cause in refused(*import_job(tmp_path, state, class_rows(NARROW["classes"])))


@needs_libtorch
def test_the_published_classes_need_no_table(tmp_path):
    torch.save(checkpoint(**NARROW), tmp_path / "other.pth")
    assert "with --classes" in refused("import", tmp_path / "other.pth", "-o", tmp_path / "model.h5")
    state = checkpoint(**{**NARROW, "classes": (4, 44, 156)})
    for decoder, favourite in (("supk", 1), ("phyl", 34), ("genus", 150)):
        state[f"{decoder}_decoder.output_transform.weight"].zero_()
        state[f"{decoder}_decoder.output_transform.bias"][favourite] = 20
    torch.save(state, tmp_path / "ICCTax.pth")
    ncdseq("import", tmp_path / "ICCTax.pth", "-o", tmp_path / "model.h5")
    queries = write_fasta(tmp_path / "q.fa", [("q", "ACGT" * 9)])
    ncdseq("classify", "--model", tmp_path / "model.h5", "-q", queries, "-o", tmp_path / "r.h5")
    (row,) = export(tmp_path / "r.h5", "qiime")
    assert row["Taxon"].replace(" ", "") == "d__Bacteria;p__Proteobacteria;g__Vibrio"


def test_a_bad_table_of_classes_is_refused(tmp_path):
    state, rows = checkpoint(**NARROW), class_rows(NARROW["classes"])
    for bad, cause in [
        (rows[:-1], "6 classes of genus, and the weights have 7"),
        ([*rows, rows[0]], "line 15: superkingdom 0 is listed twice"),
        ([*rows, ("genus", 7, "more")], "not from 0 to 6"),
        ([*rows, ("species", 0, "more")], "the level 'species'"),
        ([(*row, "nobody") for row in rows], "'nobody', is no class of a higher level"),
    ]:
        assert cause in refused(*import_job(tmp_path, state, bad))


def test_damage_is_refused_or_harmless(tmp_path):
    job = import_job(tmp_path, checkpoint(**NARROW), class_rows(NARROW["classes"]))
    path, rng = job[1], random.Random(3)
    whole = path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    path.write_bytes(whole[: len(whole) // 2])
    assert "ZIP archive" in refused(*job)
    flipped = bytearray(whole)
    flipped[whole.index(max(members.values(), key=len)) + 9] ^= 1
    path.write_bytes(flipped)
    assert "is damaged" in refused(*job)

    statuses = set()
    for _ in range(40):
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in members.items():
                changed = bytearray(content)
                if name.endswith("data.pkl"):
                    changed[rng.randrange(len(changed))] = rng.randrange(256)
                archive.writestr(name, changed)
        statuses.add(ncdseq(*job, "--force", status=None, errors="replace").returncode)
    assert statuses - {0} == {2}
