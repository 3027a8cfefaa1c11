#include <algorithm>

#include "ncdseq/analysis/tables.hpp"
#include "ncdseq/labels/homonyms.hpp"
#include "ncdseq/results/profiles.hpp"
#include "ncdseq/results/report.hpp"
#include "ncdseq/support/text.hpp"
#include "results/report_parts.hpp"

namespace ncdseq::results {
namespace {

/// The label columns that start open, and that samples are compared by.
constexpr std::size_t kLeadingColumns = 2;
constexpr std::size_t kMostEmbeddingsShown = 2000;

/// All that a page says of one result.
class ResultSection {
 public:
  ResultSection(const std::string& sample, const std::string& path, const analysis::Scoring& scoring,
                std::optional<analysis::Evaluator>& evaluator)
      : result_(path),
        scoring_(scoring),
        distributions_(analysis::measure_distributions(result_, scoring.counted_confidence())),
        projection_(analysis::project_embeddings(result_, scoring.counted_confidence(), kMostEmbeddingsShown)) {
    count_compositions(sample);
    if (evaluator) scores_ = evaluator->score(result_, scoring.scored_confidence());
  }

  [[nodiscard]] const std::vector<std::string>& columns() const { return result_.catalogue().labels.columns; }
  [[nodiscard]] const Composition& composition(std::size_t column) const { return compositions_[column]; }

  [[nodiscard]] Html draw() const {
    Html parts = headline();
    if (const auto line = calls::describe_accuracy(result_.accuracies(), columns()); !line.empty())
      parts += html("<p>Calibration: {}.</p>", line);
    if (const auto line = calls::near_chance_warning(result_.accuracies(), columns()); !line.empty())
      parts += html("<p class=\"warning\">Warning: {}.</p>", line);
    if (result_.shape().queries == 0) parts += html("<p class=\"warning\">This result has no queries.</p>");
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
    const auto counts = analysis::count_calls(result_, {.min_confidence = scoring_.counted_confidence()});
    const auto clades = counts.clades(labels);
    const labels::DistinctNames names(labels);
    for (const auto& column : distributions_.columns)
      compositions_.push_back({sample, {}, counts.total, column.called});
    for (labels::TaxonId taxon = 0; taxon < std::ssize(clades); ++taxon) {
      if (clades[taxon] == 0) continue;
      Composition& composition = compositions_[labels.taxa[taxon].column];
      composition.counts[names(taxon)] = clades[taxon];
      composition.without_rank -= std::min(clades[taxon], composition.without_rank);
    }
  }

  [[nodiscard]] Html headline() const {
    const std::uint64_t queries = result_.shape().queries;
    std::vector<std::pair<std::string, std::string>> figures{
        {"queries", with_commas(queries)},
        {"bases", with_prefix(distributions_.bases)},
        {"references, " + (result_.is_neural() ? "neural model" : result_.provenance().setting("compressor")),
         with_commas(result_.reference_count())},
        {fmt::format("with confidence ≥ {:g}", scoring_.counted_confidence()),
         percent(queries > 0 ? 1.0 * distributions_.columns[0].called / queries : NAN)}};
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
    const auto scores = std::ranges::find(scores_, columns()[column], &analysis::Scorecard::label);
    if (scores == scores_.end())
      return cards(composition_card(columns()[column], compositions_[column], scoring_.counted_confidence()) + spreads);
    return cards(truth_cards(*scores)) + cards(spreads) + cards(class_card(*scores));
  }

  store::ResultReader result_;
  const analysis::Scoring& scoring_;
  analysis::Distributions distributions_;
  analysis::Projection projection_;
  std::vector<Composition> compositions_;
  std::vector<analysis::Scorecard> scores_;
};

}  // namespace

void write_result_report(const std::vector<std::string>& paths, const analysis::Scoring& scoring,
                         const std::string& output) {
  TextOutput out(output);
  const auto samples = sample_names(paths);
  std::optional<analysis::Evaluator> evaluator;
  if (!scoring.truth.empty()) evaluator.emplace(scoring.truth);
  Html sections;
  std::map<std::pair<std::size_t, std::string>, std::vector<Composition>> by_column;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const ResultSection section(samples[i], paths[i], scoring, evaluator);
    sections += paths.size() == 1 ? section.draw() : html("<h2>{}</h2>\n{}", samples[i], section.draw());
    for (std::size_t column = 0; column < std::min(section.columns().size(), kLeadingColumns); ++column)
      by_column[{column, section.columns()[column]}].push_back(section.composition(column));
  }
  if (paths.size() > 1) {
    Html comparisons;
    for (const auto& [column, compositions] : by_column) comparisons += samples_card(column.second, compositions);
    sections = cards(comparisons) + sections;
  }
  out.write(page(paths.size() == 1 ? samples[0] : fmt::format("{} samples", paths.size()), sections).markup());
  out.finish();
}

}  // namespace ncdseq::results
