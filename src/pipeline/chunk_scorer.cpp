#include "pipeline/chunk_scorer.hpp"

#include <atomic>
#include <numeric>
#include <set>

#include "ncdseq/sequence/cutter.hpp"
#include "pipeline/conclusions.hpp"

namespace ncdseq::pipeline {
namespace {

using calls::Evidence;

class OpenBatch final : public runtime::OpenChunk {
 public:
  OpenBatch(ChunkScorer& work, std::vector<calls::Query> queries, std::vector<sequence::Extent> extents)
      : work_(work), summary_{queries.size(), 1, std::move(extents)} {
    std::vector<std::uint32_t> mates;
    std::vector<calls::Piece> pieces;
    for (calls::Query& query : queries) {
      summary_.id_bytes = std::max(summary_.id_bytes, query.id.size());
      pieces.clear();
      mates.resize(query.mates.size());
      std::ranges::transform(query.mates, mates.begin(), &std::string::size);
      work.engine().cut(mates, pieces);
      batch_.add(std::move(query), pieces);
    }
    // Pieces of like length fill a compressor's lanes, and equal neighbours share one.
    const auto length_of = [&](std::uint32_t piece) { return batch_.pieces()[piece].length; };
    piece_of_row_.resize(batch_.pieces().size());
    std::iota(piece_of_row_.begin(), piece_of_row_.end(), 0);
    std::ranges::stable_sort(piece_of_row_, std::greater(), [&](std::uint32_t index) {
      const calls::Piece& piece = batch_.pieces()[index];
      return std::tuple(piece.length, batch_.tie_seed(piece.query), piece.mate, piece.start);
    });
    std::ranges::transform(piece_of_row_, std::back_inserter(lengths_), length_of);
    cutoffs_.assign(lengths_.size(), INFINITY);
  }

  [[nodiscard]] std::span<const std::uint32_t> row_lengths() const override { return lengths_; }
  [[nodiscard]] Bytes summary() const override { return pack(summary_); }

  std::function<void()> score(runtime::Tile tile, runtime::RowSet& settled, std::size_t thread) override {
    const auto pieces = std::span(piece_of_row_).subspan(tile.rows.begin, tile.rows.size());
    Evidence found(work_.evidence_spec(), pieces.size(), pieces.size());
    std::vector<calls::PieceText> texts = batch_.texts_of(pieces);
    for (std::size_t i = 0; i < texts.size(); ++i) {
      texts[i].is_settled = settled.contains(tile.rows.begin + i);
      texts[i].cutoff = std::atomic_ref(cutoffs_[pieces[i]]).load(std::memory_order_relaxed);
    }
    work_.scorer_of(thread).score(texts, tile.columns, work_.evidence_spec(), found);
    const std::vector<bool> is_settled = found.settled_pieces(work_.evidence_spec(), texts.size());
    for (std::size_t i = 0; i < texts.size(); ++i) {
      if (is_settled[i]) settled.add(tile.rows.begin + i);
    }
    return [this, pieces, found = std::move(found)] {
      with_evidence().merge(found, pieces);
      for (const std::uint32_t piece : pieces) {
        const std::atomic_ref cutoff(cutoffs_[piece]);
        const double merged = batch_.evidence.cutoff(piece, {0, work_.evidence_spec().views()});
        cutoff.store(std::min(merged, cutoff.load(std::memory_order_relaxed)), std::memory_order_relaxed);
      }
    };
  }

  [[nodiscard]] Bytes pack_evidence() const override { return has_evidence_ ? pack(batch_.evidence) : ""; }
  void merge_evidence(std::string_view packed) override {
    if (!packed.empty()) with_evidence().evidence.merge(unpacked<Evidence>(packed));
  }
  void clear_evidence() override {
    batch_.evidence = {};
    has_evidence_ = false;
  }

  Bytes conclude(std::size_t thread) override {
    return conclusion_of(with_evidence(), work_, work_.scorer_of(thread), work_.callers_of(thread));
  }

 private:
  calls::Batch& with_evidence() {
    if (!std::exchange(has_evidence_, true))
      batch_.evidence = Evidence(work_.evidence_spec(), batch_.pieces().size(), batch_.queries().size());
    return batch_;
  }

  ChunkScorer& work_;
  ChunkSummary summary_;
  calls::Batch batch_;
  bool has_evidence_ = false;
  std::vector<std::uint32_t> piece_of_row_;
  std::vector<std::uint32_t> lengths_;
  // By piece. They outlast evidence that was handed over, since that still counts. Threads read them while one merges.
  std::vector<double> cutoffs_;
};

}  // namespace

void distil(const engines::Engine& engine, calls::Query& query) {
  if (query.read_lengths != calls::MateLengths{}) return;
  query.read_lengths = calls::lengths_of(query);
  query.evidence_lengths = engine.distil(query.mates);
}

std::optional<calls::QueryClass> class_of(const engines::Engine& engine, calls::MateLengths mates) {
  return engine.catalogue().labels.from_ids ? std::nullopt : engine.class_of(mates);
}

ChunkScorer::ChunkScorer(Engines engines, GridJob job) : engines_(std::move(engines)), job_(std::move(job)) {
  for (const CallSpec& call : job_.calls) callers_.push_back(engine_of(call)->make_caller(call.policy));
  evidence_spec_ = calls::evidence_spec_for(engine().catalogue(), callers_);
  // A row of a matrix is a heap with room for every reference.
  if (job_.product == Product::kDistances) {
    evidence_spec_.k = engine().catalogue().reference_count();
    evidence_spec_.every_reference = true;
  }
  auto& views = evidence_spec_.view_keys = job_.view_keys;
  if (job_.product != Product::kRows) return;
  views.clear();
  for (const auto& caller : callers_) {
    auto keys = caller->nest_in(engine().catalogue());
    if (views_.emplace_back(std::ranges::find(views, keys) - views.begin()) == views.size())
      views.push_back(std::move(keys));
  }
}

std::unique_ptr<runtime::OpenChunk> ChunkScorer::open(std::string_view description) {
  std::vector<calls::Query> queries;
  std::vector<sequence::Extent> extents;
  if (job_.files.sources.empty()) description = unpack(description, queries);
  for (sequence::Portion portion; !description.empty();) {
    description = unpack(description, portion);
    try {
      extents.push_back(sequence::parse_portion(
          job_.files, portion, [&](sequence::Query&& query) { queries.push_back({std::move(query)}); }));
    } catch (const InputError& fault) {
      throw runtime::Deferral{pack(Obstacle{fault.what(), portion.extent.lane})};
    }
  }
  for (calls::Query& query : queries) distil(engine(), query);
  if (job_.product == Product::kRows) require_calibrations(queries);
  return std::make_unique<OpenBatch>(*this, std::move(queries), std::move(extents));
}

void ChunkScorer::require_calibrations(const std::vector<calls::Query>& queries) const {
  std::set<calls::QueryClass> missing;
  for (const calls::Query& query : queries) {
    const auto query_class = class_of(engine(), query.evidence_lengths);
    const auto lacks = [&](const CallSpec& call) { return !call.calibrations.contains(*query_class); };
    if (query_class && std::ranges::any_of(job_.calls, lacks)) missing.insert(*query_class);
  }
  if (!missing.empty()) throw runtime::Deferral{pack(Obstacle{"", 0, {missing.begin(), missing.end()}})};
}

Bytes ChunkScorer::score_at_once(std::vector<calls::Query> queries) {
  for (calls::Query& query : queries) distil(engine(), query);
  OpenBatch chunk(*this, std::move(queries), {});
  runtime::RowSet settled;
  for (const runtime::Strip& strip : runtime::cut_strips(engine(), chunk.row_lengths(), INFINITY, 0))
    chunk.score({strip.rows, engine().columns()}, settled, 0)();
  return chunk.conclude(0);
}

std::uint64_t ChunkScorer::conclusion_bytes() const {
  constexpr std::uint64_t kCopies = 2;  // As values, and packed.
  const labels::Labels& labels = engine().catalogue().labels;
  const std::uint64_t verdicts = callers_.size() * (job_.product == Product::kRows ? 1 : evidence_spec_.views());
  if (job_.product != Product::kExaminedCalls)
    return kCopies * verdicts * labels.columns.size() * (sizeof(labels::TaxonId) + sizeof(float));
  const std::uint64_t alone = (labels.columns.size() - labels.lineage_depth) / job_.thinning.stride;
  return kCopies * verdicts * (labels.lineage_depth + alone) * sizeof(ExaminedCalls::Call);
}

Bytes ChunkScorer::describe_job() const {
  std::vector<engines::EngineSpec> specs(engines_.size());
  std::ranges::transform(engines_, specs.begin(), &engines::Engine::spec);
  return pack(specs, job_);
}

ChunkScorer::Tools& ChunkScorer::tools_of(std::size_t thread) {
  const std::lock_guard lock(mutex_);
  return tools_[thread];
}

engines::Scorer& ChunkScorer::scorer_of(std::size_t thread) {
  auto& scorer = tools_of(thread).scorer;
  if (!scorer) scorer = engine().make_scorer(job_.thrift);
  return *scorer;
}

std::span<const std::unique_ptr<calls::Caller>> ChunkScorer::callers_of(std::size_t thread) {
  auto& own = tools_of(thread).callers;
  while (own.size() < callers_.size()) own.push_back(callers_[own.size()]->clone());
  return own;
}

runtime::Services::mapped_type chunk_service(
    const std::function<std::shared_ptr<engines::Engine>(const engines::EngineSpec&)>& open_engine) {
  return runtime::grid_service([open_engine, kept = std::make_shared<Engines>()](std::string_view description) {
    std::vector<engines::EngineSpec> specs;
    GridJob job;
    unpack(description, specs, job);
    Engines opened;
    for (const engines::EngineSpec& spec : specs) {
      const auto same = std::ranges::find(*kept, spec, &engines::Engine::spec);
      opened.push_back(same != kept->end() ? *same : open_engine(spec));
    }
    return std::make_shared<ChunkScorer>(*kept = opened, std::move(job));
  });
}

}  // namespace ncdseq::pipeline
