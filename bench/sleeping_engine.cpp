// `classify` on more ranks than the machine has cores: the engine sleeps for each tile's true time. All else is real.
//   mpirun -np N bench_sleeping_engine DATABASE QUERIES OUTPUT SECONDS_A_PAIR COPIES
// Each reference stands for COPIES of them.
// It prints the seconds of the whole run, and the CPU seconds of rank 0's main thread.

#include <ctime>
#include <thread>

#include "engines/ncd/ncd_scorer.hpp"
#include "ncdseq/pipeline/classify.hpp"
#include "ncdseq/pipeline/services.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/stopwatch.hpp"
#include "pipeline/chunk_scorer.hpp"

namespace ncdseq {
namespace {

class Sleeper final : public engines::Scorer {
 public:
  explicit Sleeper(double seconds_a_pair) : seconds_a_pair_(seconds_a_pair) {}

  void score(std::span<const calls::PieceText> pieces, Range references, const calls::EvidenceSpec& evidence_spec,
             calls::Evidence& evidence) override {
    const auto pairs = static_cast<double>(pieces.size() * references.size());
    const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(pairs * seconds_a_pair_);
    for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
      Random random(pieces[piece].tie_seed + references.begin);
      for (std::size_t hit = 0; hit < evidence_spec.k; ++hit) {
        const double distance = static_cast<double>(30 + random.below(20)) / 80;
        evidence.offer(piece, 0, {distance, random.next(), references.begin + random.below(references.size()), 0});
      }
    }
    std::this_thread::sleep_until(end);
  }

 private:
  double seconds_a_pair_;
};

/// The real engine in all but its scoring.
class SleepingEngine final : public engines::Engine {
 public:
  SleepingEngine(const std::shared_ptr<Engine>& real, double seconds_a_pair, double copies)
      : Engine({real, &real->database()}, real->options()),
        real_(*real),
        seconds_a_pair_(seconds_a_pair * copies),
        copies_(copies) {}

  [[nodiscard]] std::unique_ptr<engines::Scorer> make_scorer(std::size_t /*thrift*/) const override {
    return std::make_unique<Sleeper>(seconds_a_pair_);
  }
  void cut(std::span<const std::uint32_t> mates, std::vector<calls::Piece>& pieces) const override {
    real_.cut(mates, pieces);
  }
  [[nodiscard]] double cost(runtime::Workload rows, Range columns) const override { return real_.cost(rows, columns); }
  [[nodiscard]] std::size_t strip_height(std::span<const std::uint32_t> lengths, double cost) const override {
    return real_.strip_height(lengths, cost);
  }
  [[nodiscard]] std::uint64_t tile_end(runtime::Workload rows, Range columns, double cost) const override {
    if (copies_ == 1) return real_.tile_end(rows, columns, cost);
    // The real engine's least width would count for so many copies too.
    return engines::longest_fitting_end(columns, columns.size(),
                                        [&](Range run) { return real_.cost(rows, run) <= cost; });
  }
  [[nodiscard]] std::uint64_t least_chunk_rows() const override { return real_.least_chunk_rows(); }
  [[nodiscard]] std::vector<engines::MemoryNeeds> memory_needs(std::size_t nodes) const override {
    return real_.memory_needs(nodes);
  }
  [[nodiscard]] double seconds_per_cost(std::span<const calls::PieceText> examples) const override {
    return copies_ * real_.seconds_per_cost(examples);
  }
  [[nodiscard]] std::optional<calls::QueryClass> class_of(calls::MateLengths mates) const override {
    return real_.class_of(mates);
  }

 private:
  const Engine& real_;
  double seconds_a_pair_;
  double copies_;
};

class Printer final : public log::Sink {
  void note(const std::string& text) override { fmt::print("{:.2f} {}\n", watch_.seconds(), text); }
  void warning(const std::string& /*text*/) override {}
  void progress(double fraction, const std::string& text) override {
    if (fraction >= 1) note(text);
  }

  Stopwatch watch_;
};

double thread_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

void run(const std::vector<std::string>& words) {
  const double seconds_a_pair = std::stod(words.at(3));
  const auto open_sleeping = [&](const engines::EngineSpec& spec) {
    return std::make_shared<SleepingEngine>(engines::open_file(spec.path, spec.options, true), seconds_a_pair,
                                            std::stod(words.at(4)));
  };
  runtime::Services services = pipeline::services();
  services[pipeline::kGridService] = pipeline::chunk_service(open_sleeping);
  runtime::Communicator communicator;
  if (communicator.rank() > 0) return runtime::serve(communicator, services);

  runtime::Farm farm(communicator, services);
  constexpr std::uint64_t kRoomForEachRank = 1 << 30;
  farm.configure(1, kRoomForEachRank * farm.ranks());
  Printer printer;
  log::set_sink(&printer);
  pipeline::ClassifyOptions options;
  options.references.database = words[0];
  options.queries.paths = {words[1]};
  options.output = words[2];
  pipeline::RunOptions run_options;
  run_options.force = true;
  run_options.tuning.checkpoint_seconds = 10;
  const Stopwatch watch;
  const double cpu_before = thread_seconds();
  pipeline::classify_together(farm, {options}, options.output, run_options, open_sleeping({words[0], 0, {}}));
  fmt::print("seconds: {} {}\n", watch.seconds(), thread_seconds() - cpu_before);
  log::set_sink(nullptr);
}

}  // namespace
}  // namespace ncdseq

int main(int argc, char** argv) { ncdseq::run({argv + 1, argv + argc}); }  // NOLINT(bugprone-exception-escape)
