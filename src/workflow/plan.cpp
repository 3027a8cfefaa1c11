#include "ncdseq/workflow/plan.hpp"

#include <algorithm>
#include <filesystem>

#include "ncdseq/support/log.hpp"
#include "ncdseq/support/stopwatch.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::workflow {
namespace {

constexpr std::uint64_t kMiB = 1 << 20;
constexpr std::uint64_t kProgramBytes = 32 * kMiB;
constexpr std::uint64_t kLeastOpenBytes = 1 * kMiB;
/// An open batch is also held as tiles, as messages and in a snapshot.
constexpr std::uint64_t kOpenCopies = 3;

std::uint64_t thread_bytes(distance::Method method) { return (method == distance::Method::kLzma ? 48 : 16) * kMiB; }

std::uint64_t fixed_bytes(const store::Database& database) {
  const auto& catalogue = database.catalogue;
  return kProgramBytes + 256 * catalogue.records.size() + 3 * sizeof(reference::Segment) * catalogue.segments.size();
}

std::uint64_t fit_into_memory(cluster::Farm& farm, const store::Database& database) {
  const std::uint64_t memory = farm.rank_memory_bytes();
  const std::uint64_t each = thread_bytes(database.method);
  const std::uint64_t least = fixed_bytes(database) + kOpenCopies * kLeastOpenBytes;
  if (memory < least + each) {
    refuse("each rank has {} of memory and needs {}: raise --memory or the job's limit, or use fewer ranks a node",
           as_bytes(static_cast<double>(memory)), as_bytes(static_cast<double>(least + each)));
  }
  if (const std::uint64_t threads = (memory - least) / each; threads < farm.most_threads()) {
    log::warning("the memory limit leaves room for {} threads a rank", threads);
    farm.limit_threads(threads);
  }
  const std::uint64_t spare = memory - fixed_bytes(database) - each * farm.most_threads();
  return std::min(spare / kOpenCopies, (44 + 4 * farm.total_threads()) * kMiB);
}

/// Scores ever more references until the clock can tell.
double time_scorer(distance::TileScorer& scorer, const cluster::Tiler& tiler, const neighbours::Cutting& cutting,
                   const std::vector<std::string>& examples) {
  constexpr double kEnoughSeconds = 0.002;
  std::vector<distance::QueryText> texts;
  cluster::Load load;
  for (const std::string_view example : examples) {
    if (texts.size() == scorer.width()) break;
    load.add(1, texts.emplace_back(distance::QueryText{example.substr(0, cutting.piece_length(example.size())), {}, {}})
                    .forward.size());
  }
  std::sort(texts.begin(), texts.end(), [](auto& a, auto& b) { return a.forward.size() > b.forward.size(); });
  scorer.prepare(texts);
  distance::Scores scores;
  double earlier_seconds = INFINITY;
  double earlier_cost = 0;
  for (double cost = 1e4;; cost *= 4) {
    const Range references{0, tiler.slice_end(load, tiler.all_references(), cost)};
    const double actual_cost = tiler.cost(load, references);
    if (actual_cost > cost && references.size() < tiler.all_references().size() && earlier_cost > 0) continue;
    scorer.load(references);
    const Stopwatch watch;
    scorer.score(texts, scores);
    const double seconds = watch.seconds();
    // The difference between two runs leaves out what a scorer spends on its queries.
    const bool grew = actual_cost > earlier_cost;
    if (grew && seconds > kEnoughSeconds && seconds > 2 * earlier_seconds)
      return (seconds - earlier_seconds) / (actual_cost - earlier_cost);
    if (seconds > 100 * kEnoughSeconds || (!grew && cost > 8 * actual_cost)) return seconds / actual_cost;
    earlier_seconds = seconds;
    earlier_cost = actual_cost;
  }
}

}  // namespace

neighbours::Cutting cutting_for(const store::Database& database) {
  return {database.catalogue.sampling.fragment_length};
}

cluster::GridPlan plan_grid(cluster::Farm& farm, const store::Database& database, const cluster::GridJob& job,
                            const std::vector<std::string>& examples, const cluster::GridTuning& tuning) {
  cluster::GridPlan plan;
  plan.cutting = cutting_for(database);
  plan.tuning = tuning;
  plan.open_bytes = fit_into_memory(farm, database);
  const reference::PackedReferences references(job.layout);
  const auto scorer = distance::make_scorer(job.method, references, job.both_strands);
  plan.width = scorer->width();
  if (!examples.empty())
    plan.seconds_per_cost = time_scorer(*scorer, cluster::Tiler(references, job.method), plan.cutting, examples);
  return plan;
}

void show_plan(const cluster::Farm& farm, const store::Database& database, const cluster::GridJob& job,
               const cluster::GridPlan& plan, cluster::Load calibration, std::uint64_t queries, double disk_bytes) {
  const reference::PackedReferences references(job.layout);
  const cluster::Tiler tiler(references, job.method);
  cluster::Load all = plan.load;
  all += calibration;
  const double seconds = tiler.cost(all, tiler.all_references()) * plan.seconds_per_cost;
  const std::uint64_t open_bytes =
      std::min(plan.open_bytes,
               plan.load.bases + plan.load.pieces * (256 + neighbours::Evidence::bytes_per_piece(job.gathering)));
  const std::uint64_t memory =
      fixed_bytes(database) + farm.most_threads() * thread_bytes(job.method) + kOpenCopies * open_bytes;
  log::note("plan: {} queries by {}: {} pairs, and {} to calibrate, {}", with_commas(queries),
            describe_references(database), with_commas(plan.load.pieces * references.count()),
            with_commas(calibration.pieces * references.count()),
            job.both_strands ? "each on both strands" : "forward strand only");
  log::note("plan: about {:.2g} core-hours, or {} with {} ranks and {} threads in all; memory: {} a rank; disk: {}",
            seconds / 3600, as_duration(seconds / static_cast<double>(farm.total_threads())), farm.ranks(),
            farm.total_threads(), as_bytes(static_cast<double>(memory)), as_bytes(disk_bytes));
}

std::string describe_references(const store::Database& database) {
  const reference::Sampling& sampling = database.catalogue.sampling;
  const std::string length =
      sampling.fragment_length > 0 ? fmt::format(", {} bases each", sampling.fragment_length) : "";
  return fmt::format("{} references ({}{}, {})", with_commas(database.catalogue.reference_count()),
                     sampling.settings()["sampling"], length, distance::name_of(database.method));
}

std::uint64_t database_bytes(const store::Database& database) {
  return std::filesystem::file_size(database.layout.path);
}

}  // namespace ncdseq::workflow
