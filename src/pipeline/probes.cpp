#include "pipeline/probes.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "labels/organisms.hpp"
#include "ncdseq/calls/hosts.hpp"

namespace ncdseq::pipeline {
namespace {

using calls::QueryClass;
using database::Catalogue;
using database::Segment;

constexpr std::uint64_t kLongestProbe = 20'000;

// The assumed shares of real queries, beside the engine's own `novelty_weights`. A new phylum is rare.
constexpr std::array kNewTopRanksWeights{0.01, 0.04};
constexpr double kNewLabelWeight = 0.25;
// Every column is called in every view. Among more columns than this, each one's own view would weigh under 3%.
constexpr std::size_t kMostNewLabelViews = 8;
// Of the one trial of a probe that is not of its own organism.
constexpr float kDecoyWeight = 0.6;
constexpr float kSisterWeight = 0.8;
// A host may be half of a sample. Where the references hold its phylum, their own probes mostly stand for it.
constexpr float kLackedHostWeight = 6;
constexpr float kHeldHostWeight = 0.5;

class ProbeMaker {
 public:
  ProbeMaker(const engines::Engine& engine, QueryClass query_class);

  /// Returns the probe and the segment that it comes from.
  std::pair<Probe, std::size_t> make(bool decoy);

 private:
  std::size_t choose_segment(const std::vector<std::size_t>& places);

  std::string cut_from_record(const Segment& segment);
  std::string cut_from_fragments(const Segment& segment, std::size_t genome, Range& source);
  std::string decoy_of(std::string bases);
  template <class T>
  const T& any_of(const std::vector<T>& choices) {
    return choices[random_.below(choices.size())];
  }

  const engines::Engine& engine_;
  const Catalogue& catalogue_;
  const database::PackedReferences references_;
  QueryClass class_;
  double most_substitutions_;
  Random random_{1};
  std::map<std::size_t, std::vector<std::size_t>> segments_of_genome_;
  std::vector<std::vector<std::size_t>> genomes_of_stratum_;
};

// Genomes are drawn evenly from the top-level classes, since their numbers in a reference say little about a sample.
// Among whole genomes, the strains of a species count as one.
ProbeMaker::ProbeMaker(const engines::Engine& engine, QueryClass query_class)
    : engine_(engine),
      catalogue_(engine.catalogue()),
      references_(engine.database().layout),
      class_(query_class),
      most_substitutions_(engine.probe_design(query_class).most_substitutions) {
  const calls::Grouping species = calls::Grouping::by_species(catalogue_, calls::Strains::kPooled);
  const bool genes = catalogue_.holds_genes();
  std::map<labels::TaxonId, std::vector<std::size_t>> strata;
  for (std::size_t place = 0; place < catalogue_.segments.size(); ++place) {
    const database::Record& record = catalogue_.records[catalogue_.segments[place].record];
    std::size_t genome = hash_pair(record.genome, record.label_row);
    if (catalogue_.joins_genomes) genome = species.of_record[catalogue_.segments[place].record];
    if (genes) genome = catalogue_.segments[place].first_reference;
    auto& segments = segments_of_genome_[genome];
    const bool stratified = !genes && catalogue_.labels.lineage_depth > 0;
    if (segments.empty()) strata[stratified ? catalogue_.labels.row(record.label_row)[0] : 0].push_back(genome);
    segments.push_back(place);
  }
  for (auto& entry : strata) genomes_of_stratum_.push_back(std::move(entry.second));
}

// The largest of a few, since an assembly's many scraps hold few of its bases.
std::size_t ProbeMaker::choose_segment(const std::vector<std::size_t>& places) {
  const auto bases = [&](std::size_t place) {
    return std::uint64_t{catalogue_.segments[place].length} * catalogue_.segments[place].count;
  };
  return std::max({any_of(places), any_of(places), any_of(places)},
                  [&](auto a, auto b) { return bases(a) < bases(b); });
}

std::string ProbeMaker::cut_from_record(const Segment& segment) {
  double length = class_.length * std::exp2(2 * random_.unit() - 1);
  // Genes mostly come whole, and now and then in part.
  if (class_.length == 0) length = segment.length * (random_.below(6) == 0 ? std::exp2(-3 * random_.unit()) : 1);
  const auto kept = std::min<std::uint64_t>({static_cast<std::uint64_t>(length) + 1, segment.length, kLongestProbe});
  const std::uint64_t first = segment.first_base + random_.below(segment.length - kept + 1);
  return references_.bases_at({first, first + kept});
}

// A real read seldom lines up with a fragment. It runs on into the next, or into sequence that was not sampled, for
// which another fragment of the genome stands in.
std::string ProbeMaker::cut_from_fragments(const Segment& segment, std::size_t genome, Range& source) {
  const bool usual_length = class_.pieces > 2 || random_.below(3) > 0;
  const auto length = static_cast<std::uint64_t>(segment.length * (usual_length ? 1 : 0.5 + 1.45 * random_.unit()));
  const std::uint64_t reference = segment.first_reference + random_.below(segment.count);
  const std::uint64_t first = segment.bases_of(reference).begin + random_.below(segment.length / 2 + 1);
  const std::uint64_t end = std::min(first + length, segment.bases_of(segment.first_reference + segment.count - 1).end);
  source = {reference, segment.first_reference + (end - segment.first_base + segment.length - 1) / segment.length};
  std::string bases = references_.bases_at({first, end});
  while (bases.size() < length) {
    // Reversed, and not complemented, it keeps its make-up and is a copy of nothing.
    const Segment& other = catalogue_.segments[any_of(segments_of_genome_[genome])];
    const std::string filler = references_.bases_at(other.bases_of(other.first_reference + random_.below(other.count)));
    bases.append(filler.rbegin(), filler.rend());
  }
  return bases.substr(0, length);
}

std::string ProbeMaker::decoy_of(std::string bases) {
  const std::uint64_t kind = random_.below(8);
  for (std::size_t i = bases.size(); i > 1; --i) std::swap(bases[i - 1], bases[random_.below(i)]);
  if (kind < 4) std::generate(bases.begin(), bases.end(), [&] { return "ACGT"[random_.below(4)]; });
  const std::size_t period = kind == 0 ? 1 + random_.below(6) : bases.size();
  for (std::size_t i = period; i < bases.size(); ++i) bases[i] = bases[i - period];
  return bases;
}

std::pair<Probe, std::size_t> ProbeMaker::make(bool decoy) {
  const std::size_t genome = any_of(any_of(genomes_of_stratum_));
  const double substitutions = most_substitutions_ * random_.unit() * random_.unit();
  Probe probe{{}, 0, decoy};
  std::size_t place = 0;
  for (std::uint32_t piece = 0; piece < class_.pieces; ++piece) {
    const Segment& segment = catalogue_.segments[place = choose_segment(segments_of_genome_[genome])];
    Range source{segment.first_reference, segment.first_reference + 1};
    std::string bases = catalogue_.sampling.fragment_length > 0 ? cut_from_fragments(segment, genome, source)
                                                                : cut_from_record(segment);
    if (decoy) {
      bases = decoy_of(std::move(bases));
    } else {
      probe.origin = engine_.vary_probe(bases, random_);
    }
    for (char& base : bases) {
      if (random_.unit() < substitutions) base = "ACGT"[random_.below(4)];
    }
    probe.query.mates.push_back(std::move(bases));
    probe.query.hidden.push_back(source);
    probe.label_row = catalogue_.records[segment.record].label_row;
  }
  return {std::move(probe), place};
}

bool holds_whole_genomes(const Catalogue& catalogue) { return catalogue.joins_genomes && !catalogue.holds_genes(); }

/// Keys that hide all references with a probe's own label in `column`, or else its own genome.
std::vector<std::uint32_t> keys_by(const Catalogue& catalogue, std::optional<std::size_t> column) {
  std::vector<std::uint32_t> keys;
  for (const Segment& segment : catalogue.segments) {
    const database::Record& record = catalogue.records[segment.record];
    const labels::TaxonId taxon = column ? catalogue.labels.row(record.label_row)[*column] : labels::kNone;
    keys.push_back(taxon != labels::kNone ? taxon : catalogue.labels.taxa.size() + record.genome);
  }
  return keys;
}

}  // namespace

ProbeSet::ProbeSet(const engines::Engine& engine, QueryClass query_class)
    : labels_(engine.catalogue().labels), species_column_(labels_.find_column("species")) {
  const engines::ProbeDesign design = engine.probe_design(query_class);
  choose_views(engine.catalogue(), design);
  for (const calls::Host& host : calls::kHosts) holds_host_.push_back(host.has_phylum_in(labels_));
  ProbeMaker maker(engine, query_class);
  for (std::size_t count = design.probes; count > 0; --count) {
    auto [probe, segment] = maker.make(count % design.decoy_every == 0);
    for (const auto& keys : view_keys_) probe.query.view_keys.push_back(keys.empty() ? 0 : keys[segment]);
    probes_.push_back(std::move(probe));
  }
  find_sisters(engine.catalogue());
}

// A probe whose species is hidden stands for a new species only if its genus has another. Those few weigh more.
void ProbeSet::find_sisters(const Catalogue& catalogue) {
  constexpr double kMostSurplus = 6;
  has_sister_.resize(labels_.row_count());
  const auto genus = labels_.find_column("genus");
  if (!genus || !holds_whole_genomes(catalogue)) return;
  const calls::Grouping species = calls::Grouping::by_species(catalogue, calls::Strains::kPooled);
  std::map<labels::TaxonId, int> species_of_genus;
  for (std::size_t cell = *genus; cell < species.shared_labels.size(); cell += labels_.columns.size())
    ++species_of_genus[species.shared_labels[cell]];
  species_of_genus[labels::kNone] = 0;
  for (std::size_t row = 0; row < has_sister_.size(); ++row)
    has_sister_[row] = species_of_genus[labels_.row(row)[*genus]] > 1;
  const auto with_sister =
      std::ranges::count_if(probes_, [&](const Probe& probe) { return has_sister_[probe.label_row]; });
  sister_surplus_ = std::min(kMostSurplus, static_cast<double>(probes_.size()) / static_cast<double>(with_sister + 1));
}

void ProbeSet::choose_views(const Catalogue& catalogue, const engines::ProbeDesign& design) {
  const auto [same_sequence, same_genus, new_genus] = design.novelty_weights;
  const labels::Labels& labels = catalogue.labels;
  const auto add = [&](std::vector<std::uint32_t> keys, double weight) {
    view_keys_.push_back(std::move(keys));
    view_weights_.push_back(weight);
  };
  add({}, same_sequence);  // The first view alone sees the probe's own source.
  add(holds_whole_genomes(catalogue) ? keys_by(catalogue, species_column_) : std::vector<std::uint32_t>(), same_genus);
  add(keys_by(catalogue, labels.find_column("genus")), new_genus);
  const auto top_ranks = catalogue.top_ranks();
  for (std::size_t i = 0; i < top_ranks.size(); ++i) add(keys_by(catalogue, top_ranks[i]), kNewTopRanksWeights[i]);
  const std::size_t alone = labels.columns.size() - labels.lineage_depth;
  const std::size_t views = std::min(alone, kMostNewLabelViews);
  for (std::size_t view = 0; view < views; ++view)
    add(keys_by(catalogue, labels.lineage_depth + view * alone / views), kNewLabelWeight / static_cast<double>(views));
  const double total = std::reduce(view_weights_.begin(), view_weights_.end());
  for (double& weight : view_weights_) weight /= total;
}

std::optional<calls::Trial> ProbeSet::trial_of(const Probe& probe, std::size_t view, labels::TaxonId call,
                                               const calls::Features& features) const {
  if (call == labels::kNone || (view > 0 && !probe.is_own())) return std::nullopt;
  const auto trial = [&](double weight, bool is_right) {
    return calls::Trial{features, static_cast<float>(weight), is_right ? 1.0F : 0.0F};
  };
  if (const auto host = probe.origin.host)
    return trial(holds_host_[*host] ? kHeldHostWeight : kLackedHostWeight,
                 calls::kHosts[*host].belongs_to(labels_.name(call)));
  const std::size_t column = labels_.taxa[call].column;
  const labels::TaxonId truth = labels_.row(probe.label_row)[column];
  const bool is_known = truth != labels::kNone || labels_.is_of_no_strain(labels_.row(probe.label_row).data(), column);
  if (!is_known || labels::is_anonymous(labels_.name(truth))) return std::nullopt;
  if (probe.decoy) return trial(kDecoyWeight, false);
  const bool is_of_one_species = species_column_ && column >= *species_column_ && column < labels_.lineage_depth;
  if (probe.origin.is_sister) return trial(kSisterWeight, call == truth && !is_of_one_species);
  return trial(view_weights_[view] * (view == 1 && has_sister_[probe.label_row] ? sister_surplus_ : 1), call == truth);
}

std::vector<calls::Accuracy> ProbeSet::accuracies(const Catalogue& catalogue,
                                                  std::span<const std::vector<calls::Trial>> trials) const {
  // A query meets its own source only as often as the references hold it, which in a thin sample is seldom.
  double all_bases = 0;
  for (const auto& record : catalogue.records) all_bases += static_cast<double>(record.length);
  const double held_share = static_cast<double>(catalogue.base_count()) / all_bases;
  std::vector<calls::Accuracy> accuracies;
  for (std::size_t column = 0; column < trials.size(); ++column) {
    double right = 0;
    double total = 0;
    for (const calls::Trial& trial : trials[column]) {
      if (trial.weight == kDecoyWeight || trial.weight == kHeldHostWeight || trial.weight == kLackedHostWeight)
        continue;
      const double weight = trial.weight * (trial.weight == static_cast<float>(view_weights_[0]) ? held_share : 1);
      right += weight * trial.right;
      total += weight;
    }
    std::map<labels::TaxonId, double> counts;
    double labelled = 0;
    double commonest = 0;
    for (const Probe& probe : probes_) {
      const labels::TaxonId truth = catalogue.labels.row(probe.label_row)[column];
      if (!probe.is_own() || truth == labels::kNone) continue;
      ++labelled;
      commonest = std::max(commonest, ++counts[truth]);
    }
    accuracies.push_back({right / total, commonest / labelled});
  }
  return accuracies;
}

runtime::Workload ProbeSet::expected_load(const engines::Engine& engine, QueryClass query_class) {
  const std::uint64_t usual =
      std::min(engine.catalogue().base_count() / engine.catalogue().reference_count(), kLongestProbe);
  const std::uint64_t pieces = engine.probe_design(query_class).probes * query_class.pieces;
  return {pieces, pieces * (query_class.length > 0 ? std::min<std::uint64_t>(query_class.length, usual) : usual)};
}

}  // namespace ncdseq::pipeline
