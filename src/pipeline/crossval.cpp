#include "ncdseq/pipeline/crossval.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include "ncdseq/analysis/scores.hpp"
#include "ncdseq/labels/homonyms.hpp"
#include "ncdseq/pipeline/classify.hpp"
#include "ncdseq/sequence/bases.hpp"
#include "ncdseq/support/log.hpp"
#include "pipeline/conclusions.hpp"
#include "pipeline/self_grid.hpp"

namespace ncdseq::pipeline {
namespace {

static_assert(kNoFold == calls::EvidenceSpec::kHiddenFromAll);

/// Each repeat is a view of the grid, in which a query does not see its own fold.
class CrossValidation {
 public:
  CrossValidation(const store::Database& database, const CrossvalOptions& options);

  [[nodiscard]] const GridJob& job() const { return job_; }
  [[nodiscard]] QueryList queries(const engines::Engine& engine) const;
  [[nodiscard]] analysis::Table table() const;

  void score(const Guesses& guesses);

 private:
  [[nodiscard]] bool is_query(std::uint32_t fold) const { return fold != kNoFold && (fold > 0 || !options_.is_split); }
  [[nodiscard]] std::uint32_t key_of(std::uint32_t fold) const {
    return options_.is_split && is_query(fold) ? 1 : fold;
  }
  [[nodiscard]] std::size_t part_count() const { return options_.is_split ? options_.folding.shares.size() - 1 : 1; }
  [[nodiscard]] std::size_t card_of(std::size_t part, std::size_t caller, std::size_t column,
                                    std::size_t repeat) const {
    return ((part * job_.calls.size() + caller) * catalogue_.labels.columns.size() + column) * options_.repeats +
           repeat;
  }
  std::vector<bool> find_duplicates();
  void subsample(std::size_t count);
  void count_leaks();

  const database::Catalogue& catalogue_;
  const labels::DistinctNames names_{catalogue_.labels};
  const database::PackedReferences references_;
  const CrossvalOptions& options_;
  GridJob job_{.product = Product::kGuesses, .view_keys = {}};
  std::vector<std::vector<std::uint32_t>> folds_;  // By repeat and segment.
  std::unordered_map<std::uint64_t, std::vector<std::size_t>> segments_of_sequence_;
  std::vector<std::uint64_t> leaks_;  // By part and repeat.
  std::vector<std::uint64_t> queries_;
  std::vector<analysis::Scorecard> cards_;
  std::size_t delivered_ = 0;
};

CrossValidation::CrossValidation(const store::Database& database, const CrossvalOptions& options)
    : catalogue_(database.catalogue), references_(database.layout), options_(options) {
  if (catalogue_.labels.from_ids) refuse("crossval needs labels: give --labels");
  for (const std::uint32_t k : options.ks) {
    calls::Policy policy = policy_for(options.classify, database.method);
    policy.k = k;
    job_.calls.push_back({0, policy});
  }
  const std::vector<bool> dropped = find_duplicates();
  for (std::size_t repeat = 0; repeat < options.repeats; ++repeat) {
    folds_.push_back(
        assign_folds(catalogue_, options.folding, dropped, hash_pair(options.classify.queries.seed, repeat)));
    for (std::uint32_t& key : job_.view_keys.emplace_back(folds_.back())) key = key_of(key);
  }
  database::for_each_reference(catalogue_.segments, {0, references_.count()}, [&](auto reference, auto segment) {
    if (std::any_of(folds_.begin(), folds_.end(), [&](auto& folds) { return is_query(folds[segment]); }))
      queries_.push_back(reference);
  });
  if (options.classify.queries.subsample) subsample(*options.classify.queries.subsample);
  count_leaks();
  cards_.resize(card_of(part_count(), 0, 0, 0), analysis::Scorecard(""));
}

/// Says which segments are dropped as copies of an earlier one.
std::vector<bool> CrossValidation::find_duplicates() {
  std::vector<std::uint64_t> hashes(catalogue_.segments.size());
  std::vector<std::size_t> last_segments;
  database::for_each_reference(catalogue_.segments, {0, references_.count()}, [&](auto reference, auto segment) {
    const std::string bases = as_query(references_, reference).mates[0];
    hashes[segment] += options_.classify.engine.both_strands ? sequence::strand_neutral_hash(bases) : hash_bytes(bases);
    if (last_segments.empty() || last_segments.back() != segment) last_segments.push_back(segment);
  });
  std::vector<bool> dropped(hashes.size(), true);
  for (const std::size_t segment : last_segments) {
    auto& copies = segments_of_sequence_[hashes[segment]];
    dropped[segment] = options_.drop_duplicates && !copies.empty();
    if (!dropped[segment]) copies.push_back(segment);
  }
  if (options_.drop_duplicates)
    log::note("dropped {} duplicate sequences", last_segments.size() - segments_of_sequence_.size());
  return dropped;
}

void CrossValidation::subsample(std::size_t count) {
  const auto lot = [&](std::uint64_t reference) { return hash_pair(options_.classify.queries.seed, reference); };
  std::sort(queries_.begin(), queries_.end(), [&](auto a, auto b) { return lot(a) < lot(b); });
  queries_.resize(std::min(count, queries_.size()));
  std::sort(queries_.begin(), queries_.end());
}

void CrossValidation::count_leaks() {
  leaks_.resize(part_count() * options_.repeats);
  for (std::size_t repeat = 0; repeat < options_.repeats; ++repeat) {
    const auto& keys = job_.view_keys[repeat];
    for (const auto& [hash, copies] : segments_of_sequence_) {
      const auto apart = [&](std::size_t a, std::size_t b) { return keys[a] != keys[b]; };
      if (std::adjacent_find(copies.begin(), copies.end(), apart) == copies.end()) continue;
      for (const std::size_t segment : copies) {
        const std::uint32_t fold = folds_[repeat][segment];
        const bool scored =
            std::binary_search(queries_.begin(), queries_.end(), catalogue_.segments[segment].first_reference);
        if (scored && is_query(fold))
          leaks_[(options_.is_split ? fold - 1 : 0) * options_.repeats + repeat] += catalogue_.segments[segment].count;
      }
    }
  }
  if (const std::uint64_t most = *std::max_element(leaks_.begin(), leaks_.end()); most > 0) {
    log::warning(
        "duplicates leak across the split: up to {} queries a repeat have an identical reference. "
        "--drop-duplicates keeps one copy of each sequence",
        most);
  }
}

QueryList CrossValidation::queries(const engines::Engine& engine) const {
  QueryList list = list_references(engine, references_, queries_);
  list.make = [this](std::uint64_t index) {
    calls::Query query = as_query(references_, queries_[index]);
    const std::size_t segment = database::find_segment(catalogue_.segments, queries_[index]);
    for (const auto& keys : job_.view_keys) query.view_keys.push_back(keys[segment]);
    return query;
  };
  return list;
}

void CrossValidation::score(const Guesses& guesses) {
  const labels::Labels& labels = catalogue_.labels;
  const auto& calls = guesses.calls;
  for (auto call = calls.begin(); call != calls.end(); ++delivered_) {
    const std::size_t segment = database::find_segment(catalogue_.segments, queries_[delivered_]);
    const auto truth = labels.row(catalogue_.record_of(queries_[delivered_]).label_row);
    for (const auto& folds : folds_) {
      const std::size_t part = options_.is_split ? folds[segment] - 1 : 0;
      for (std::size_t cell = 0; cell < job_.calls.size() * truth.size(); ++cell, ++call) {
        if (!is_query(folds[segment])) continue;
        const std::size_t column = cell % truth.size();
        cards_[card_of(part, cell / truth.size(), column, &folds - folds_.data())].add(names_(truth[column]),
                                                                                       names_(*call), NAN);
      }
    }
  }
}

analysis::Table CrossValidation::table() const {
  constexpr auto kShown = std::span(analysis::kMeasures).first<4>();
  analysis::Table table{{"part", "rule", "k", "label", "repeat", "queries", "called", "leaked"}, {}};
  for (const auto& measure : kShown) table.header.emplace_back(measure.name);
  const auto& columns = catalogue_.labels.columns;
  for (std::size_t group = 0; group < cards_.size() / options_.repeats; ++group) {
    const std::size_t part = group / columns.size() / job_.calls.size();
    const calls::Policy& policy = job_.calls[group / columns.size() % job_.calls.size()].policy;
    const auto start_row = [&](std::string repeat) -> auto& {
      return table.rows.emplace_back() = {part + 1 == part_count() ? "test" : "validation", calls::name_of(policy.rule),
                                          std::uint64_t{policy.k}, columns[group % columns.size()], std::move(repeat)};
    };
    std::array<std::vector<double>, kShown.size()> values;
    for (std::size_t repeat = 0; repeat < options_.repeats; ++repeat) {
      const analysis::Summary summary = analysis::summarise(cards_[group * options_.repeats + repeat]);
      auto& row = start_row(std::to_string(repeat + 1));
      row.insert(row.end(), {summary.queries, summary.called, leaks_[part * options_.repeats + repeat]});
      for (std::size_t i = 0; i < kShown.size(); ++i)
        row.emplace_back(values[i].emplace_back(summary.*kShown[i].value));
    }
    if (options_.repeats == 1) continue;
    for (const auto& [name, member] :
         {std::pair("mean", &analysis::Spread::mean), std::pair("sd", &analysis::Spread::deviation)}) {
      auto& row = start_row(name);
      row.insert(row.end(), 3, double{NAN});
      for (const auto& each : values) row.emplace_back(analysis::spread_of(each).*member);
    }
  }
  return table;
}

}  // namespace

std::optional<analysis::Table> cross_validate(runtime::Farm& farm, const CrossvalOptions& options,
                                              const RunOptions& run_options) {
  std::optional<analysis::Table> table;
  const ClassifyOptions& classify = options.classify;
  hold_for("crossval", classify.output, run_options, [&](Run& run) {
    References references(farm, run, classify);
    run.refuse_input_as_output(classify.output);
    auto settings = references.settings(classify.references.sampling, references.method());
    settings.merge(call_settings(classify, references.method()));
    const Folding& folding = options.folding;
    settings["k"] = fmt::to_string(fmt::join(options.ks, ","));
    settings[options.is_split ? "split" : "folds"] = fmt::to_string(fmt::join(folding.shares, "/"));
    settings.insert({{"hold-out", folding.hold_out},
                     {"stratify", folding.stratify},
                     {"repeats", std::to_string(options.repeats)},
                     {"drop-duplicates", options.drop_duplicates ? "true" : ""},
                     {"seed", std::to_string(classify.queries.seed)}});
    if (classify.queries.subsample) settings["subsample"] = std::to_string(*classify.queries.subsample);
    run.claim(run.provenance(settings));
    const auto engine = references.engine(classify.references.sampling, std::nullopt);
    CrossValidation validation(engine->database(), options);
    const auto score = [&](std::string_view conclusion) { validation.score(unpacked<Guesses>(conclusion)); };
    if (run_self_grid(farm, run, references, classify.references.sampling, validation.job(),
                      validation.queries(*engine), 0, score)) {
      table = validation.table();
    }
  });
  return table;
}

}  // namespace ncdseq::pipeline
