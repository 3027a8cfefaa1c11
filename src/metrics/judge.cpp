#include "metrics/judge.hpp"

#include <algorithm>
#include <cmath>

#include "ncdseq/support/text.hpp"

namespace ncdseq::metrics {

Judge::Judge(TruthMatcher& matcher, const labels::Labels& called, const std::string& calls_name)
    : truth_(matcher.truth()),
      calls_name_(calls_name),
      matcher_(matcher),
      true_side_{truth_.labels(), {}},
      called_side_{called, {}} {
  matcher_.start(calls_name);
  for (std::size_t column = 0; column < called.columns.size(); ++column) {
    if (const auto in_truth = truth_.labels().find_column(called.columns[column]))
      columns_.push_back({*in_truth, column, Scorecard(called.columns[column])});
  }
}

Scorecard::ClassId Judge::Side::class_of(labels::TaxonId taxon, Scorecard& card) {
  if (taxon == labels::kNone) return Scorecard::kNoClass;
  if (classes.size() < labels.taxa.size()) classes.resize(labels.taxa.size(), Scorecard::kNoClass);
  if (classes[taxon] == Scorecard::kNoClass) classes[taxon] = card.class_id(labels.name(taxon));
  return classes[taxon];
}

void Judge::score(std::optional<std::uint32_t> truth_row, std::span<const labels::TaxonId> calls,
                  std::span<const float> confidences) {
  for (auto& [in_truth, in_calls, card] : columns_) {
    const auto truth = true_side_.class_of(truth_row ? truth_.labels().row(*truth_row)[in_truth] : labels::kNone, card);
    const auto called = called_side_.class_of(calls.empty() ? labels::kNone : calls[in_calls], card);
    card.add(truth, called, confidences.empty() ? NAN : confidences[in_calls]);
  }
}

void Judge::add(const std::string& id, const std::string& file_stem, std::span<const labels::TaxonId> calls,
                std::span<const float> confidences) {
  score(matcher_.match(id, file_stem), calls, confidences);
}

std::vector<Scorecard> Judge::finish(const std::vector<std::string>& called_columns, bool absent_is_no_call) && {
  matcher_.report(absent_is_no_call ? "count as no call" : "are not scored");
  if (absent_is_no_call) {
    for (const std::uint32_t row : matcher_.rows_left()) score(row, {}, {});
  }
  const auto true_columns = truth_.columns();
  std::vector<Scorecard> cards;
  for (Column& column : columns_) {
    const auto is_in = [&](const auto& names) { return std::ranges::count(names, column.card.label()) > 0; };
    if (is_in(true_columns) && is_in(called_columns)) cards.push_back(std::move(column.card));
  }
  if (cards.empty())
    refuse("{} has none of the label columns of {}: {}", truth_.name(), calls_name_, join(called_columns, ", "));
  return cards;
}

}  // namespace ncdseq::metrics
