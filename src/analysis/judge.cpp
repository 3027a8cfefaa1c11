#include "analysis/judge.hpp"

#include <algorithm>
#include <cmath>

#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::analysis {

Judge::Judge(TruthMatcher& matcher, const labels::Labels& called, const std::string& calls_name)
    : truth_(matcher.truth()), called_(called), calls_name_(calls_name), matcher_(matcher) {
  matcher_.start(calls_name);
  for (std::size_t column = 0; column < called.columns.size(); ++column) {
    if (const auto in_truth = truth_.labels().find_column(called.columns[column]))
      columns_.push_back({*in_truth, column, Scorecard(called.columns[column]), {}});
  }
}

void Judge::sort_new_true_taxa() {
  const labels::Labels& labels = truth_.labels();
  for (labels::TaxonId taxon = true_classes_.size(); taxon < std::ssize(labels.taxa); ++taxon) {
    const auto column = std::ranges::find(columns_, labels.taxa[taxon].column, &Column::in_truth);
    true_classes_.push_back(column == columns_.end() ? Scorecard::kNoClass
                                                     : column->classes.of_truth(labels, taxon, column->card));
  }
}

bool Judge::lineages_agree(labels::TaxonId truth, labels::TaxonId call) {
  const auto [known, is_new] = agreements_.try_emplace(static_cast<std::uint64_t>(truth) << 32 | call);
  if (!is_new) return known->second;
  auto true_ancestry = labels::ancestry_of(truth_.labels(), truth);
  auto called_ancestry = labels::ancestry_of(called_, call);
  const auto rank = labels::first_disagreement(true_ancestry, called_ancestry);
  if (rank && homonym_example_.empty()) {
    homonym_example_ = fmt::format("{} is in the {} {} in the truth, and in {} in the calls", called_.name(call),
                                   labels::kRanks[*rank].name, true_ancestry[*rank], called_ancestry[*rank]);
  }
  return known->second = !rank;
}

Scorecard::ClassId Judge::class_of_wrong_call(labels::TaxonId call, Scorecard::ClassId truth, Column& column) {
  called_classes_.resize(called_.taxa.size(), Scorecard::kNoClass);
  Scorecard::ClassId& known = called_classes_[call];
  if (known == Scorecard::kNoClass || known == truth) known = column.classes.of_call(called_, call, truth, column.card);
  return known;
}

void Judge::score(std::optional<std::uint32_t> truth_row, std::span<const labels::TaxonId> calls,
                  std::span<const float> confidences) {
  if (!truth_row) return;
  sort_new_true_taxa();
  bool has_homonym = false;
  for (Column& column : columns_) {
    const labels::TaxonId truth = truth_.labels().row(*truth_row)[column.in_truth];
    if (truth == labels::kNone) continue;
    const labels::TaxonId call = calls.empty() ? labels::kNone : calls[column.in_calls];
    Scorecard::ClassId called = Scorecard::kNoClass;
    if (call != labels::kNone) {
      const bool same_name = truth_.labels().name(truth) == called_.name(call);
      const bool right = same_name && lineages_agree(truth, call);
      has_homonym |= same_name && !right;
      called = right ? true_classes_[truth] : class_of_wrong_call(call, true_classes_[truth], column);
    }
    column.card.add(true_classes_[truth], called, confidences.empty() ? NAN : confidences[column.in_calls]);
  }
  queries_with_homonyms_ += has_homonym;
}

void Judge::add(const std::string& id, std::optional<std::size_t> file, std::span<const labels::TaxonId> calls,
                std::span<const float> confidences) {
  score(matcher_.match(id, file), calls, confidences);
}

std::vector<Scorecard> Judge::finish(const std::vector<std::string>& called_columns, bool absent_is_no_call) && {
  matcher_.report(absent_is_no_call ? "count as no call" : "are not scored");
  if (absent_is_no_call) {
    for (const std::uint32_t row : matcher_.rows_left()) score(row, {}, {});
  }
  if (queries_with_homonyms_ > 0) {
    log::warning(
        "{}: {} queries have a call with the true name under another lineage, which counts as wrong: {}. "
        "If a taxon was only renamed, give both the same name or leave that rank out of the truth",
        calls_name_, with_commas(queries_with_homonyms_), homonym_example_);
  }
  const auto true_columns = truth_.columns();
  std::vector<Scorecard> cards;
  for (Column& column : columns_) {
    column.classes.give_names(column.card);
    const auto is_in = [&](const auto& names) { return std::ranges::contains(names, column.card.label()); };
    if (is_in(true_columns) && is_in(called_columns)) cards.push_back(std::move(column.card));
  }
  if (cards.empty())
    refuse("{} has none of the label columns of {}: {}", truth_.name(), calls_name_, join(called_columns, ", "));
  return cards;
}

}  // namespace ncdseq::analysis
