"""Ranks on three hosts."""

import pytest
from harness import answers
from hosts import run_on_hosts

# The last rank is frozen for four fifths of the time.
SLOWING = """#!/bin/bash
"$@" &
pid=$!
if [ "$OMPI_COMM_WORLD_RANK" = 2 ]; then
  while kill -STOP $pid 2>/dev/null; do sleep 0.2; kill -CONT $pid; sleep 0.05; done
fi
wait $pid
"""


@pytest.mark.usefixtures("hosts")
def test_ranks_on_three_hosts_with_one_slowed(tmp_path, long_run):
    assert "3 ranks" in run_on_hosts(tmp_path, SLOWING, *long_run.job(tmp_path / "r.h5", "--threads", 1)).stderr
    assert answers(tmp_path / "r.h5") == long_run.expected
