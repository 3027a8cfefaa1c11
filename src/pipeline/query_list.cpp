#include "pipeline/query_list.hpp"

namespace ncdseq::pipeline {
namespace {

class ListChunks final : public runtime::ChunkSource {
 public:
  explicit ListChunks(const QueryList& list) : list_(list), count_(list.sample.queries) {}

  std::optional<runtime::Position> position() override {
    return next_ < count_ ? std::optional(runtime::Position{0, next_}) : std::nullopt;
  }
  void skip_to(runtime::Position end) override { next_ = end.offset; }

  runtime::Chunk cut(runtime::Workload wanted, runtime::Position limit) override {
    const std::uint64_t first = next_;
    const auto queries = take(wanted, limit);
    return {{{0, first}, {0, next_}, static_cast<double>(queries.size()) / static_cast<double>(count_)}, pack(queries)};
  }

  std::vector<calls::Query> take(runtime::Workload wanted, runtime::Position limit) {
    std::vector<calls::Query> queries;
    runtime::Workload taken;
    do {
      const calls::Query& query = queries.emplace_back(list_.make(next_++));
      taken += {query.mates.size(), query.length()};
    } while (taken.rows < wanted.rows && taken.letters < wanted.letters && position().value_or(limit) < limit);
    return queries;
  }

 private:
  const QueryList& list_;
  std::uint64_t count_;
  std::uint64_t next_ = 0;
};

}  // namespace

calls::Query as_query(const database::PackedReferences& references, std::uint64_t reference) {
  database::Texts texts;
  references.unpack({reference, reference + 1}, texts);
  calls::Query query;
  query.mates.push_back(std::move(texts.letters));
  return query;
}

QueryList list_references(const engines::Engine& engine, const database::PackedReferences& references,
                          const std::vector<std::uint64_t>& chosen) {
  QueryList list{{}, [&](std::uint64_t index) { return as_query(references, chosen[index]); }};
  for (const std::uint64_t reference : chosen) {
    if (list.sample.examples.size() < QuerySample::kMostExamples)
      list.sample.examples.push_back(as_query(references, reference).mates[0].substr(0, QuerySample::kExampleBases));
    list.sample.add(engine, {static_cast<std::uint32_t>(references.bases_in({reference, reference + 1})), 0});
  }
  return list;
}

void score_list(runtime::Farm& farm, const runtime::CheckpointName& name, const std::shared_ptr<ChunkScorer>& work,
                const Plan& plan, const QueryList& list, const TakeConclusion& take) {
  work->job().thrift = plan.thrift;
  runtime::Checkpoint checkpoint(name);
  ListChunks chunks(list);
  runtime::Grid(farm, work->engine(), plan.grid, chunks, checkpoint).run(kGridService, work->describe_job(), work);
  checkpoint.for_each_conclusion(take);
}

void score_list_here(ChunkScorer& work, const QueryList& list, const TakeConclusion& take) {
  constexpr std::uint64_t kMostBases = 1 << 22;
  const std::uint64_t rows = work.engine().chunk_bytes() / calls::Evidence::bytes_per_piece(work.evidence_spec()) + 1;
  for (ListChunks chunks(list); chunks.position();)
    take(work.score_at_once(chunks.take({rows, kMostBases}, runtime::kEndOfInput)));
}

}  // namespace ncdseq::pipeline
