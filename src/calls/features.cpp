#include "ncdseq/calls/features.hpp"

#include <algorithm>
#include <cmath>

namespace ncdseq::calls {

namespace {

/// In bits.
float entropy_of(std::span<const std::uint32_t> counts) {
  static const auto small_terms = [] {
    std::array<double, 256> terms{};
    for (int count = 1; count < std::ssize(terms); ++count) terms[count] = count * std::log2(count);
    return terms;
  }();
  double total = 0;
  double sum = 0;
  for (const std::uint32_t count : counts) {
    total += count;
    sum += count < small_terms.size() ? small_terms[count] : count * std::log2(count);
  }
  return total == 0 ? 0 : static_cast<float>(std::log2(total) - sum / total);
}

}  // namespace

FeatureReader::FeatureReader(const database::Catalogue& catalogue, const Grouping* groups) : catalogue_(catalogue) {
  const labels::Labels& labels = catalogue.labels;
  std::vector<std::uint64_t> references(labels.taxa.size());
  std::vector<std::uint64_t> genomes(labels.taxa.size());
  std::vector<std::uint32_t> last_genome(labels.taxa.size(), UINT32_MAX);
  std::uint64_t counted = 0;
  for (auto next = catalogue.segments.begin(); next != catalogue.segments.end();) {
    const std::uint32_t place = next->record;
    const database::Record& record = catalogue.records[place];
    next = std::find_if(next, catalogue.segments.end(), [&](const auto& segment) { return segment.record != place; });
    const std::uint64_t added = next[-1].first_reference + next[-1].count - counted;
    counted += added;
    for (const labels::TaxonId taxon : labels.row(record.label_row)) {
      if (taxon == labels::kNone) continue;
      references[taxon] += added;
      genomes[taxon] += std::exchange(last_genome[taxon], record.genome) != record.genome;
    }
  }
  if (counted <= catalogue.segments.size()) {
    database::for_each_reference(catalogue.segments, {0, counted}, [&](auto /*reference*/, auto segment) {
      label_rows_.push_back(catalogue.records[catalogue.segments[segment].record].label_row);
    });
  }
  if (groups != nullptr) {
    std::ranges::fill(references, 0);
    for (const labels::TaxonId taxon : groups->shared_labels) {
      if (taxon != labels::kNone) ++references[taxon];
    }
    genomes = references;
    counted = groups->identities.size();
  }
  for (std::size_t taxon = 0; taxon < references.size(); ++taxon) {
    label_shares_.push_back(
        static_cast<float>(std::log(static_cast<double>(references[taxon] + 1) / static_cast<double>(counted))));
    label_breadths_.push_back(
        static_cast<float>(std::log(static_cast<double>(std::max<std::uint64_t>(genomes[taxon], 1)))));
  }
}

void FeatureReader::start_query(std::span<const std::string> mates, std::uint64_t length, bool is_explained) {
  constexpr double kSimpleBelow = 0.65;  // Of the most entropy that its triplets could have.
  std::array<std::uint32_t, 64> triplets{};
  std::array<std::uint32_t, 4> bases{};
  for (const auto& mate : mates) {
    unsigned word = 0;
    for (const char base : mate) triplets[word = (word << 2 | (base >> 1 & 3)) % triplets.size()] += base != 'N';
  }
  for (std::size_t word = 0; word < triplets.size(); ++word) bases[word % bases.size()] += triplets[word];
  is_simple_ = entropy_of(triplets) < kSimpleBelow * std::log2(std::min<double>(length, triplets.size()));
  query_features_[kLength] = static_cast<float>(std::log(length));
  query_features_[kBaseEntropy] = entropy_of(bases);
  is_explained_ = is_explained;
  neighbours_.clear();
  piece_ends_.clear();
}

void FeatureReader::add_piece(std::span<const Hit> hits) {
  if (hits.empty()) return;
  for (const Hit& hit : hits.first(std::min<std::size_t>(hits.size(), kFeatureNeighbours))) {
    const std::uint32_t row =
        label_rows_.empty() ? catalogue_.record_of(hit.reference).label_row : label_rows_[hit.reference];
    neighbours_.push_back({static_cast<float>(hit.distance), catalogue_.labels.row(row).data()});
  }
  piece_ends_.push_back(neighbours_.size());
}

void FeatureReader::add_piece(std::span<const Neighbour> neighbours) {
  neighbours_.insert(neighbours_.end(), neighbours.begin(), neighbours.end());
  piece_ends_.push_back(neighbours_.size());
}

Features FeatureReader::read(std::size_t column, labels::TaxonId call) const {
  Features features = query_features_;
  const float each = 1 / static_cast<float>(piece_ends_.size());
  std::size_t begin = 0;
  for (const std::size_t end : piece_ends_) {
    // Whatever is not in the list is at least as far as its last.
    const float last = is_explained_ && end - begin < kFeatureNeighbours ? 1 : neighbours_[end - 1].distance;
    float supporting = last;
    float opposing = last;
    float agreeing_weight = 0;
    float all_weight = 0;
    for (std::size_t place = begin; place < end; ++place) {
      const auto& [distance, row] = neighbours_[place];
      const float weight = 1 / static_cast<float>(place - begin + 2);
      float& nearest = row[column] == call ? supporting : opposing;
      nearest = std::min(nearest, distance);
      agreeing_weight += row[column] == call ? weight : 0;
      all_weight += weight;
    }
    features[kNearness] += each * neighbours_[begin].distance;
    features[kStandOut] += each * (last - neighbours_[begin].distance);
    features[kBestSupport] = std::max(features[kBestSupport], last - supporting);
    features[kMargin] += each * (opposing - supporting);
    features[kAgreement] += each * agreeing_weight / all_weight;
    begin = end;
  }
  features[kLabelShare] = label_shares_[call];
  features[kLabelBreadth] = label_breadths_[call];
  return features;
}

}  // namespace ncdseq::calls
