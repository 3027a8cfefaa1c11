#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "distance/dna/part.hpp"

namespace ncdseq::distance::dna {

/// Sorts seeds into `buckets` by counting. `for_each_seed(reference, emit)` calls `emit(bucket, entry)` for each seed
/// of a reference. A bucket keeps the order of the references, so the table does not depend on `threads`.
template <class ForEachSeed>
SeedTable<Owned> build_seed_table(std::size_t buckets, std::size_t references, int threads, ForEachSeed for_each_seed) {
  // Each worker takes a run of references and needs a counter for every bucket, so only a few pay.
  constexpr int kMaxWorkers = 8;
  const int workers = std::min(threads, kMaxWorkers);
  std::vector<std::vector<std::uint32_t>> cursors(workers, std::vector<std::uint32_t>(buckets));
  const auto sweep = [&](auto visit) {
#pragma omp parallel for num_threads(workers) schedule(static, 1)
    for (int worker = 0; worker < workers; ++worker) {
      std::uint32_t* const cursor = cursors[worker].data();
      for (std::size_t i = references * worker / workers; i < references * (worker + 1) / workers; ++i) {
        for_each_seed(i, [&](std::uint32_t bucket, std::uint32_t entry) { visit(cursor[bucket], entry); });
      }
    }
  };

  sweep([](std::uint32_t& count, std::uint32_t) { ++count; });
  SeedTable<Owned> table;
  table.starts.resize(buckets + 1);
  std::uint32_t total = 0;
  for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
    for (auto& cursor : cursors) cursor[bucket] = std::exchange(total, total + cursor[bucket]);
    table.starts[bucket + 1] = total;
  }
  table.entries.resize(total);
  sweep([&](std::uint32_t& cursor, std::uint32_t entry) { table.entries[cursor++] = entry; });
  return table;
}

/// The index of the run that holds `position`, given where each run starts.
inline std::uint32_t run_holding(std::span<const std::uint32_t> starts, std::uint32_t position) {
  // A binary search without branches, which would be mispredicted every other time.
  std::size_t first = 0;
  for (std::size_t count = starts.size(); count > 1; count -= count / 2) {
    first += starts[first + count / 2] <= position ? count / 2 : 0;
  }
  return first;
}

}  // namespace ncdseq::distance::dna
