#pragma once

// What the benchmarks' programs share: their input, their clock, and the timing of a baseline on a sample of pairs.

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "ncdseq/sequence/reader.hpp"

namespace ncdseq::bench {

using Texts = std::span<const std::string_view>;

inline double cpu_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

class Sequences {
 public:
  explicit Sequences(const std::string& path) {
    sequence::Reader reader(path);
    for (sequence::Record record; reader.next(record);) bases_.push_back(record.bases);
    if (bases_.empty()) throw std::runtime_error("no sequences in " + path);
    texts_.assign(bases_.begin(), bases_.end());
  }

  [[nodiscard]] Texts texts() const { return texts_; }
  Texts sorted_by_length() {
    std::stable_sort(texts_.begin(), texts_.end(), [](auto left, auto right) { return left.size() < right.size(); });
    return texts_;
  }

 private:
  std::vector<std::string> bases_;
  std::vector<std::string_view> texts_;
};

/// A library is too slow for all pairs, so for half a second or so it gets queries from across the sorted lengths.
/// Each meets a run of references, as in a real loop: zlib is a fifth faster when the query repeats.
double seconds_per_pair(Texts queries, Texts references, auto compress_pair) {
  constexpr std::size_t kQueries = 100;
  for (std::size_t run = 2;; run *= 5) {
    const double start = cpu_seconds();
    for (std::size_t pair = 0; pair < kQueries * run; ++pair) {
      compress_pair(queries[(2 * (pair / run) + 1) * queries.size() / (2 * kQueries)],
                    references[pair % references.size()]);
    }
    const double seconds = cpu_seconds() - start;
    if (seconds > 0.2) return seconds / static_cast<double>(kQueries * run);
  }
}

int report_errors(int argc, char** argv, auto run) {
  try {
    return run(std::vector<std::string>(argv + 1, argv + argc));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
    return 1;
  }
}

}  // namespace ncdseq::bench
