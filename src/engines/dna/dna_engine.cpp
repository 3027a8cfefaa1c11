// The `dna` compressor: a query, with both of its mates, is coded under a model of each whole genome or gene.

#include "engines/dna/dna_engine.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "engines/dna/dna_scorer.hpp"
#include "engines/dna/index/parts.hpp"
#include "engines/dna/masks.hpp"
#include "engines/dna/probe_variation.hpp"
#include "ncdseq/calls/rule_caller.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::engines::dna {
namespace {

using calls::QueryClass;
using runtime::Workload;

// As docs/performance.md measures them.
constexpr std::uint64_t kThreadBytes = 16 << 20;
constexpr std::uint64_t kBytesPerWindowBase = 72;
constexpr double kSecondsPerCost = 1e-9;
/// Of a base in each round of one shard.
constexpr double kNearCost = 80;
constexpr double kDistantCost = 300;

/// A way to work: see `SearchOptions`.
struct Thrift {
  std::size_t window_bases;
  bool streams;
};
/// A smaller window of resident shards is a little slower. One of streamed shards is slower in proportion. The largest
/// has under 2^24 seeds of bases.
constexpr std::array<Thrift, 8> kThrifts{{{1'100'000, false},
                                          {100'000, false},
                                          {48'000'000, true},
                                          {16'000'000, true},
                                          {5'000'000, true},
                                          {1'500'000, true},
                                          {400'000, true},
                                          {100'000, true}}};
constexpr std::uint64_t kMostStripBases = 1 << 20;

/// Each class's usual length, and the length that it ends at.
constexpr std::array<std::array<std::uint32_t, 2>, 5> kClasses{
    {{50, 80}, {126, 200}, {350, 600}, {1400, 2500}, {4500, UINT32_MAX}}};

class DnaEngine final : public Engine {
 public:
  DnaEngine(std::shared_ptr<store::Database> opened, const EngineOptions& options)
      : Engine(std::move(opened), options), packed_(database().layout), references_(catalogue()) {
    if (auto stored = database().complete ? Outline::in_part(packed_.model_part(kOutlinePart)) : std::nullopt) {
      take_stored(std::move(*stored));
    } else {
      take_expected(blueprint_of(database(), references_));
    }
  }

  calls::MateLengths distil(std::vector<std::string>& mates) const override { return distil_query(mates); }

  void cut(std::span<const std::uint32_t> mates, std::vector<calls::Piece>& pieces) const override {
    const std::uint32_t first = mates[0];
    const std::uint32_t second = mates.size() > 1 ? mates[1] : 0;
    const std::uint8_t mate = first == 0 ? 1 : second == 0 ? 0 : calls::Piece::kBothMates;
    if (first + second > 0) pieces.push_back({mate, false, 0, first + second});
  }

  [[nodiscard]] std::unique_ptr<Scorer> make_scorer(std::size_t thrift) const override {
    const auto [window_bases, streams] = kThrifts.at(thrift);
    return std::make_unique<DnaScorer>(index(), SearchOptions{options().both_strands, window_bases, streams});
  }

  [[nodiscard]] std::unique_ptr<calls::Caller> make_caller(const calls::Policy& policy) const override {
    return std::make_unique<calls::RuleCaller>(catalogue(), policy, outline_.clades);
  }

  [[nodiscard]] std::uint64_t shards() const override { return outline_.shards.size(); }
  [[nodiscard]] Range columns() const override { return {0, 2 * shards()}; }

  [[nodiscard]] double cost(Workload load, Range columns) const override {
    const auto near = static_cast<double>(std::min(columns.end, shards()) - std::min(columns.begin, shards()));
    return static_cast<double>(load.letters + load.rows) *
           (kNearCost * near + kDistantCost * (static_cast<double>(columns.size()) - near));
  }

  [[nodiscard]] std::size_t strip_height(std::span<const std::uint32_t> lengths, double tile_cost) const override {
    Workload load;
    do {
      load += {1, lengths[load.rows]};
    } while (load.rows < lengths.size() && load.letters < kMostStripBases && cost(load, {0, 2}) < tile_cost);
    return load.rows;
  }

  // Both rounds, as far as they fit: the second then passes over what the first explains.
  [[nodiscard]] std::uint64_t tile_end(Workload load, Range columns, double tile_cost) const override {
    if (columns.begin == 0 && cost(load, columns) <= 8 * tile_cost) return columns.end;
    std::uint64_t end = columns.begin + 1;
    while (end < columns.end && cost(load, {columns.begin, end + 1}) <= tile_cost) ++end;
    return end;
  }

  [[nodiscard]] std::uint64_t least_chunk_rows() const override { return 1024; }

  [[nodiscard]] std::vector<MemoryNeeds> memory_needs(std::size_t nodes) const override {
    constexpr std::uint64_t kUsualSectionBytes = 32 << 20;
    std::vector<std::uint64_t> node_bytes(nodes, context_bytes_);
    std::uint64_t most_bases = 0;
    for (std::size_t shard = 0; shard < shards(); ++shard) {
      node_bytes[shard % nodes] += shard_bytes_[shard] + outline_.shards[shard].bases() / 4;
      most_bases = std::max(most_bases, outline_.shards[shard].bases());
    }
    // A stream leaves a shard's bases and links in place, and each thread holds one section of a table.
    const std::uint64_t streamed_bytes = context_bytes_ + most_bases * 3 / 10;
    const std::uint64_t section_bytes =
        std::max(std::min(most_bases, kUsualSectionBytes), most_bases >> (kMostSectionBits - 1));
    std::vector<MemoryNeeds> needs;
    needs.reserve(kThrifts.size());
    for (const auto [window_bases, streams] : kThrifts) {
      needs.push_back(
          {.rank_bytes = catalogue_bytes(catalogue()) + migration_bytes_,
           .thread_bytes = kThreadBytes + kBytesPerWindowBase * window_bases + (streams ? section_bytes : 0),
           .node_bytes = streams ? streamed_bytes : std::ranges::max(node_bytes),
           .streamed_bases = streams ? window_bases : 0});
    }
    return needs;
  }

  // A gene has relatives in many references, and a read of a genome has them only by chance.
  [[nodiscard]] std::uint64_t match_bytes() const override {
    return shards() * sizeof(calls::Match) * (outline_.kind == ReferenceKind::kGenes ? 64 : 16);
  }

  [[nodiscard]] std::string unit() const override { return "searches"; }

  [[nodiscard]] std::string advice() const override {
    return migration_bytes_ == 0
               ? ""
               : fmt::format(
                     "{0} is of an earlier format, so every run indexes it again. To do that once: ncdseq build "
                     "--upgrade -o {0}",
                     database().layout.path);
  }

  // Timing it would mean reading the index first.
  [[nodiscard]] double seconds_per_cost(std::span<const calls::PieceText> /*examples*/) const override {
    return kSecondsPerCost;
  }

  [[nodiscard]] std::optional<QueryClass> class_of(calls::MateLengths mates) const override {
    const auto reaches = [&](const auto& each) { return mates[0] + mates[1] < each[1]; };
    return QueryClass{1, (*std::ranges::find_if(kClasses, reaches))[0]};
  }

  [[nodiscard]] std::vector<QueryClass> usual_classes() const override {
    std::vector<QueryClass> classes(kClasses.size());
    std::ranges::transform(kClasses, classes.begin(), [](const auto& each) { return QueryClass{1, each[0]}; });
    return classes;
  }

  // Enough for a few per cent of calibration error, and fewer where each costs much: a gene is aligned to many of its
  // kin.
  [[nodiscard]] ProbeDesign probe_design(QueryClass query_class) const override {
    const auto species = static_cast<double>(calls::Grouping::by_species(catalogue()).identities.size());
    const double crowding = outline_.kind == ReferenceKind::kGenes ? 2 : 1;
    const double cost = std::sqrt(std::max(1.0, query_class.length / 126.0)) * crowding;
    return {.probes = static_cast<std::size_t>(std::max(256.0, std::min(4096 / cost, 48 * species))),
            .decoy_every = 8,
            .novelty_weights = {0.45, 0.3, 0.2},
            .revision = 3};
  }

  ProbeOrigin vary_probe(std::string& bases, Random& random) const override {
    return dna::vary_probe(bases, outline_.kind, random);
  }

 private:
  void take_stored(Outline outline) {
    const auto bytes_of = [&, &stored = database().layout.model_parts](Range parts) {
      return stored.at(parts.end - 1).end - stored.at(parts.begin).begin;
    };
    outline_ = std::move(outline);
    context_bytes_ = bytes_of({kOutlinePart, kContextPart + 1});
    for (const Shard& shard : outline_.shards) shard_bytes_.push_back(bytes_of(shard.parts()));
  }

  /// For a draft, or a database of an earlier format.
  void take_expected(Blueprint blueprint) {
    outline_ = std::move(blueprint.outline);
    std::vector<std::uint64_t> lengths;
    lengths.reserve(outline_.clades.representatives.size());
    for (const std::uint32_t reference : outline_.clades.representatives)
      lengths.push_back(references_[reference].length);
    context_bytes_ = ContextModels::packed_bytes(lengths);
    shard_bytes_.resize(outline_.shards.size());
    for (const SliceBatch& batch : blueprint.batches) {
      const std::uint64_t index_bytes = batch.expected(&ProteinTableDesign::index_bytes);
      if (database().complete) {
        migration_bytes_ += index_bytes + batch.expected(&ProteinTableDesign::survey_bytes);
      } else {
        shard_bytes_[batch.shard] += index_bytes;
      }
    }
  }

  /// A database of an earlier format is indexed again from its bases.
  [[nodiscard]] const Index& index() const {
    const std::lock_guard lock(index_mutex_);
    if (index_) return *index_;
    if (migration_bytes_ == 0) return index_.emplace(packed_, references_);
    return index_.emplace(packed_, references_,
                          index_in_memory(packed_, blueprint_of(database(), references_), references_.end()));
  }

  database::PackedReferences packed_;
  ReferenceMap references_;
  Outline outline_;
  std::uint64_t context_bytes_ = 0;
  std::vector<std::uint64_t> shard_bytes_;  // Without the bases.
  std::uint64_t migration_bytes_ = 0;       // 0 unless the stored index is of an earlier format.
  mutable std::mutex index_mutex_;
  mutable std::optional<Index> index_;
};

}  // namespace

Blueprint blueprint_of(const store::Database& database, const ReferenceMap& references) {
  // About 24 GB, which any cluster's node holds.
  constexpr std::uint64_t kUsualShardBases = std::uint64_t{16} << 30;
  const std::uint64_t asked = IndexLimits::in(database.provenance.settings).most_shard_bases;
  return draw_blueprint(database.catalogue, references, asked > 0 ? asked : kUsualShardBases);
}

std::shared_ptr<Engine> open_dna_engine(std::shared_ptr<store::Database> database, const EngineOptions& options) {
  return std::make_shared<DnaEngine>(std::move(database), options);
}

}  // namespace ncdseq::engines::dna
