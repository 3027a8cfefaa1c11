// Times the gzip kernel beside a loop of zlib calls, counts its instructions, or compares every pair with zlib. One
// thread, in CPU time.

#include "engines/ncd/gzip/gzip_kernel.hpp"

#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "sampled_loop.hpp"

namespace ncdseq::bench {
namespace {

using engines::LibraryCompressor;
using engines::gzip::Kernel;

constexpr const char* kUsage =
    "usage: gzip_kernel time|count|verify QUERIES.fa REFERENCES.fa [INSTRUCTION_SET]\n"
    "INSTRUCTION_SET is AVX3, AVX2, SSE4 or NEON; the default is the best that this CPU has.\n";

// The tile that the kernel gets between two preparations of the references.
constexpr std::size_t kChunkBases = std::size_t{512} << 10;
constexpr std::size_t kCallsPerChunk = 16;

Texts next_chunk(Texts references) {
  std::size_t count = 1;
  for (std::size_t bases = references[0].size(); count < references.size() && bases < kChunkBases; ++count) {
    bases += references[count].size();
  }
  return references.first(count);
}

// Every size in full, as a matrix or an average needs them.
void score_batch(Kernel& kernel, Texts batch, std::size_t references, std::vector<std::uint32_t>& sizes) {
  sizes.resize(batch.size());
  kernel.set_queries(batch, sizes);
  sizes.assign(batch.size() * references, engines::kNoCeiling);
  kernel.joined_sizes({0, references}, sizes);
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
        score_batch(kernel, batch, chunk.size(), sizes);
        visit(batch, chunk, sizes);
      }
    }
  }
}

void report_times(Kernel& kernel, LibraryCompressor& zlib, Texts queries, Texts references) {
  const double start = cpu_seconds();
  double pairs = 0;
  while (cpu_seconds() - start < 0.5) {
    score_all(kernel, queries, references, [&](Texts, Texts, const auto& sizes) { pairs += sizes.size(); });
  }
  const double kernel_seconds = (cpu_seconds() - start) / pairs;
  const double zlib_seconds = seconds_per_pair(
      queries, references, [&](auto query, auto reference) { static_cast<void>(zlib.joined_size(query, reference)); });
  std::printf("%s: kernel %.1f ns a pair, zlib %.0f ns, %.1fx; %.4f%% of pairs left the lanes\n",
              engines::instruction_set().c_str(), kernel_seconds * 1e9, zlib_seconds * 1e9,
              zlib_seconds / kernel_seconds, 100 * static_cast<double>(kernel.detours().serial) / pairs);
}

// Steps through a child process, which needs neither hardware counters nor an emulator that knows the instructions.
double count_instructions(auto work) {
  const pid_t child = fork();
  if (child == 0) {
    if (ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) == 0 && raise(SIGSTOP) == 0) work();
    _exit(0);
  }
  double steps = 0;
  for (int status = 0; child > 0 && waitpid(child, &status, 0) == child && WIFSTOPPED(status); ++steps) {
    ptrace(PTRACE_SINGLESTEP, child, nullptr, nullptr);
  }
  if (steps == 0) throw std::runtime_error("this system does not let a process step through its child");
  return steps;
}

// By a chain of additions, each of which waits one cycle for the last.
double cycles_per_second() {
  constexpr std::uint64_t kAdditions = 400'000'000;
  std::uint64_t sum = 0;
  std::uint64_t term = 1;
  const double start = cpu_seconds();
#pragma GCC unroll 16
  for (std::uint64_t i = 0; i < kAdditions; ++i) {
    sum += term;
    asm volatile("" : "+r"(sum), "+r"(term));
  }
  return kAdditions / (cpu_seconds() - start);
}

// What more references add to a batch of queries, once both are prepared. Stepping is slow, so it gets few of them.
void report_instructions(Kernel& kernel, Texts queries, Texts references) {
  constexpr std::size_t kStepped = 24;
  constexpr std::size_t kTimed = 2048;
  if (queries.size() < kernel.lanes() || references.size() < kTimed) throw std::runtime_error("too few sequences");
  const Texts batch = queries.subspan((queries.size() - kernel.lanes()) / 2, kernel.lanes());
  std::vector<std::uint32_t> sizes;
  const auto seconds = [&](auto work) {
    constexpr int kRepeats = 50;
    const double start = cpu_seconds();
    for (int i = 0; i < kRepeats; ++i) work();
    return (cpu_seconds() - start) / kRepeats;
  };
  const auto per_pair = [&](std::size_t count, auto measure) {
    const auto with = [&](std::size_t first_references) {
      kernel.set_references(references.first(first_references));
      const auto score = [&] { score_batch(kernel, batch, first_references, sizes); };
      score();
      return measure(score);
    };
    return (with(count) - with(1)) / static_cast<double>((count - 1) * batch.size());
  };
  const double instructions = per_pair(kStepped, [](auto work) { return count_instructions(work); });
  const double hertz = cycles_per_second();
  const double cycles = per_pair(kTimed, seconds) * hertz;
  std::printf("%s: %.0f instructions and %.0f cycles a pair, %.2f instructions a cycle at %.1f GHz\n",
              engines::instruction_set().c_str(), instructions, cycles, instructions / cycles, hertz / 1e9);
}

bool verify(Kernel& kernel, LibraryCompressor& zlib, Texts queries, Texts references) {
  std::size_t pairs = 0;
  std::size_t differences = 0;
  std::size_t shortfall = 0;
  score_all(kernel, queries, references, [&](Texts batch, Texts chunk, const auto& sizes) {
    std::vector<std::uint32_t> floors(sizes.size());
    kernel.joined_sizes({0, chunk.size()}, floors);
    for (std::size_t i = 0; i < sizes.size(); ++i, ++pairs) {
      const std::uint32_t size = zlib.joined_size(batch[i % batch.size()], chunk[i / batch.size()]);
      differences += sizes[i] != size || floors[i] > size ? 1 : 0;
      shortfall += size - std::min(size, floors[i]);
    }
  });
  std::printf("%s: %zu of %zu pairs differ from zlib or have a floor above it; the floors are %.2f bytes short\n",
              engines::instruction_set().c_str(), differences, pairs,
              static_cast<double>(shortfall) / static_cast<double>(pairs));
  return differences == 0;
}

int run(const std::vector<std::string>& arguments) {
  const std::string mode = arguments.size() == 3 || arguments.size() == 4 ? arguments[0] : "";
  if (mode != "time" && mode != "count" && mode != "verify") {
    std::fputs(kUsage, stderr);
    return 2;
  }
  if (arguments.size() == 4) engines::use_instruction_set(arguments[3]);
  const auto kernel = engines::gzip::make_kernel();
  if (!kernel) throw std::runtime_error("this CPU has no vector kernel");
  const auto zlib = engines::make_zlib();

  Sequences query_file(arguments[1]);
  const Sequences reference_file(arguments[2]);
  const Texts queries = query_file.sorted_by_length();
  const Texts references = reference_file.texts();
  if (mode == "verify") return verify(*kernel, *zlib, queries, references) ? 0 : 1;
  mode == "time" ? report_times(*kernel, *zlib, queries, references)
                 : report_instructions(*kernel, queries, references);
  return 0;
}

}  // namespace
}  // namespace ncdseq::bench

int main(int argc, char** argv) { return ncdseq::bench::report_errors(argc, argv, ncdseq::bench::run); }
