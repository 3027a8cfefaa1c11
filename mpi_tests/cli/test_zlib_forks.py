"""Where a fork of zlib is linked, only what needs zlib itself is refused."""

import os
import random

import pytest
from harness import answers, ncdseq, random_dna, refused, write_fasta
from result_kit import needs, run

# zlib, but for one more byte on texts of one length. The room for output tells ncdseq's calls from HDF5's.
FORK = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <zlib.h>
int deflate(z_streamp stream, int flush) {
  const int is_chosen = stream->avail_in == LENGTH && stream->avail_out == 65536;
  const int status = ((int (*)(z_streamp, int))dlsym(RTLD_NEXT, "deflate"))(stream, flush);
  stream->total_out += is_chosen;
  return status;
}
"""


@needs("cc")
@pytest.mark.parametrize("length", [20, 34, 47, 74, 88])
def test_only_a_match_on_the_edge_of_the_window_is_refused(length, community, database, tmp_path):
    run("cc", "-shared", "-fPIC", f"-DLENGTH={length}", "-xc", "-", "-ldl", "-o", tmp_path / "fork.so", input=FORK)
    sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    fork = {"LD_PRELOAD": str(tmp_path / "fork.so"), "ASAN_OPTIONS": sanitizer}
    for name, env in (("zlib.h5", {}), ("fork.h5", fork)):
        ncdseq("classify", "--db", database, "-q", community.queries, "-o", tmp_path / name, env=env)
    assert answers(tmp_path / "fork.h5") == answers(tmp_path / "zlib.h5")
    word, rng = "RYKMSWBDHV", random.Random(1)
    build = ("build", "--compressor", "gzip", "--sampling", "whole", "--force", "-o", tmp_path / "g.h5", "-r")
    ncdseq(*build, write_fasta(tmp_path / "genome.fa", [("g", random_dna(rng, 40_000))]), env=fork)
    edge = write_fasta(tmp_path / "edge.fa", [("g", "A" + word + random_dna(rng, 32_506 - len(word)) + word)])
    message = refused(*build, edge, env=fork)
    assert "of 32517 bases needs zlib itself" in message and "-DZLIB_ROOT" in message
