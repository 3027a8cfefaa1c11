// Builds a `dna` database in two passes: batches of references are surveyed, and the surveys gathered into parts.

#include <filesystem>

#include "engines/dna/dna_engine.hpp"
#include "engines/dna/index/parts.hpp"
#include "engines/indexers.hpp"
#include "ncdseq/support/error.hpp"
#include "ncdseq/support/sealed_file.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::engines {
namespace dna {
namespace {

class DnaIndexer final : public Indexer {
 public:
  [[nodiscard]] bool takes_whole_genomes() const override { return true; }

  [[nodiscard]] calls::Rule settle_rule(std::optional<calls::Rule> asked) const override {
    return asked.value_or(calls::Rule::kPosterior);
  }

  [[nodiscard]] IndexPlan plan(const store::Database& draft) const override {
    // As docs/performance.md measures them.
    constexpr double kSecondsPerBase = 55e-9;
    constexpr std::uint64_t kBytesPerSliceBase = 7;
    constexpr std::uint64_t kThreadBytes = 16 << 20;
    constexpr std::uint64_t kMostBytesForSection = 200 << 20;
    IndexPlan plan;
    plan.core_seconds = kSecondsPerBase * static_cast<double>(draft.catalogue.base_count());
    std::uint64_t task_bytes = 0;
    for (const SliceBatch& batch : blueprint_of(draft, ReferenceMap(draft.catalogue)).batches) {
      const std::uint64_t survey_bytes = batch.expected(&ProteinTableDesign::survey_bytes);
      plan.disk_bytes += batch.expected(&ProteinTableDesign::index_bytes);
      plan.scratch_bytes += survey_bytes;
      for (const Slice& slice : batch.slices)
        task_bytes = std::max(task_bytes, 5 * survey_bytes / 2 + kBytesPerSliceBase * slice.positions.size());
    }
    plan.disk_bytes = std::min(plan.disk_bytes, room_for_index(draft));
    task_bytes = std::max(task_bytes, std::min(plan.scratch_bytes + plan.disk_bytes, kMostBytesForSection));
    plan.memory.thread_bytes = kThreadBytes + task_bytes;
    return plan;
  }

  [[nodiscard]] std::size_t passes() const override { return 2; }

  [[nodiscard]] IndexPass plan_pass(const store::Database& draft, std::size_t pass,
                                    std::span<const std::string> earlier) const override {
    const ReferenceMap references(draft.catalogue);
    Blueprint blueprint = blueprint_of(draft, references);
    std::vector<Bytes> tasks;
    if (pass == 0) {
      for (const SliceBatch& batch : blueprint.batches) tasks.push_back(pack(batch));
      return {"compressing references", tasks};
    }
    std::vector<SurveyCounts> counts;
    for (const std::string& path : earlier) counts.emplace_back(Survey(sealed_content(MappedFile(path))));
    const auto parts = plan_parts(std::move(blueprint), counts, references.end(), room_for_index(draft));
    if (!parts) refuse_size(draft);
    for (const PartTask& part : *parts) {
      std::vector<std::string> paths;
      paths.reserve(part.surveys.size());
      for (const std::uint32_t survey : part.surveys) paths.push_back(earlier[survey]);
      tasks.push_back(pack(part, paths));
    }
    return {"indexing", tasks};
  }

  [[nodiscard]] Bytes index(const database::PackedReferences& references, std::size_t pass,
                            std::string_view task) const override {
    if (pass == 0) return survey_batch(references, unpacked<SliceBatch>(task));
    PartTask part;
    std::vector<std::string> paths;
    unpack(task, part, paths);
    const std::vector<MappedFile> files(paths.begin(), paths.end());
    std::vector<Survey> surveys;
    surveys.reserve(files.size());
    for (const MappedFile& file : files) surveys.emplace_back(sealed_content(file));
    return make_part(part, surveys);
  }

  [[nodiscard]] std::shared_ptr<Engine> open(std::shared_ptr<store::Database> database,
                                             const EngineOptions& options) const override {
    return open_dna_engine(std::move(database), options);
  }

 private:
  [[noreturn]] static void refuse_size(const store::Database& draft) {
    refuse("--max-size leaves no room for an index: the bases and the catalogue alone take {}",
           as_bytes(static_cast<double>(std::filesystem::file_size(draft.layout.path))));
  }

  static std::uint64_t room_for_index(const store::Database& draft) {
    const std::uint64_t most_bytes = IndexLimits::in(draft.provenance.settings).most_bytes;
    if (most_bytes == 0) return UINT64_MAX;
    // The calibrations, the checksums and the alignment of the arrays are yet to come.
    const std::uint64_t taken = std::filesystem::file_size(draft.layout.path) + (256 << 10) + most_bytes / 1000;
    if (taken >= most_bytes) refuse_size(draft);
    return most_bytes - taken;
  }
};

}  // namespace
}  // namespace dna

std::unique_ptr<Indexer> dna_indexer() { return std::make_unique<dna::DnaIndexer>(); }

}  // namespace ncdseq::engines
