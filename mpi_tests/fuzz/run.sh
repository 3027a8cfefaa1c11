#!/usr/bin/env bash
# Fuzzes each parser under the sanitizers: run.sh [SECONDS [TARGET...]]. Findings are left in build/fuzz/.
set -euo pipefail
# shellcheck source=jobs/setup.sh
source "$(dirname "$0")/../../jobs/setup.sh"

seconds=${1:-60}
targets=("${@:2}")
((${#targets[@]} > 0)) || targets=(sequences table taxonomy values)

apt_install "${APT_BUILD_PACKAGES[@]}" "clang-$CLANG_VERSION" "lib"{clang-rt,omp}"-$CLANG_VERSION-dev" ||
  say "using the tools that are loaded"
cmake -S mpi_tests/fuzz -B build/fuzz -DCMAKE_C_COMPILER="clang-$CLANG_VERSION" \
  -DCMAKE_CXX_COMPILER="clang++-$CLANG_VERSION" >/dev/null
compile build/fuzz
cd build/fuzz

# seed TARGET TEXT...
seed() {
  local text count=0
  mkdir -p "$1"
  for text in "${@:2}"; do
    count=$((count + 1))
    printf '%b' "$text" >"$1/seed$count"
  done
}
seed sequences '>a/1 d__Bacteria;p__B\nAC-gu\nN\n>a/2\n' '@a 1:N\nAC\nGT\n+a\n@I\nII\n@a 2:N\nACGT\n+\nIIII\n'
gzip -c sequences/seed1 sequences/seed2 >sequences/members
seed table 'title\nid\tgenus\tgenome\na\tNA\tg\n' '"","id","taxid","Taxon"\n"1","a","2","k__A; p__B"\n' \
  'a\tBacteria;B;C\n' 'seq;note\r\na;"b ""c""\nd"\r\n' '#assembly_accession\ttaxid\tftp_path\tdomain\na\t1\tb\tc\n'
seed taxonomy '1\t|\t1\t|\tno rank\t|\n2\t|\t1\t|\tdomain\t|\n~2\t|\tA\t|\t\t|\tscientific name\t|\n~3\t|\t2\t|\n'
seed values t1-02:03:04 t1.5h b4GiB n0.5 c12 strue

for target in "${targets[@]}"; do
  say "fuzzing $target for $seconds s"
  "./${target}_fuzz" "$target" -max_total_time="$seconds" -max_len=2048 -rss_limit_mb=1024 -timeout=10 -verbosity=0 \
    -print_final_stats=1 -print_funcs=0 -artifact_prefix="$target-"
done
