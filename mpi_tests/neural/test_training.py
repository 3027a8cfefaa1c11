"""The steps that training takes, under any layout and through restarts."""

import itertools
import math
import random
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from harness import NCDSEQ, ROOT, export, ncdseq, random_dna, refused, reverse_complement, write_fasta, write_table
from neural_kit import SMALL, classes_of, flat_weights, needs_libtorch, train, weights_of


def test_without_libtorch_it_says_what_to_install(community, tmp_path):
    assert "libtorch" not in subprocess.run(["ldd", NCDSEQ], capture_output=True, text=True, check=True).stdout
    alone = shutil.copy(NCDSEQ, tmp_path)
    done = subprocess.run([alone, "train", *community.references, "-o", tmp_path / "m.h5"], capture_output=True)
    assert done.returncode == 2 and b"install libtorch-dev" in done.stderr


@needs_libtorch
@pytest.mark.parametrize(
    "off", [(), ("--cross-entropy", 0), ("--centre-loss", 0), ("--strand-loss", 0), ("--level-weights", "fixed")]
)
def test_two_steps_equal_pytorchs(tmp_path, off):
    """Each genome is one window, so a step has only four windows to choose from, and one choice must match."""
    from hyena_oracle import filter_inputs, forward, torch

    rng, window, rate = random.Random(4), 12, 0.05
    genomes = [random_dna(rng, window) for _ in range(2)]
    labels = write_table(tmp_path / "labels.tsv", [("id", "superkingdom", "genus"), ("g0", "A", "a"), ("g1", "B", "b")])
    job = ("train", "-r", write_fasta(tmp_path / "r.fa", zip(("g0", "g1"), genomes)), "--labels", labels, *SMALL[2:])
    job += (
        "--window",
        window,
        "--min-windows",
        1,
        "--batch-size",
        1,
        "--dropout",
        0,
        "--steps",
        2,
        "--filter-period",
        50,
    )
    job += ("--filter-rate", 0.5)
    factors = {"--cross-entropy": 1, "--centre-loss": 0.3, "--strand-loss": 20, "--level-weights": "learnt"}
    factors.update([off] if off else [])
    job += tuple(itertools.chain(*factors.items()))
    ncdseq(*job, "--learning-rate", 0, "-o", tmp_path / "start.h5")
    ncdseq(*job, "--learning-rate", rate, "-o", tmp_path / "end.h5")
    start, end = weights_of(tmp_path / "start.h5"), weights_of(tmp_path / "end.h5")
    np.testing.assert_allclose(start["layers.0.mixer.filter_fn.pos_emb.z"], filter_inputs(50, window + 2), atol=1e-6)
    assert classes_of(tmp_path / "end.h5") == {"superkingdom": ["A", "B"], "genus": ["a", "b"]}

    def error_after(choices):
        weights = {name: torch.tensor(values).double() for name, values in start.items()}
        trained = {name: w.requires_grad_() for name, w in weights.items() if "pos_emb" not in name}
        del trained["layers.0.mixer.filter_fn.modulation.deltas"]
        weights["layers.0.mixer.filter_fn.modulation.deltas"].requires_grad_(False)
        decays = {name: w.dim() == 2 and "filter" not in name for name, w in trained.items()}
        optimiser = torch.optim.AdamW(
            [{"params": w, "weight_decay": 0.1 * decays[name]} for name, w in trained.items()]
        )
        centres = torch.zeros(2, 8, dtype=torch.float64)
        for share, (genome, bases) in zip((0.1, 0.55 + 0.45 * math.cos(math.pi * 0.49 / 0.99)), choices):
            embedding, heads = forward(weights, bases, window)
            loss = 0
            for p, other, s in zip(
                heads, forward(weights, reverse_complement(bases), window)[1], weights["level_weights"]
            ):
                level = -factors["--cross-entropy"] * p[genome].log()
                level = level + factors["--centre-loss"] * (embedding - centres[genome]).square().sum() / 2
                level = level + factors["--strand-loss"] * (p * (p / other).log()).sum()
                loss = loss + (level * (-s).exp() + s if factors["--level-weights"] == "learnt" else level)
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(trained.values(), 1)
            for name, group in zip(trained, optimiser.param_groups):
                group["lr"] = rate * share * (0.5 if "implicit_filter" in name else 1)
            optimiser.step()
            centres[genome] -= 0.5 * (centres[genome] - embedding.detach()) / 2
        return max(np.abs(weights[name].detach().numpy() - end[name]).max() for name in end)

    windows = [
        (genome, strand) for genome, bases in enumerate(genomes) for strand in (bases, reverse_complement(bases))
    ]
    errors = sorted(error_after(choices) for choices in itertools.product(windows, repeat=2))
    assert errors[0] < rate / 100 and errors[1] > rate / 10


@needs_libtorch
def test_two_ranks_take_the_step_of_one_with_twice_their_windows(community, tmp_path):
    job = ("--steps", 4, "--batch-size", 12)
    train(community, tmp_path / "start.h5", *job, "--learning-rate", 0)
    train(community, tmp_path / "one.h5", *job, "-t", 1)
    train(community, tmp_path / "ranks.h5", *job, "-t", 1, ranks=2)
    train(community, tmp_path / "mixed.h5", *job, "-t", 2, ranks=3)
    start, one = flat_weights(tmp_path / "start.h5"), flat_weights(tmp_path / "one.h5")
    assert np.median(np.abs(one - start)) > 1e-4
    for other in ("ranks.h5", "mixed.h5"):
        np.testing.assert_allclose(flat_weights(tmp_path / other), one, rtol=0, atol=1e-5)


@needs_libtorch
def test_a_deadline_exits_75_and_the_restart_loses_nothing(community, tmp_path):
    """A batch takes several tasks and a run takes one, so it stops in the middle of steps and validations."""
    job = ("--steps", 2, "--batch-size", 12, "--window", 20_000, "--min-windows", 1, "--hold-out", "genera", "-t", 1)
    genomes = write_fasta(tmp_path / "all.fa", community.genomes.items())
    job = ("train", "-r", genomes, "--labels", community.labels, *SMALL[2:], *job)
    ncdseq(*job, "-o", tmp_path / "whole.h5")
    runs = [ncdseq(*job, "-o", tmp_path / "m.h5", "--max-time", 0.001, status=75) for _ in range(9)]
    assert "resuming after step 1" in runs[-1].stderr and not (tmp_path / "m.h5").exists()
    assert "another run" in ncdseq(*job, "-o", tmp_path / "m.h5", "--seed", 2, "--max-time", 0, status=75).stderr
    assert "resuming after step" in ncdseq(*job, "-o", tmp_path / "m.h5", "--force").stderr
    np.testing.assert_array_equal(flat_weights(tmp_path / "m.h5"), flat_weights(tmp_path / "whole.h5"))
    with h5py.File(tmp_path / "m.h5") as model, h5py.File(tmp_path / "whole.h5") as whole:
        for name in ("step", "loss", "accuracy"):
            np.testing.assert_array_equal(model["training"][name], whole["training"][name])
    assert not (tmp_path / "m.h5.partial").exists()
    assert "already finished" in ncdseq(*job, "-o", tmp_path / "m.h5").stderr


@needs_libtorch
@pytest.mark.parametrize("config", ["hyena-tiny.toml", "hyena-icctax.toml"])
def test_a_budget_ends_with_a_usable_model(community, tmp_path, config):
    job = ("train", *community.references, "--config", ROOT / "configs" / config, "--train-seconds", 0.5)
    ncdseq(*job, "-o", tmp_path / "m.h5")
    ncdseq("classify", "--model", tmp_path / "m.h5", "-q", community.queries, "--subsample", 2, "-o", tmp_path / "r.h5")
    with h5py.File(tmp_path / "m.h5") as model, h5py.File(tmp_path / "r.h5") as result:
        assert model["training/seconds"][-1] >= 0.5
        assert (result["calls/label"][:, 0] >= 0).tolist() == [True, True]


@needs_libtorch
def test_rare_taxa_are_pooled_and_held_out_genera_are_not_learnt(community, tmp_path):
    train(community, tmp_path / "rare.h5", "--steps", 1, "--hold-out-share", 0, "--min-windows", 52)
    common = [lineage[2] for name, lineage in community.lineages.items() if len(community.genomes[name]) >= 5200]
    assert 0 < len(common) < 12
    assert classes_of(tmp_path / "rare.h5")["genus"] == [*common, ""]
    train(community, tmp_path / "held.h5", "--steps", 1, "--hold-out", "genera", "--ranks", "genus,domain")
    classes = classes_of(tmp_path / "held.h5")
    assert {column: len(names) for column, names in classes.items()} == {"superkingdom": 3, "genus": 9}
    with h5py.File(tmp_path / "held.h5") as model:
        assert np.isnan(model["training/accuracy"][-1]).tolist() == [False, True]


@needs_libtorch
def test_many_rare_taxa_are_drawn_as_one_class(tmp_path):
    rng = random.Random(6)
    records = {"low": random_dna(rng, 6000, 0.2), "high": random_dna(rng, 6000, 0.8)}
    records |= {f"rare{i}": random_dna(rng, 100) for i in range(200)}
    labels = write_table(tmp_path / "labels.tsv", [("id", "genus"), *zip(records, records)])
    references = write_fasta(tmp_path / "r.fa", records.items())
    ncdseq(
        "train",
        "-r",
        references,
        "--labels",
        labels,
        *SMALL,
        "--steps",
        60,
        "--learning-rate",
        0.02,
        "-o",
        tmp_path / "m.h5",
    )
    ncdseq("classify", "--model", tmp_path / "m.h5", "-q", references, "-o", tmp_path / "r.h5")
    calls = [call["genus"] for call in export(tmp_path / "r.h5")]
    assert calls[:2] == ["low", "high"] and calls.count("") > 150


@needs_libtorch
def test_flags_replace_a_configs_length_and_genera_need_no_head(community, tmp_path):
    (tmp_path / "c.toml").write_text('train-seconds = 0.001\nrank = "phylum"\ndevice = "cpu"\n')
    config = ("--config", tmp_path / "c.toml")
    train(community, tmp_path / "m.h5", *config, "--steps", 12, "--ranks", "phylum", "--hold-out", "genera")
    with h5py.File(tmp_path / "m.h5") as model:
        assert model["training/step"][-1] == 12 and not np.isnan(model["training/accuracy"][-1, 0])
    ncdseq("classify", *config, "--model", tmp_path / "m.h5", "-q", community.queries, "-o", tmp_path / "r.h5")
    log = train(community, tmp_path / "n.h5", "--steps", 1, "--rank", "genus", "--hold-out", "genera").stderr
    assert "there is no validation" in log


@needs_libtorch
def test_bad_requests_are_refused(community, tmp_path):
    output = ("-o", tmp_path / "m.h5")
    assert "give --labels" in refused("train", "-r", community.folder, *output)
    for options, cause in [
        (("--ranks", "family"), "--ranks family"),
        (("--min-windows", 10**6), "nothing to learn"),
        (("--width", 4096, "--layers", 64), "over the limit"),
        (("--cross-entropy", 0, "--centre-loss", 0, "--strand-loss", 0), "every loss is 0"),
        (("--backbone", community.queries), "cannot read it as PyTorch weights"),
    ]:
        assert cause in refused("train", *community.references, *options, *output)
    assert "no GPU" in refused(
        "train", *community.references, "--device", "cuda", *output, ranks=2, env={"CUDA_VISIBLE_DEVICES": ""}
    )
    assert not (tmp_path / "m.h5").exists()
