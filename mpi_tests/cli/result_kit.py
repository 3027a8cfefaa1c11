"""Results whose calls and confidences the tests choose, and the optional programs that read exports."""

import random
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from harness import ncdseq


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"not installed: {', '.join(missing)}")


def run(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, encoding="utf-8", timeout=120, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def classify(path, *options):
    ncdseq("classify", *options, "-o", path)
    return path


def set_confidences(path, draw):
    """`draw(columns)` gives one query's confidences."""
    with h5py.File(path, "r+") as result:
        calls = result["calls/label"][:]
        values = np.array([draw(calls.shape[1]) for _ in calls])
        result["calls/confidence"][:] = np.where(calls < 0, np.nan, values)
    return path


def uncertain_result(folder, community):
    """A third of the fragments, so that many calls are wrong, and confidences of every size, with ties."""
    rng = random.Random(2)
    path = classify(folder / "sample.h5", *community.references, "--fraction", "1/3", "-q", community.queries)
    return set_confidences(path, lambda columns: sorted(rng.randint(0, 25) / 25 for _ in range(columns))[::-1])
