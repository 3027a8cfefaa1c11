// Times the gzip kernel beside a loop of zlib calls, or compares every pair with zlib. One thread, in CPU time.

#include "distance/gzip/gzip_kernel.hpp"

#include <hwy/targets.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

#include "ncdseq/sequence/reader.hpp"

namespace {

using ncdseq::distance::LibraryCompressor;
using ncdseq::distance::gzip::Kernel;
using Texts = std::span<const std::string_view>;

constexpr const char* kUsage =
    "usage: gzip_kernel time|verify QUERIES.fa REFERENCES.fa [INSTRUCTION_SET]\n"
    "INSTRUCTION_SET is AVX3, AVX2, SSE4 or NEON; the default is the best that this CPU has.\n";

// The tile that the kernel gets between two preparations of the references.
constexpr std::size_t kChunkBases = std::size_t{512} << 10;
constexpr std::size_t kCallsPerChunk = 16;

double cpu_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

std::vector<std::string> read_sequences(const std::string& path) {
  ncdseq::sequence::Reader reader(path);
  std::vector<std::string> sequences;
  for (ncdseq::sequence::Record record; reader.next(record);) sequences.push_back(record.bases);
  if (sequences.empty()) throw std::runtime_error("no sequences in " + path);
  return sequences;
}

void choose_instruction_set(const std::string& name) {
  for (auto rest = hwy::SupportedTargets(); rest != 0; rest &= rest - 1) {
    if (name == hwy::TargetName(rest & -rest)) {
      hwy::SetSupportedTargetsForTest(rest & -rest);
      break;
    }
  }
  if (ncdseq::distance::instruction_set() != name) throw std::runtime_error("no kernel for " + name + " on this CPU");
}

Texts next_chunk(Texts references) {
  std::size_t count = 1;
  for (std::size_t bases = references[0].size(); count < references.size() && bases < kChunkBases; ++count) {
    bases += references[count].size();
  }
  return references.first(count);
}

// Calls `visit(queries, references, sizes)` for tiles that cover all pairs.
template <class Visit>
void score_all(Kernel& kernel, Texts queries, Texts references, Visit visit) {
  std::vector<std::uint32_t> sizes;
  const std::size_t block_size = kCallsPerChunk * kernel.lanes();
  for (std::size_t block = 0; block < queries.size(); block += block_size) {
    for (Texts rest = references; !rest.empty();) {
      const Texts chunk = next_chunk(rest);
      rest = rest.subspan(chunk.size());
      kernel.set_references(chunk);
      for (std::size_t first = block; first < std::min(queries.size(), block + block_size); first += kernel.lanes()) {
        const Texts batch = queries.subspan(first, std::min(kernel.lanes(), queries.size() - first));
        sizes.resize(batch.size() * chunk.size());
        kernel.joined_sizes(batch, sizes);
        visit(batch, chunk, sizes);
      }
    }
  }
}

// zlib is too slow for all pairs, so it gets queries from across the lengths. Each meets a run of references, as in a
// real loop: zlib is a fifth faster when the query repeats.
double zlib_seconds_per_pair(LibraryCompressor& zlib, Texts queries, Texts references) {
  constexpr std::size_t kQueries = 100;
  constexpr std::size_t kRun = 250;
  const double start = cpu_seconds();
  for (std::size_t pair = 0; pair < kQueries * kRun; ++pair) {
    const auto query = queries[(2 * (pair / kRun) + 1) * queries.size() / (2 * kQueries)];
    static_cast<void>(zlib.joined_size(query, references[pair % references.size()]));
  }
  return (cpu_seconds() - start) / (kQueries * kRun);
}

void report_times(Kernel& kernel, LibraryCompressor& zlib, Texts queries, Texts references) {
  const double start = cpu_seconds();
  double pairs = 0;
  while (cpu_seconds() - start < 0.5) {
    score_all(kernel, queries, references, [&](Texts, Texts, const auto& sizes) { pairs += sizes.size(); });
  }
  const double kernel_seconds = (cpu_seconds() - start) / pairs;
  const double zlib_seconds = zlib_seconds_per_pair(zlib, queries, references);
  std::printf("%s: kernel %.1f ns a pair, zlib %.0f ns, %.1fx; %.4f%% of pairs went to zlib\n",
              ncdseq::distance::instruction_set().c_str(), kernel_seconds * 1e9, zlib_seconds * 1e9,
              zlib_seconds / kernel_seconds, 100 * static_cast<double>(kernel.zlib_calls()) / pairs);
}

bool verify(Kernel& kernel, LibraryCompressor& zlib, Texts queries, Texts references) {
  std::size_t pairs = 0;
  std::size_t differences = 0;
  score_all(kernel, queries, references, [&](Texts batch, Texts chunk, const auto& sizes) {
    for (std::size_t i = 0; i < sizes.size(); ++i, ++pairs) {
      differences += sizes[i] != zlib.joined_size(batch[i % batch.size()], chunk[i / batch.size()]) ? 1 : 0;
    }
  });
  std::printf("%s: %zu of %zu pairs differ from zlib; %zu went to zlib\n", ncdseq::distance::instruction_set().c_str(),
              differences, pairs, static_cast<std::size_t>(kernel.zlib_calls()));
  return differences == 0;
}

int run(const std::vector<std::string>& arguments) {
  if (arguments.size() < 3 || arguments.size() > 4 || (arguments[0] != "time" && arguments[0] != "verify")) {
    std::fputs(kUsage, stderr);
    return 2;
  }
  if (arguments.size() == 4) choose_instruction_set(arguments[3]);
  const auto kernel = ncdseq::distance::gzip::make_kernel();
  if (!kernel) throw std::runtime_error("this CPU has no vector kernel");
  const auto zlib = ncdseq::distance::make_zlib();

  const auto query_bases = read_sequences(arguments[1]);
  const auto reference_bases = read_sequences(arguments[2]);
  std::vector<std::string_view> queries(query_bases.begin(), query_bases.end());
  const std::vector<std::string_view> references(reference_bases.begin(), reference_bases.end());
  std::stable_sort(queries.begin(), queries.end(), [](auto left, auto right) { return left.size() < right.size(); });

  if (arguments[0] == "verify") return verify(*kernel, *zlib, queries, references) ? 0 : 1;
  report_times(*kernel, *zlib, queries, references);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gzip_kernel: %s\n", error.what());
    return 1;
  }
}
