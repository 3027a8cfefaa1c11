#pragma once

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "dna_kit.hpp"
#include "engines/dna/dna_scorer.hpp"
#include "engines/dna/index/parts.hpp"

namespace ncdseq::engines::dna {

struct DatabaseDesign {
  bool is_one_genus = false;
  bool is_compact = false;
  std::uint64_t shard_bases = UINT32_MAX;
};

/// An index of some texts, each a species, over a plain file of their packed bases.
class TestDatabase {
 public:
  explicit TestDatabase(const Texts& texts, const DatabaseDesign& design = {})
      : catalogue_(catalogue_of(texts, design.is_one_genus)), packed_(packed_of(texts)), references_(catalogue_) {
    Blueprint blueprint = draw_blueprint(catalogue_, references_, design.shard_bases);
    blueprint.outline.is_compact = design.is_compact;
    for (SliceBatch& batch : blueprint.batches) batch.is_compact = design.is_compact;
    std::vector<Bytes> parts = index_in_memory(packed_, blueprint, references_.end());
    for (std::size_t part = kContextPart + 1; part < parts.size(); ++part) seed_bytes += parts[part].size();
    index_.emplace(packed_, references_, std::move(parts));
  }

  [[nodiscard]] const Index& index() const { return index_.value(); }

  std::size_t seed_bytes = 0;

 private:
  static database::Catalogue catalogue_of(const Texts& texts, bool is_one_genus) {
    database::Catalogue catalogue;
    catalogue.labels.columns = {"genus", "species"};
    catalogue.labels.lineage_depth = 2;
    std::uint64_t position = 0;
    for (std::uint32_t i = 0; i < texts.size(); ++i) {
      const auto taxon = static_cast<labels::TaxonId>(2 * i);
      catalogue.labels.cells.insert(catalogue.labels.cells.end(), {is_one_genus ? 0 : taxon, taxon + 1});
      catalogue.records.push_back({.id = "", .label_row = i});
      catalogue.segments.push_back({i, position, i, i, 0, static_cast<std::uint32_t>(texts[i].size()), 1});
      position += (texts[i].size() + 3) / 4 * 4;
    }
    return catalogue;
  }

  [[nodiscard]] database::PackedReferences packed_of(const Texts& texts) const {
    std::string bases;
    std::vector<database::OddRun> odd_runs;
    for (const std::string& text : texts) bases += database::pack_bases(text, 4 * bases.size(), odd_runs);
    database::Layout layout;
    Bytes file;
    const auto add = [&](std::string_view bytes) { return Range{file.size(), file.append(bytes).size()}; };
    layout.stamp = add(pack(layout.digest));
    layout.segments = add(bytes_of<database::Segment>(catalogue_.segments));
    layout.odd_runs = add(bytes_of<database::OddRun>(odd_runs));
    layout.bases = add(bases);
    layout.path = testing::TempDir() + "dna-" + std::to_string(getpid());
    std::ofstream(layout.path) << file << std::string(sizeof(std::uint64_t), '\0');
    // The mapping outlasts the name.
    const std::shared_ptr<void> remover(nullptr, [&](void*) { std::filesystem::remove(layout.path); });
    return database::PackedReferences(layout);
  }

  database::Catalogue catalogue_;
  database::PackedReferences packed_;
  ReferenceMap references_;
  std::optional<Index> index_;
};

inline constexpr SearchOptions kUsualSearch{true, 1 << 20, false};

/// The queries, weighed after the tiles of these `columns`, or else of one tile of all.
inline calls::Batch weighed(const TestDatabase& database, const Texts& queries,
                            const calls::EvidenceSpec& evidence_spec, const SearchOptions& options = kUsualSearch,
                            std::vector<Range> columns = {}) {
  calls::Batch batch;
  std::vector<std::uint32_t> pieces;
  for (const std::string& text : queries) {
    calls::Query query;
    query.mates = {text};
    query.evidence_lengths = {
        static_cast<std::uint32_t>(std::ranges::count_if(
            text, [](char letter) { return std::string_view("ACGT").find(letter) != std::string_view::npos; })),
        0};
    pieces.push_back(pieces.size());
    batch.add(query, std::array{calls::Piece{0, false, 0, static_cast<std::uint32_t>(text.size())}});
  }
  batch.evidence = {evidence_spec, queries.size(), queries.size()};
  DnaScorer scorer(database.index(), options);
  if (columns.empty()) columns.push_back({0, 2 * database.index().outline().shards.size()});
  for (const Range tile : columns) {
    calls::Evidence found(evidence_spec, queries.size(), queries.size());
    scorer.score(batch.texts_of(pieces), tile, evidence_spec, found);
    batch.merge(found, pieces);
  }
  for (std::size_t query = 0; query < queries.size();) query = scorer.weigh(batch, query, evidence_spec);
  return batch;
}

}  // namespace ncdseq::engines::dna
