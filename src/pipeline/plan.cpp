#include "pipeline/plan.hpp"

#include <algorithm>
#include <cmath>

#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::pipeline {
namespace {

/// A chunk is large enough to sort its pieces into strips of like length.
constexpr std::uint64_t kMostChunkRows = 8192;
constexpr std::uint64_t kLeastChunkBytes = 512 << 10;
/// However much evidence a row has, so many fill a compressor's lanes.
constexpr std::uint64_t kRowsForLanes = 32;
/// For each thread: the chunk that it scores, a tile's own evidence, and the chunk that is next.
constexpr std::uint64_t kChunksForThread = 3;
constexpr std::uint64_t kQueryOverheadBytes = 256;
/// A base is held as text on its way, and as a query.
constexpr std::uint64_t kBytesPerBase = 4;

std::uint64_t shared_bytes(const runtime::Farm& farm, const engines::MemoryNeeds& needs) {
  return needs.rank_bytes + needs.node_bytes / farm.most_ranks_on_a_node();
}

double time_engine(const engines::Engine& engine, const std::vector<std::string>& examples) {
  std::vector<calls::PieceText> texts;
  for (const std::string_view example : examples) {
    std::vector<calls::Piece> pieces;
    engine.cut(std::array{static_cast<std::uint32_t>(example.size())}, pieces);
    if (!pieces.empty()) texts.push_back({example.substr(0, pieces[0].length)});
  }
  std::ranges::sort(texts, std::greater(), [](const calls::PieceText& text) { return text.bases.size(); });
  return engine.seconds_per_cost(texts);
}

/// A chunk that lasts over a quarter of the checkpoint interval must have its evidence saved, by all ranks at once. So
/// chunks are cut to that time, but no shorter than the engine's tallest strip.
std::uint64_t rows_between_commits(const engines::Engine& engine, const runtime::GridPlan& grid,
                                   std::uint64_t row_length) {
  const std::vector<std::uint32_t> lengths(kMostChunkRows, row_length);
  const double seconds =
      grid.seconds_per_cost * engine.cost({kMostChunkRows, kMostChunkRows * row_length}, engine.columns());
  const double rows = std::max(kMostChunkRows * grid.tuning.checkpoint_seconds / (4 * seconds),
                               static_cast<double>(engine.strip_height(lengths, INFINITY)));
  return rows < kMostChunkRows ? static_cast<std::uint64_t>(rows) : kMostChunkRows;
}

std::uint64_t rank_bytes(const runtime::Farm& farm, const engines::MemoryNeeds& needs, std::uint64_t chunk_bytes) {
  return shared_bytes(farm, needs) + farm.most_threads() * (needs.thread_bytes + kChunksForThread * chunk_bytes);
}

struct Way {
  std::uint64_t thrift;
  engines::MemoryNeeds needs;
  bool spreads;  ///< Each node then holds only its own shards.
};

/// The fastest that fits, or else the most thrifty. A database is spread only if a node cannot hold it all.
Way choose_way(const runtime::Farm& farm, const engines::Engine& engine, double bytes_per_base) {
  const std::size_t nodes = std::min<std::size_t>(std::ranges::max(farm.node_of_rank()) + 1, engine.shards());
  std::vector<Way> ways;
  for (const bool spreads : {false, true}) {
    const auto all_needs = engine.memory_needs(spreads ? nodes : 1);
    for (std::uint64_t thrift = 0; thrift < all_needs.size(); ++thrift) {
      if (spreads || all_needs[thrift].streamed_bases == 0)
        ways.push_back({thrift, all_needs[thrift], spreads && nodes > 1});
    }
  }
  return *std::find_if(ways.begin(), ways.end() - 1, [&](const Way& way) {
    const auto streamed_bytes =
        static_cast<std::uint64_t>(bytes_per_base * static_cast<double>(way.needs.streamed_bases));
    return rank_bytes(farm, way.needs, way.needs.streamed_bases > 0 ? streamed_bytes : 16 * kLeastChunkBytes) <=
           farm.rank_memory_bytes();
  });
}

}  // namespace

void QuerySample::add(const engines::Engine& engine, calls::MateLengths mates, std::uint64_t count) {
  std::vector<calls::Piece> pieces;
  engine.cut(mates, pieces);
  queries += count;
  for (const calls::Piece& piece : pieces) load += {count, count * piece.length};
}

void fit_threads(runtime::Farm& farm, const engines::MemoryNeeds& needs) {
  farm.limit_threads(needs.most_threads);
  farm.fit_threads(shared_bytes(farm, needs), needs.thread_bytes);
}

Plan make_plan(runtime::Farm& farm, const Run& run, const ChunkScorer& work, const QuerySample& sample) {
  const engines::Engine& engine = work.engine();
  Plan plan;
  runtime::GridPlan& grid = plan.grid;
  grid.evidence_bytes_per_row =
      calls::Evidence::bytes_per_piece(work.evidence_spec()) + work.evidence_spec().views() * engine.match_bytes();
  const std::uint64_t row_length = sample.load.letters / std::max<std::uint64_t>(sample.load.rows, 1) + 1;
  const std::uint64_t row_bytes = grid.evidence_bytes_per_row + kQueryOverheadBytes + kBytesPerBase * row_length;
  const auto [thrift, needs, spreads] =
      choose_way(farm, engine, static_cast<double>(row_bytes) / static_cast<double>(row_length));
  engines::MemoryNeeds least = needs;
  least.thread_bytes += kChunksForThread * kLeastChunkBytes;
  fit_threads(farm, least);

  grid.seconds_per_cost = time_engine(engine, sample.examples);
  grid.tuning = run.options().tuning;
  const std::uint64_t room =
      (farm.rank_memory_bytes() - rank_bytes(farm, needs, 0)) / (kChunksForThread * farm.most_threads());
  const std::uint64_t wanted =
      std::max(engine.chunk_bytes(), std::min(kRowsForLanes * row_bytes, 4 * engine.chunk_bytes()));
  std::uint64_t rows =
      std::clamp<std::uint64_t>(std::min(room, wanted) / row_bytes, 1, rows_between_commits(engine, grid, row_length));
  grid.least_chunk_rows = engine.least_chunk_rows();
  if (needs.streamed_bases > 0) {
    // Each tile reads its shard from disk, so it is as tall as memory allows, however long that takes.
    rows = std::max<std::uint64_t>(std::min(room / row_bytes, needs.streamed_bases / row_length), 1);
    grid.least_chunk_rows =
        std::max(grid.least_chunk_rows, sample.load.rows * engine.shards() / farm.total_threads() + 1);
    if (grid.tuning.tile_rows == 0) grid.tuning.tile_rows = UINT32_MAX;
  }
  grid.most_in_chunk = {rows, rows * row_length};
  grid.shards_have_owners = spreads || needs.streamed_bases > 0;
  plan.thrift = thrift;
  plan.rank_bytes = rank_bytes(farm, needs, std::min(rows, sample.load.rows) * row_bytes);
  if (spreads) plan.notes.push_back(fmt::format("the database's {} shards are spread over the nodes", engine.shards()));
  if (needs.streamed_bases > 0) {
    plan.notes.push_back(fmt::format("the database does not fit in memory, and is read from disk for each {} queries",
                                     with_commas(rows)));
  }

  grid.unit = engine.unit();
  grid.load = sample.load;
  // A block's text is checked when it is read, and again if the run resumes, but what a database gave is not.
  grid.check_inputs = [&run](bool is_commit) { run.watch().require_unchanged(is_commit ? "" : "database"); };
  return plan;
}

void show_plan(const runtime::Farm& farm, const engines::Engine& engine, const Plan& plan, const QuerySample& sample,
               runtime::Workload calibration, double disk_bytes) {
  const auto cells = [&](runtime::Workload load) { return with_commas(load.rows * engine.columns().size()); };
  log::note("plan: {}{} queries by {}: {} {}{}, {}", sample.is_exact ? "" : "about ", with_commas(sample.queries),
            engine.describe(), cells(sample.load), engine.unit(),
            calibration.rows == 0 ? "" : fmt::format(", and {} to calibrate", cells(calibration)),
            engine.options().both_strands ? "on both strands" : "on the forward strand");
  calibration += sample.load;
  for (const std::string& note : plan.notes) log::note("plan: {}", note);
  show_cost(farm, engine.cost(calibration, engine.columns()) * plan.grid.seconds_per_cost, plan.rank_bytes, disk_bytes);
}

void show_cost(const runtime::Farm& farm, double core_seconds, std::uint64_t rank_bytes, double disk_bytes) {
  log::note("plan: about {:.{}f} core-hours, or {} with {} ranks and {} threads in all; memory: {} a rank; disk: {}",
            core_seconds / 3600, core_seconds < 3600 ? 4 : 1,
            as_duration(core_seconds / static_cast<double>(farm.total_threads())), farm.ranks(), farm.total_threads(),
            as_bytes(static_cast<double>(rank_bytes)), as_bytes(disk_bytes));
}

}  // namespace ncdseq::pipeline
