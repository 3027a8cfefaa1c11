#include "ncdseq/analysis/evaluate.hpp"

#include "analysis/judge.hpp"
#include "analysis/peer_calls.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::analysis {
namespace {

std::optional<labels::Taxonomy> read_taxonomy(const std::string& path) {
  return path.empty() ? std::nullopt : std::optional(labels::Taxonomy(path));
}

}  // namespace

Evaluator::Evaluator(const TruthSources& sources, const std::vector<std::string>& columns)
    : taxonomy_(read_taxonomy(sources.taxonomy)), truth_(sources.table, taxonomy(), columns) {}

std::vector<Scorecard> Evaluator::score(const store::ResultReader& result, double min_confidence) {
  const labels::Labels& labels = result.catalogue().labels;
  const std::size_t width = labels.columns.size();
  Judge judge(matcher_, labels, result.path());
  matcher_.match_files(result);
  result.for_each({.hits = false}, [&](calls::Rows& rows) {
    rows.withhold_below(min_confidence);
    for (std::size_t query = 0; query < rows.size(); ++query) {
      judge.add(rows.ids[query], rows.files[query], std::span(rows.calls).subspan(query * width, width),
                std::span(rows.confidences).subspan(query * width, width));
    }
  });
  return std::move(judge).finish(labels.columns, false);
}

std::vector<Scorecard> Evaluator::score(const PeerOutput& peer) {
  LabelIndex targets(peer.labels, taxonomy());
  Judge judge(matcher_, targets.labels(), peer.path);
  Examples unlabelled;
  std::uint64_t labelled = 0;
  const PeerFormat format = read_peer_calls(peer, [&](const std::string& id, std::string_view target) {
    if (target.empty()) return judge.add(id, std::nullopt, {}, {});
    const std::uint32_t entry = targets.find(target);
    const auto row = entry != LabelIndex::kNoEntry ? targets.entries()[entry].row : targets.row_of_taxid(target);
    row ? void(++labelled) : unlabelled.add(std::string(target));
    judge.add(id, std::nullopt, row ? targets.labels().row(*row) : std::span<const labels::TaxonId>(), {});
  });
  if (peer.labels.empty() && !taxonomy_)
    refuse("{}: it is not an ncdseq result, so give the --taxonomy of its taxids or the --labels of its targets",
           peer.path);
  if (unlabelled.count() > 0 && labelled == 0) {
    refuse("{}: none of its {} calls is in {}: {}", peer.path, with_commas(unlabelled.count()), targets.name(),
           unlabelled.list());
  }
  if (unlabelled.count() > 0) {
    log::warning("{}: {} calls are not in {}, and count as no call: {}", peer.path, with_commas(unlabelled.count()),
                 targets.name(), unlabelled.list());
  }
  // A rank that a taxonomy could have given is scored even if no call reached it.
  return std::move(judge).finish(peer.labels.empty() ? targets.labels().columns : targets.columns(),
                                 format != PeerFormat::kKraken);
}

std::vector<Scorecard> evaluate_file(const PeerOutput& calls, const Scoring& scoring) {
  if (calls.format || is_stream(calls.path) || !store::is_hdf5(calls.path))
    return Evaluator(scoring.truth).score(calls);
  if (!calls.labels.empty()) refuse("--labels is for another program's output: {} holds its own", calls.path);
  const store::ResultReader result(calls.path);
  return Evaluator(scoring.truth, result.catalogue().labels.columns).score(result, scoring.scored_confidence());
}

}  // namespace ncdseq::analysis
