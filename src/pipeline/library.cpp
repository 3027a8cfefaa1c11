#include "ncdseq/engines/indexer.hpp"
#include "ncdseq/ncdseq.hpp"
#include "ncdseq/store/result.hpp"
#include "pipeline/calibration.hpp"
#include "pipeline/conclusions.hpp"

namespace ncdseq {
namespace {

void for_each_answer(const calls::Rows& rows, const labels::Labels& labels, const store::HitReferences& references,
                     const std::function<void(const Answer&)>& visit) {
  for (std::size_t query = 0; query < rows.size(); ++query) {
    Answer answer{rows.ids[query], rows.distances[query], {}, {}};
    for (std::size_t column = 0; column < labels.columns.size(); ++column) {
      const std::size_t cell = query * labels.columns.size() + column;
      const labels::TaxonId taxon = rows.calls[cell];
      answer.calls.push_back({labels.columns[column], std::string(labels.name(taxon)),
                              taxon == labels::kNone ? 0 : labels.taxa[taxon].taxid, rows.confidences[cell]});
    }
    const std::size_t k = rows.hit_references.size() / rows.size();
    for (std::size_t hit = query * k; hit < (query + 1) * k && rows.hit_references[hit] >= 0; ++hit)
      answer.neighbours.push_back(
          {references.name(rows.hit_references[hit]), rows.hit_distances[hit], rows.hit_reversed[hit] != 0});
    visit(answer);
  }
}

std::string read_bases(const std::string& id, const std::string& bases) {
  if (bases.contains('>')) refuse("sequence {}: '>' is not a DNA letter", id);
  const std::string text = ">\n" + bases;
  sequence::Record record;
  sequence::Reader("sequence " + id, [rest = std::string_view(text)]() mutable {
    return std::exchange(rest, {});
  }).next(record);
  return record.bases;
}

pipeline::GridJob job_for(const engines::Engine& engine, const ClassifierOptions& options) {
  if (options.k < 1 || options.k > calls::kMaxK) refuse("k must be from 1 to {}", calls::kMaxK);
  const auto asked = options.rule.empty() ? std::nullopt : std::optional(calls::parse_rule(options.rule));
  return {.calls = {{0, {engines::indexer_of(engine.database().method)->settle_rule(asked), options.k, {}}}}};
}

}  // namespace

struct Classifier::State {
  State(const std::shared_ptr<engines::Engine>& engine, const ClassifierOptions& options)
      : work({engine}, job_for(*engine, options)), references(engine->catalogue()) {}

  pipeline::ChunkScorer work;
  store::HitReferences references;
};

Classifier::Classifier(const std::string& database_or_model, const ClassifierOptions& options)
    : state_(std::make_unique<State>(engines::open_file(database_or_model, {options.both_strands}, false), options)) {}
Classifier::Classifier(Classifier&&) noexcept = default;
Classifier& Classifier::operator=(Classifier&&) noexcept = default;
Classifier::~Classifier() = default;

std::vector<Answer> Classifier::classify(const std::vector<Sequence>& sequences) {
  pipeline::ChunkScorer& work = state_->work;
  std::vector<calls::Query> queries;
  std::set<calls::QueryClass> classes;
  for (const auto& [id, bases, mate] : sequences) {
    calls::Query& query = queries.emplace_back(calls::Query{{id, {read_bases(id, bases)}}});
    if (!mate.empty()) query.mates.push_back(read_bases(id, mate));
    pipeline::distil(work.engine(), query);
    if (const auto query_class = pipeline::class_of(work.engine(), query.evidence_lengths))
      classes.insert(*query_class);
  }
  pipeline::calibrate(work, classes, pipeline::on_this_thread());
  std::vector<Answer> answers;
  const pipeline::QueryList list{{queries.size()}, [&](std::uint64_t index) { return std::move(queries[index]); }};
  pipeline::score_list_here(work, list, [&](std::string_view conclusion) {
    for_each_answer(pipeline::rows_in(conclusion, 0), work.engine().catalogue().labels, state_->references,
                    [&](const Answer& answer) { answers.push_back(answer); });
  });
  return answers;
}

void read_result(const std::string& path, const std::function<void(const Answer&)>& visit) {
  const store::ResultReader result(path);
  const store::HitReferences references = result.hit_references();
  result.for_each(
      {}, [&](const calls::Rows& rows) { for_each_answer(rows, result.catalogue().labels, references, visit); });
}

}  // namespace ncdseq
