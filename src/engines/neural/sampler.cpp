#include "ncdseq/engines/neural/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "ncdseq/sequence/bases.hpp"

namespace ncdseq::neural {
namespace {

constexpr std::uint64_t kWindowsInStretch = 10;
constexpr int kDrawsToAvoidGaps = 8;

/// A stretch of a record. Those with one key are held out together.
struct RecordStretch {
  std::uint32_t record;
  Range bases;
  std::uint64_t key;
};

std::vector<RecordStretch> cut_stretches(const database::Catalogue& catalogue, HeldOut held_out, std::uint64_t window,
                                         std::uint64_t seed) {
  const labels::Labels& labels = catalogue.labels;
  const bool by_genus = held_out == HeldOut::kGenera;
  const std::size_t genus_column = by_genus ? labels.require_column("genus", "--hold-out genera needs") : 0;
  std::vector<RecordStretch> parts;
  for (const database::Segment& segment : catalogue.segments) {
    const database::Record& record = catalogue.records[segment.record];
    const std::string_view genus = labels.name(labels.row(record.label_row)[genus_column]);
    const std::uint64_t count =
        by_genus ? 1 : std::max<std::uint64_t>(1, segment.length / (kWindowsInStretch * window));
    const auto start = [&](std::uint64_t i) { return segment.first_base + segment.length * i / count; };
    for (std::uint64_t i = 0; i < count && segment.length > 0; ++i) {
      // By the record's bases, so that copies of it stay on one side.
      const std::uint64_t key = by_genus ? hash_bytes(genus.empty() ? catalogue.genomes[record.genome].name : genus)
                                         : hash_pair(record.digest, i);
      parts.push_back({segment.record, {start(i), start(i + 1)}, hash_pair(seed, key)});
    }
  }
  return parts;
}

}  // namespace

void Pool::add(labels::TaxonId balanced_class, const database::Record& record, Range bases) {
  const auto [class_place, is_new_class] = place_of_class_.try_emplace(balanced_class, classes_.size());
  Class& group = is_new_class ? classes_.emplace_back() : classes_[class_place->second];
  const auto [genome_place, is_new_genome] = group.place_of_genome.try_emplace(record.genome, group.genomes.size());
  auto& stretches = is_new_genome ? group.genomes.emplace_back() : group.genomes[genome_place->second];
  stretches.push_back(
      {bases, is_new_genome ? 0 : stretches.back().bases_before + stretches.back().bases.size(), record.label_row});
}

void Pool::pool_rare(const std::vector<labels::TaxonId>& named) {
  const std::set<labels::TaxonId> kept(named.begin(), named.end());
  Class rare;
  for (const auto& [taxon, place] : std::exchange(place_of_class_, {})) {
    if (taxon != labels::kNone && kept.contains(taxon)) continue;
    std::ranges::move(classes_[place].genomes, std::back_inserter(rare.genomes));
    classes_[place].genomes.clear();
  }
  classes_.push_back(std::move(rare));
  std::erase_if(classes_, [](const Class& group) { return group.genomes.empty(); });
}

Pool::Window Pool::draw(const database::PackedBases& packed, std::uint64_t length, Random& random) const {
  const Class& group = classes_[random.below(classes_.size())];
  const auto& stretches = group.genomes[random.below(group.genomes.size())];
  Window window;
  for (int attempt = 0; attempt < kDrawsToAvoidGaps; ++attempt) {
    const std::uint64_t base = random.below(stretches.back().bases_before + stretches.back().bases.size());
    const Stretch& stretch = std::ranges::upper_bound(stretches, base, {}, &Stretch::bases_before)[-1];
    const std::uint64_t taken = std::min(length, stretch.bases.size());
    const std::uint64_t start = stretch.bases.begin + random.below(stretch.bases.size() - taken + 1);
    window = {{}, stretch.label_row};
    packed.unpack({start, start + taken}, window.bases);
    if (2 * std::ranges::count(window.bases, 'N') < std::ssize(window.bases)) break;
  }
  if (random.below(2) == 1) window.bases = sequence::reverse_complement(window.bases);
  return window;
}

std::vector<std::uint64_t> Pool::windows_of_rows(std::size_t rows, std::uint64_t window) const {
  std::vector<std::uint64_t> windows(rows);
  for (const Class& group : classes_) {
    for (const auto& stretches : group.genomes) {
      for (const Stretch& stretch : stretches) windows[stretch.label_row] += std::max(stretch.bases.size(), window);
    }
  }
  for (std::uint64_t& bases : windows) bases /= window;
  return windows;
}

Split split_references(const database::Catalogue& catalogue, const database::Catalogue& labelled,
                       const Splitting& splitting, std::uint64_t window, std::uint64_t seed) {
  const std::vector<RecordStretch> parts = cut_stretches(labelled, splitting.held_out, window, seed);
  const auto classes = catalogue.classes();
  std::map<labels::TaxonId, std::set<std::uint64_t>> keys_of_class;
  for (const RecordStretch& part : parts) keys_of_class[classes[part.record]].insert(part.key);
  // One set for all classes, since a genus may have records in many.
  std::set<std::uint64_t> held;
  for (const auto& [taxon, keys] : keys_of_class)
    held.insert(keys.begin(), std::next(keys.begin(), std::ceil(splitting.share * static_cast<double>(keys.size()))));
  for (const auto& [taxon, keys] : keys_of_class) {
    if (std::ranges::all_of(keys, [&](std::uint64_t key) { return held.contains(key); })) held.erase(*keys.rbegin());
  }
  Split split;
  for (const RecordStretch& part : parts) {
    Pool& pool = held.contains(part.key) ? split.validation : split.training;
    pool.add(classes[part.record], catalogue.records[part.record], part.bases);
  }
  return split;
}

}  // namespace ncdseq::neural
