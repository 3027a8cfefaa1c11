#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test. The arguments go to CMake.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/../jobs/setup.sh"

# The quick tests that do not bound memory. Open MPI leaks, so those that launch ranks are left out below.
SANITIZED_TESTS=(mpi_tests/cli/test_{sequences,labels,own_files,usage,bam,distances,sampling,crossval,findings,extract}.py
  mpi_tests/cluster/test_dna.py mpi_tests/neural/test_published.py
  mpi_tests/cluster/test_chunks.py::test_{any_form_gives_the_same_rows_whole_and_in_shards,a_download_that_was_cut_short})

install_each() {
  apt_install "$@" && return
  local package
  for package; do
    apt_install "$package" || say "the tests that need $package will be skipped"
  done
}

install_build_tools() {
  [[ ! -d $CONDA_FOLDER ]] || return 0
  apt_install "${APT_BUILD_PACKAGES[@]}" libgtest-dev || return 0
  install_each libtorch-dev ccache
}

install_test_tools() {
  [[ ! -d $CONDA_FOLDER ]] || return 0
  apt_install python3-pytest python3-pytest-xdist python3-h5py python3-sklearn || return 0
  local tools=(python3-torch git file time dpkg-dev zstd iproute2 python3-biom-format multiqc radiant chromium poppler-utils
    samtools phylip)
  # These are large, and serve only to check peers' real output and two of the recipes.
  if [[ ${CI:-} == true ]]; then tools+=(kraken2 mmseqs2 snakemake r-bioc-rhdf5); fi
  # These two enable services, which a user's machine must not be left with.
  if [[ ${CI:-} == true ]]; then tools+=(slurm-wlm munge); fi
  install_each "${tools[@]}"
}

# The test of the quick start builds a fresh clone, and finds the objects of this build in the cache.
share_objects() {
  have ccache || return 0
  export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_DIR=$PWD/build/ccache CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1 \
    CCACHE_IGNOREOPTIONS=-Werror
}

# It takes only the CPU time that the other tests leave.
build_with_sanitizers() {
  local options=(-DNCDSEQ_NEURAL=OFF -DCMAKE_CXX_COMPILER_LAUNCHER=)
  renice -n 19 -p "$BASHPID" >/dev/null
  cmake -S . -B build/sanitize -DNCDSEQ_TESTS=ON -DNCDSEQ_SANITIZE=ON "${options[@]}" >build/configure.log
  compile build/sanitize --target ncdseq_cli unit_tests
  cmake -S . -B build/sanitize-threads -DNCDSEQ_SANITIZE_THREADS=ON "${options[@]}" >build/configure.log
  compile build/sanitize-threads
}

run_pytest() { "$python" -m pytest -q -n "$((JOBS < 4 ? JOBS : 4))" --dist loadfile "$@"; }

find_python() {
  local python
  for python in /usr/bin/python3 python3; do
    [[ $python == python3 || ! -d $CONDA_FOLDER ]] || continue
    if "$python" -c 'import pytest, xdist, h5py' 2>/dev/null; then echo "$python" && return; fi
  done
  say "the tests need a python3 with pytest, pytest-xdist and h5py"
  return 1
}

install_build_tools
share_objects
install_test_tools &
installing=$!
set_up -DNCDSEQ_TESTS=ON "$@"
wait "$installing"
if [[ -d $CONDA_FOLDER && ! -e build/libncdseq-torch.so ]]; then
  "$(conda_program)" install -q -y -p "$CONDA_FOLDER" --override-channels -c conda-forge 'pytorch=*=cpu*' >&2
  set_up -DNCDSEQ_TESTS=ON "$@"
fi
if [[ ${CI:-} == true && ! -e build/libncdseq-torch.so ]]; then say "libtorch was not found" && exit 1; fi
python=$(find_python)
export NCDSEQ=$PWD/build/ncdseq

build_with_sanitizers >build/sanitizers.log 2>&1 &
building=$!
trap 'pkill -P "$building" || true' EXIT

say "unit tests"
build/unit_tests --gtest_brief=1 | tee build/unit_tests.log
if [[ ${CI:-} == true ]] && grep -q SKIPPED build/unit_tests.log; then say "no unit test may be skipped" && exit 1; fi
say "command-line and cluster tests"
run_pytest mpi_tests

say "the address and undefined-behaviour sanitizers"
wait "$building" || { cat build/sanitizers.log >&2 && exit 1; }
trap - EXIT
seq 0 "$((JOBS - 1))" |
  xargs -P "$JOBS" -I SHARD_NUMBER env GTEST_TOTAL_SHARDS="$JOBS" GTEST_SHARD_INDEX=SHARD_NUMBER \
    build/sanitize/unit_tests --gtest_brief=1
# This build lacks libtorch, so it may skip tests that have passed above.
CI=false NCDSEQ=$PWD/build/sanitize/ncdseq run_pytest -k "not ranks and not memory" "${SANITIZED_TESTS[@]}"
say "the thread sanitizer"
NCDSEQ_RACES=$PWD/build/sanitize-threads/ncdseq "$python" -m pytest -q mpi_tests/cluster/races.py
say "all tests passed"
