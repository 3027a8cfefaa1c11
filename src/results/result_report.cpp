#include <algorithm>

#include "ncdseq/analysis/tables.hpp"
#include "ncdseq/labels/homonyms.hpp"
#include "ncdseq/results/report.hpp"
#include "ncdseq/support/text.hpp"
#include "results/report_parts.hpp"

namespace ncdseq::results {
namespace {

/// The label columns that start open.
constexpr std::size_t kLeadingColumns = 2;
constexpr std::size_t kMostEmbeddingsShown = 2000;

/// All that a page says of one result.
class ResultSection {
 public:
  ResultSection(const analysis::Sample& sample, const analysis::Scoring& scoring, bool are_amplicons,
                std::optional<analysis::Evaluator>& evaluator)
      : result_(*sample.result),
        scoring_(scoring),
        distributions_(analysis::measure_distributions(result_, scoring.counted_confidence())),
        projection_(analysis::project_embeddings(result_, scoring.counted_confidence(), kMostEmbeddingsShown)),
        counts_(analysis::count_calls(sample, {.min_confidence = scoring_.counted_confidence()})) {
    count_compositions(sample.name);
    if (result_.shape().has_alignments && result_.catalogue().labels.find_column("species"))
      findings_ = analysis::find_species(sample, are_amplicons);
    if (evaluator) scores_ = evaluator->score(result_, scoring.scored_confidence());
  }

  [[nodiscard]] const std::vector<std::string>& columns() const { return result_.catalogue().labels.columns; }
  [[nodiscard]] const Composition& composition(std::size_t column) const { return compositions_[column]; }

  [[nodiscard]] Html draw() const {
    Html parts = headline();
    if (const auto line = calls::describe_accuracy(result_.accuracies(), columns()); !line.empty())
      parts += html("<p>Calibration: {}.</p>", line);
    if (const auto line = calls::near_chance_warning(result_.accuracies(), columns()); !line.empty())
      parts += warning(fmt::format("Warning: {}.", line));
    parts += caveats();
    if (findings_) parts += findings_cards(*findings_);
    if (result_.shape().queries > 0) parts += trees();
    for (std::size_t column = 0; column < columns().size() && result_.shape().queries > 0; ++column) {
      parts += fold(columns()[column], column < kLeadingColumns, label_column(column));
      // Pictures first, and the figures of all columns under them.
      if (column == 0 && !scores_.empty()) parts += score_card();
    }
    if (!result_.is_abridged()) parts += fold("References", false, manifest_cards(result_.catalogue()));
    return parts + fold("How the run was made", false, provenance_cards(result_.provenance()));
  }

 private:
  void count_compositions(const std::string& sample) {
    const labels::Labels& labels = result_.catalogue().labels;
    const auto clades = counts_.clades(labels);
    const labels::DistinctNames names(labels);
    compositions_.assign(columns().size(), {sample, {}, counts_.total});
    for (labels::TaxonId taxon = 0; taxon < std::ssize(clades); ++taxon) {
      if (clades[taxon] == 0) continue;
      const auto& [name, column, parent, taxid] = labels.taxa[taxon];
      compositions_[column].counts[names(taxon)] = clades[taxon];
      const std::size_t first_gap = parent == labels::kNone ? 0 : labels.taxa[parent].column + 1;
      for (std::size_t gap = first_gap; gap < column && column < labels.lineage_depth; ++gap)
        compositions_[gap].without_rank += clades[taxon];
    }
  }

  [[nodiscard]] Html caveats() const {
    const std::uint64_t queries = result_.shape().queries;
    if (queries == 0) return warning("This result has no queries.");
    Html all;
    if (result_.catalogue().labels.from_ids)
      all += warning("The references have no labels, so each call is only the nearest reference, with no confidence.");
    std::uint64_t known = 0;
    for (const analysis::Scorecard& scores : scores_) known = std::max(known, analysis::summarise(scores).queries);
    if (!scores_.empty() && known < queries)
      all += warning(fmt::format("The truth covers {} of {} queries. All scores are of those alone.",
                                 with_commas(known), with_commas(queries)));
    return all;
  }

  /// The lineage, and each column that stands alone.
  [[nodiscard]] Html trees() const {
    const labels::Labels& labels = result_.catalogue().labels;
    Html all;
    for (std::size_t column = std::max<std::size_t>(labels.lineage_depth, 1) - 1; column < columns().size(); ++column) {
      const TaxonTree tree(labels, columns()[column]);
      all += cards(tree_card(tree, tree.direct_counts(counts_), counts_.total,
                             findings_ && tree.is_lineage() ? &*findings_ : nullptr, scoring_.counted_confidence()));
    }
    return all;
  }

  [[nodiscard]] Html headline() const {
    const std::uint64_t queries = result_.shape().queries;
    std::vector<std::pair<std::string, std::string>> figures{
        {"queries", with_commas(queries)},
        {"bases", with_prefix(distributions_.bases)},
        {"references, " + (result_.is_neural() ? "neural model" : result_.provenance().setting("compressor")),
         with_commas(result_.reference_count())}};
    if (!result_.catalogue().labels.from_ids) {
      figures.emplace_back(fmt::format("with confidence ≥ {:g}", scoring_.counted_confidence()),
                           percent(queries > 0 ? 1.0 * distributions_.columns[0].called / queries : NAN));
    }
    if (findings_) {
      figures.emplace_back(
          "species present",
          with_commas(std::ranges::count(findings_->found, analysis::Status::kPresent, &analysis::Finding::status)));
    }
    if (!scores_.empty()) {
      const analysis::Summary summary = analysis::summarise(scores_[0]);
      figures.emplace_back("accuracy, " + summary.label, percent(summary.accuracy));
      figures.emplace_back("macro-F1, " + summary.label, percent(summary.macro_f1));
    }
    return tiles(figures);
  }

  [[nodiscard]] Html score_card() const {
    const double least = scoring_.scored_confidence();
    const std::string calls = least > 0 ? fmt::format("Calls with a confidence of {:g}", least) : "Best guesses";
    return fold("Scores in every column", true,
                cards(card("Summary", calls + ", on the queries whose truth is known.",
                           table(analysis::summary_table(scores_, {.resamples = 0})))));
  }

  [[nodiscard]] Html label_column(std::size_t column) const {
    const Html spreads =
        confidence_card(distributions_.columns[column]) + (column == 0 ? distance_card(distributions_) : Html()) +
        (column < kLeadingColumns ? embedding_card(projection_, result_.catalogue().labels, column) : Html());
    const auto least = result_.catalogue().labels.from_ids ? 0 : scoring_.counted_confidence();
    const Html own = cards(composition_card(columns()[column], compositions_[column], least) + spreads);
    const auto scores = std::ranges::find(scores_, columns()[column], &analysis::Scorecard::label);
    return scores == scores_.end() ? own : own + cards(truth_cards(*scores)) + cards(class_card(*scores));
  }

  const store::ResultReader& result_;
  const analysis::Scoring& scoring_;
  analysis::Distributions distributions_;
  analysis::Projection projection_;
  analysis::CallCounts counts_;
  std::optional<analysis::Findings> findings_;
  std::vector<Composition> compositions_;
  std::vector<analysis::Scorecard> scores_;
};

}  // namespace

void write_result_report(const analysis::SampleSources& samples, const analysis::Scoring& scoring, bool are_amplicons,
                         const std::string& output) {
  TextOutput out(output);
  std::optional<analysis::Evaluator> evaluator;
  if (!scoring.truth.empty()) evaluator.emplace(scoring.truth);
  const bool is_alone = samples.paths.size() == 1;
  std::string title = fmt::format("{} samples", samples.paths.size());
  Html sections;
  std::map<std::pair<std::size_t, std::string>, std::vector<Composition>> by_column;
  analysis::for_each_sample(samples, [&](const analysis::Sample& sample) {
    const ResultSection section(sample, scoring, are_amplicons, evaluator);
    if (is_alone) title = sample.name;
    sections += is_alone ? section.draw() : html("<h2>{}</h2>\n{}", sample.name, section.draw());
    for (std::size_t column = 0; column < section.columns().size() && !is_alone; ++column) {
      const std::string& name = section.columns()[column];
      by_column[{labels::rank_of(name).value_or(SIZE_MAX), name}].push_back(section.composition(column));
    }
  });
  Html comparisons;
  for (const auto& [column, compositions] : by_column) {
    const bool is_first = column == by_column.begin()->first;
    comparisons += fold("Compared by " + column.second, is_first || column.second == "genus",
                        samples_cards(column.second, compositions));
  }
  out.write(page(title, comparisons + sections).markup());
  out.finish();
}

}  // namespace ncdseq::results
