// The `dna` compressor: a query, with both of its mates, is coded under a model of each whole genome or gene.

#include <algorithm>
#include <cmath>

#include "engines/dna/dna_scorer.hpp"
#include "engines/dna/masks.hpp"
#include "engines/dna/part.hpp"
#include "engines/dna/probe_variation.hpp"
#include "engines/indexers.hpp"

namespace ncdseq::engines {
namespace {

using calls::QueryClass;
using runtime::Workload;

// As docs/dna-compressor.md and docs/performance.md measure them.
constexpr std::uint64_t kModelBytesPerBase = 4;
constexpr std::uint64_t kTrainingBytesPerBase = 9;
constexpr std::uint64_t kThreadBytes = 16 << 20;
constexpr double kSecondsPerCost = 1e-9;
/// A query's base costs 1 for so many of the references' bases, and a little for each reference.
constexpr double kBasesPerCost = 1.1e6;
constexpr double kCostPerReference = 0.4;
/// Reading a part, which a tile does however few its queries, takes as long as scoring so many bases.
constexpr double kTileOverheadBases = 60'000;

constexpr std::uint64_t kMostStripBases = 1 << 20;
/// Each class's usual length, and the length that it ends at.
constexpr std::array<std::array<std::uint32_t, 2>, 5> kClasses{
    {{50, 80}, {126, 200}, {350, 600}, {1400, 2500}, {4500, UINT32_MAX}}};

std::vector<Range> parts_of(const database::PackedReferences& references) {
  std::vector<Range> parts;
  for (const std::size_t end : engines::dna::part_ends(database::whole_lengths(references.segments())))
    parts.push_back({parts.empty() ? 0 : parts.back().end, end});
  return parts;
}

std::uint64_t most_bases(const database::PackedReferences& references, const std::vector<Range>& parts) {
  std::uint64_t most = 0;
  for (const Range part : parts) most = std::max(most, references.bases_in(part));
  return most;
}

class DnaEngine final : public Engine {
 public:
  DnaEngine(std::shared_ptr<store::Database> opened, const EngineOptions& options)
      : Engine(std::move(opened), options),
        references_(database().layout),
        parts_(parts_of(references_)),
        kind_(dna::reference_kind(database::whole_lengths(references_.segments()))) {}

  calls::MateLengths distil(std::vector<std::string>& mates) const override { return dna::distil_query(mates); }

  void cut(std::span<const std::uint32_t> mates, std::vector<calls::Piece>& pieces) const override {
    const std::uint32_t first = mates[0];
    const std::uint32_t second = mates.size() > 1 ? mates[1] : 0;
    const std::uint8_t mate = first == 0 ? 1 : second == 0 ? 0 : calls::Piece::kBothMates;
    if (first + second > 0) pieces.push_back({mate, false, 0, first + second});
  }

  [[nodiscard]] std::unique_ptr<Scorer> make_scorer(std::size_t thrift) const override {
    return std::make_unique<DnaScorer>(references_, kind_, options().both_strands, thrift);
  }

  [[nodiscard]] double cost(Workload load, Range references) const override {
    return (static_cast<double>(load.letters + load.rows) + kTileOverheadBases) *
           (kCostPerReference * static_cast<double>(references.size()) +
            static_cast<double>(references_.bases_in(references)) / kBasesPerCost);
  }

  // A part's index streams through the cache once for a whole strip.
  [[nodiscard]] std::size_t strip_height(std::span<const std::uint32_t> lengths, double tile_cost) const override {
    Workload load;
    do {
      load += {1, lengths[load.rows]};
    } while (load.rows < lengths.size() && load.letters < kMostStripBases &&
             (load.letters < kTileOverheadBases || cost(load, parts_[0]) < tile_cost));
    return load.rows;
  }

  // Whole parts, as many as fit: what needs no part is done once for a tile.
  [[nodiscard]] std::uint64_t tile_end(Workload load, Range references, double tile_cost) const override {
    auto part = std::ranges::upper_bound(parts_, references.begin, {}, &Range::end);
    while (part->end < references.end && cost(load, {references.begin, std::next(part)->end}) <= tile_cost) ++part;
    return std::min(part->end, references.end);
  }

  [[nodiscard]] std::uint64_t least_chunk_rows() const override { return 1024; }

  [[nodiscard]] std::vector<MemoryNeeds> memory_needs() const override {
    const double largest_share =
        static_cast<double>(most_bases(references_, parts_)) / static_cast<double>(references_.bases_in(columns()));
    std::vector<MemoryNeeds> needs;
    for (std::size_t thrift = 0; thrift <= (DnaScorer::kSmallWindows | DnaScorer::kOnePartAtATime); ++thrift) {
      const bool holds_one_part = (thrift & DnaScorer::kOnePartAtATime) != 0;
      const auto part_bytes = static_cast<std::uint64_t>(holds_one_part ? largest_share * model_bytes() : 0);
      needs.push_back({catalogue_bytes(catalogue()),
                       kThreadBytes + engines::dna::kBytesPerWindowBase * DnaScorer::window_bases(thrift) + part_bytes,
                       holds_one_part ? 0 : model_bytes()});
    }
    return needs;
  }

  // A query has a sum for each set of labels, so tall strips need room that grows with the database.
  [[nodiscard]] std::uint64_t chunk_bytes() const override { return (32 << 20) + model_bytes() / 24; }

  // Timing it would mean reading a part first.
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

  // Enough for a few per cent of calibration error, and fewer where each costs much: a gene is aligned to all its kin.
  [[nodiscard]] ProbeDesign probe_design(QueryClass query_class) const override {
    const auto species = static_cast<double>(calls::Grouping::by_species(catalogue()).identities.size());
    const double crowding = kind_ == dna::ReferenceKind::kGenes ? 2 * std::max(1.0, references_.count() / 1000.0) : 1;
    const double cost = std::sqrt(std::max(1.0, query_class.length / 126.0)) * crowding;
    return {.probes = static_cast<std::size_t>(std::max(256.0, std::min(4096 / cost, 48 * species))),
            .decoy_every = 8,
            .novelty_weights = {0.45, 0.3, 0.2},
            .revision = 2};
  }

  ProbeOrigin vary_probe(std::string& bases, Random& random) const override {
    return dna::vary_probe(bases, kind_, random);
  }

 private:
  [[nodiscard]] std::uint64_t model_bytes() const {
    return database().complete ? database().layout.model.size() : kModelBytesPerBase * catalogue().base_count();
  }

  database::PackedReferences references_;
  std::vector<Range> parts_;
  dna::ReferenceKind kind_;
};

class DnaIndexer final : public Indexer {
 public:
  [[nodiscard]] bool takes_whole_genomes() const override { return true; }

  [[nodiscard]] calls::Rule settle_rule(std::optional<calls::Rule> asked) const override {
    return asked.value_or(calls::Rule::kPosterior);
  }

  [[nodiscard]] IndexPlan plan(const database::PackedReferences& references) const override {
    const auto parts = parts_of(references);
    return {parts,
            true,
            {kTrainingBytesPerBase * most_bases(references, parts), kThreadBytes},
            kModelBytesPerBase * references.bases_in({0, references.count()})};
  }

  [[nodiscard]] Bytes index(const database::PackedReferences& references, Range part,
                            std::size_t threads) const override {
    database::Texts texts;
    references.unpack(part, texts);
    references.release(part);
    const auto kind = engines::dna::reference_kind(database::whole_lengths(references.segments()));
    engines::dna::PartDraft draft = engines::dna::draft_part(texts.each, kind, static_cast<int>(threads));
    texts = {};
    return engines::dna::pack_part<Bytes>(std::move(draft));
  }

  [[nodiscard]] std::shared_ptr<Engine> open(std::shared_ptr<store::Database> database,
                                             const EngineOptions& options) const override {
    return std::make_shared<DnaEngine>(std::move(database), options);
  }
};

}  // namespace

std::unique_ptr<Indexer> dna_indexer() { return std::make_unique<DnaIndexer>(); }

}  // namespace ncdseq::engines
