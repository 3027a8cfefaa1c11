#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "engines/dna/part.hpp"

namespace ncdseq::engines::dna {

/// Sorts seeds into `buckets` by counting. `for_each_seed(reference, emit)` calls `emit(bucket, entry)` for each seed
/// of a reference. A bucket keeps the order of the references, so the table does not depend on `threads`.
template <class ForEachSeed>
SeedTable<Owned> build_seed_table(std::size_t buckets, std::size_t references, int threads, ForEachSeed for_each_seed) {
  // Each worker takes a run of references and needs a counter for every bucket, so only a few pay.
  constexpr int kMaxWorkers = 8;
  const int workers = std::min(threads, kMaxWorkers);
  std::vector<std::vector<std::uint32_t>> cursors(workers, std::vector<std::uint32_t>(buckets));
  struct Seed {
    std::uint32_t* cursor;
    std::uint32_t entry;
  };
  const auto sweep = [&](auto visit) {
#pragma omp parallel for num_threads(workers) schedule(static, 1)
    for (int worker = 0; worker < workers; ++worker) {
      std::uint32_t* const cursor = cursors[worker].data();
      // Cursors and entries miss the cache, so seeds wait in a run while theirs are prefetched.
      std::array<Seed, 128> run;
      std::size_t count = 0;
      for (std::size_t i = references * worker / workers; i < references * (worker + 1) / workers; ++i) {
        for_each_seed(i, [&](std::uint32_t bucket, std::uint32_t entry) {
          __builtin_prefetch(&cursor[bucket], 1);
          run[count++] = {&cursor[bucket], entry};
          if (count == run.size()) visit(std::span(run).first(std::exchange(count, 0)));
        });
      }
      visit(std::span(run).first(count));
    }
  };

  sweep([](std::span<const Seed> run) {
    for (const Seed& seed : run) ++*seed.cursor;
  });
  SeedTable<Owned> table;
  table.starts.resize(buckets + 1);
  std::uint32_t total = 0;
  for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
    for (auto& cursor : cursors) cursor[bucket] = std::exchange(total, total + cursor[bucket]);
    table.starts[bucket + 1] = total;
  }
  table.entries.resize(total);
  std::uint32_t* const entries = table.entries.data();
  sweep([&](std::span<const Seed> run) {
    for (const Seed& seed : run) __builtin_prefetch(entries + *seed.cursor, 1);
    for (const Seed& seed : run) entries[(*seed.cursor)++] = seed.entry;
  });
  return table;
}

}  // namespace ncdseq::engines::dna
