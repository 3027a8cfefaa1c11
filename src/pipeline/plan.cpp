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
/// A query of this length is about a chunk by itself, and is planned for apart from the chunks.
constexpr std::uint64_t kLongQueryBases = 1 << 20;
/// Its bases are held once, but their string grows by doubling at first.
constexpr double kBytesPerLongQueryBase = 1.25;
/// A compressed one of up to so many bases travels as text, in copies that the threads' heaps keep. A longer one leaves
/// only the buffers. Both figures are from the peaks for 7.9 and 50 Mbp.
constexpr std::uint64_t kMostCarriedBases = 8 << 20;
constexpr std::uint64_t kBytesPerCarriedBase = 11;
constexpr std::uint64_t kSpillingBytes = 40 << 20;
/// A window's heaps are copied twice for a snapshot or another rank. That is more than its query's call adds to them.
constexpr std::uint64_t kCopiesOfHeaps = 3;
constexpr std::uint64_t kWindowOverheadBytes = 128;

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

/// What a thread holds for each base of a long query, all of whose windows are open together.
double bytes_per_long_query_base(const ChunkScorer& work) {
  QuerySample sample;
  sample.add(work.engine(), {kLongQueryBases, 0});
  const calls::EvidenceSpec& spec = work.evidence_spec();
  const std::uint64_t window_bytes = kCopiesOfHeaps * spec.views() * spec.k * sizeof(calls::Hit) + kWindowOverheadBytes;
  return kBytesPerLongQueryBase + static_cast<double>(sample.load.rows * window_bytes) / kLongQueryBases;
}

struct Way {
  std::uint64_t thrift;
  engines::MemoryNeeds needs;
  bool spreads;  ///< Each node then holds only its own shards.
};

/// The fastest that fits, or else the most thrifty. A database is spread only if a node cannot hold it all.
Way choose_way(const runtime::Farm& farm, const engines::Engine& engine, double bytes_per_base,
               std::uint64_t long_query_bytes) {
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
    return rank_bytes(farm, way.needs, way.needs.streamed_bases > 0 ? streamed_bytes : 16 * kLeastChunkBytes) +
               farm.most_threads() * long_query_bytes <=
           farm.rank_memory_bytes();
  });
}

}  // namespace

void QuerySample::add(const engines::Engine& engine, calls::MateLengths mates, std::uint64_t count) {
  std::vector<calls::Piece> pieces;
  engine.cut(mates, pieces);
  queries += count;
  longest = std::max(longest, std::uint64_t{mates[0]} + mates[1]);
  for (const calls::Piece& piece : pieces) load += {count, count * piece.length};
}

void require_room_for_records(std::uint64_t records, std::uint64_t bytes, std::uint64_t limit) {
  if (bytes <= limit) return;
  refuse(
      "{} reference records need {} of memory, and there are {}: raise --memory or the job's limit, or use fewer "
      "ranks a node",
      with_commas(records), as_bytes(static_cast<double>(bytes)), as_bytes(static_cast<double>(limit)));
}

void fit_threads(runtime::Farm& farm, const engines::MemoryNeeds& needs) {
  farm.limit_threads(needs.most_threads);
  farm.fit_threads(shared_bytes(farm, needs), needs.thread_bytes);
}

std::uint64_t most_bases_to_read(const runtime::Farm& farm) {
  const std::uint64_t room =
      farm.rank_memory_bytes() - std::min(farm.rank_memory_bytes(), engines::catalogue_bytes(0, 0));
  return static_cast<std::uint64_t>(static_cast<double>(room) / kBytesPerLongQueryBase);
}

Plan make_plan(runtime::Farm& farm, const Run& run, const ChunkScorer& work, const QuerySample& sample) {
  const engines::Engine& engine = work.engine();
  Plan plan;
  runtime::GridPlan& grid = plan.grid;
  grid.evidence_bytes_per_row =
      calls::Evidence::bytes_per_piece(work.evidence_spec()) + work.evidence_spec().views() * engine.match_bytes();
  const std::uint64_t row_length = sample.load.letters / std::max<std::uint64_t>(sample.load.rows, 1) + 1;
  const std::uint64_t row_bytes =
      grid.evidence_bytes_per_row + kQueryOverheadBytes + kBytesPerBase * row_length + work.conclusion_bytes();
  const double long_base_bytes = bytes_per_long_query_base(work);
  const std::uint64_t long_bases = sample.longest < kLongQueryBases ? 0 : sample.longest;
  const std::uint64_t long_query_bytes =
      static_cast<std::uint64_t>(long_base_bytes * static_cast<double>(long_bases)) +
      (long_bases > kMostCarriedBases ? kSpillingBytes : kBytesPerCarriedBase * long_bases);
  const auto [thrift, needs, spreads] =
      choose_way(farm, engine, static_cast<double>(row_bytes) / static_cast<double>(row_length), long_query_bytes);
  engines::MemoryNeeds least = needs;
  least.thread_bytes += kChunksForThread * kLeastChunkBytes + long_query_bytes;
  fit_threads(farm, least);
  // A longer query than any that was seen may have the room that the chunks of all threads would.
  plan.most_query_bases = static_cast<std::uint64_t>(
      static_cast<double>(farm.rank_memory_bytes() - rank_bytes(farm, needs, 0)) / long_base_bytes);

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
  plan.rank_bytes = long_query_bytes > 0 ? rank_bytes(farm, needs, 0) + farm.most_threads() * long_query_bytes
                                         : rank_bytes(farm, needs, std::min(rows, sample.load.rows) * row_bytes);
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
