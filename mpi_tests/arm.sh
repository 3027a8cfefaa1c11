#!/usr/bin/env bash
# Builds the tests of the gzip and dna kernels for AArch64, and runs them on NEON under qemu-user. It needs apt, and
# conda-forge for a cross compiler with C++23. The arguments go to the tests.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/../jobs/setup.sh"

FOLDER=$PWD/build/arm
LIBRARIES=$FOLDER/debian/usr/lib/aarch64-linux-gnu
COMPILER=$FOLDER/compiler/bin/aarch64-conda-linux-gnu-g++
SOURCES=(mpi_tests/unit/{gzip_kernel,dna_kernels}_test.cpp src/engines/ncd/{library_compressor.cpp,gzip/*.cpp}
  src/engines/dna/{alphabet,context_kernel,context_tiles,open_frames,sketch_kernel,index/seed_table}.cpp
  src/database/packed_bases.cpp src/sequence/bases.cpp src/support/{error,text}.cpp)

# Debian's libraries for Arm are unpacked beside the build, so that the machine's own stay as they are.
unpack_libraries() {
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State::Lists=$FOLDER/lists"
    -o APT::Sandbox::User="$(id -un)") package
  mkdir -p "$FOLDER"/{lists/partial,packages}
  "${apt[@]}" update
  (cd "$FOLDER/packages" && "${apt[@]}" download libhwy-dev libhwy1 zlib1g-dev libgtest-dev libfmt-dev)
  for package in "$FOLDER"/packages/*.deb; do dpkg -x "$package" "$FOLDER/debian"; done
}

apt_install qemu-user
[[ -x $COMPILER ]] ||
  "$(conda_program)" create -q -y -p "$FOLDER/compiler" --override-channels -c conda-forge gxx_impl_linux-aarch64
[[ -d $LIBRARIES ]] || unpack_libraries

# Only what the tests reach is linked, which needs neither MPI nor HDF5.
say "building $FOLDER"
objects=()
for source in "${SOURCES[@]}"; do objects+=("$FOLDER/$(basename "$source" .cpp).o"); done
for i in "${!SOURCES[@]}"; do printf '%s\0' "${SOURCES[i]}" -o "${objects[i]}"; done |
  xargs -0 -n 3 -P "$JOBS" "$COMPILER" -std=c++23 -O2 -ffp-contract=off -ffunction-sections -Wall -Wextra -Werror -DFMT_HEADER_ONLY \
    -Iinclude -Isrc -isystem "$FOLDER/debian/usr/include" -c
"$COMPILER" "${objects[@]}" -o "$FOLDER/kernel_tests" -Wl,--gc-sections \
  "$LIBRARIES"/{libgtest_main.a,libgtest.a,libz.a,libhwy.so}

say "the kernels' tests on NEON"
qemu-aarch64 -L "$("$COMPILER" -print-sysroot)" -E "LD_LIBRARY_PATH=$LIBRARIES:$(dirname "$("$COMPILER" -print-libgcc-file-name)")" \
  "$FOLDER/kernel_tests" --gtest_brief=1 "$@" | tee "$FOLDER/tests.log"
if grep -q SKIPPED "$FOLDER/tests.log"; then say "no test may be skipped" && exit 1; fi
