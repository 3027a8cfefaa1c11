#include "pipeline/result_writing.hpp"

#include <cmath>

#include "ncdseq/runtime/ordered.hpp"
#include "ncdseq/support/log.hpp"
#include "pipeline/conclusions.hpp"

namespace ncdseq::pipeline {
namespace {

/// Some rows of a block in the journal.
struct BlockRows {
  Range bytes;
  Range rows;
};

Bytes encode(std::string_view job, std::string_view request) {
  std::string journal_path;
  std::size_t call = 0;
  store::ResultShape shape;
  unpack(job, journal_path, call, shape);
  const MappedFile journal(journal_path);
  store::RowEncoder encoder(shape);
  Bytes encoded;
  for (const auto& [bytes, rows] : unpacked<std::vector<BlockRows>>(request))
    encoded += encoder.add(rows_in(journal.bytes().substr(bytes.begin, bytes.size()), call), rows);
  return encoded += encoder.finish();
}

class Encoding final : public runtime::OrderedSchedule {
 public:
  Encoding(const runtime::Farm& farm, std::vector<BlockRows> blocks, const store::ResultShape& shape,
           store::ResultWriter& writer)
      : OrderedSchedule(farm, INFINITY), blocks_(std::move(blocks)), writer_(writer) {
    // A task is whole chunks. It unpacks the blocks at its ends for a part of their rows, so it takes several.
    constexpr std::uint64_t kBlocksInTask = 4;
    const std::uint64_t rows = kBlocksInTask * shape.queries / std::max<std::size_t>(blocks_.size(), 1);
    task_rows_ = (rows / shape.chunk_rows() + 1) * shape.chunk_rows();
  }

  [[nodiscard]] std::size_t slices_ahead() const override { return 1; }
  [[nodiscard]] bool keeps_its_work() const override { return false; }

 private:
  std::optional<runtime::Order> cut(std::size_t /*threads*/) override {
    std::vector<BlockRows> task;
    for (std::uint64_t left = task_rows_; left > 0 && next_ < blocks_.size(); left -= task.back().rows.size()) {
      Range& rest = blocks_[next_].rows;
      task.push_back({blocks_[next_].bytes, {rest.begin, rest.begin + std::min(left, rest.size())}});
      rest.begin = task.back().rows.end;
      if (rest.empty()) ++next_;
    }
    return task.empty() ? std::nullopt : std::optional(runtime::Order{0, 1, pack(task)});
  }
  void take(std::string_view encoded) override { writer_.append(encoded); }
  void commit() override {}

  std::vector<BlockRows> blocks_;
  std::size_t next_ = 0;
  std::uint64_t task_rows_;
  store::ResultWriter& writer_;
};

}  // namespace

runtime::Services::mapped_type encode_service() { return runtime::simple_service(encode); }

void write_result(runtime::Farm& farm, const Run& run, const runtime::Checkpoint& checkpoint, std::size_t call,
                  store::ResultHeader header, const database::Catalogue& catalogue, const std::string& path) {
  std::vector<BlockRows> blocks;
  for (const auto& [begin, entry] : checkpoint.entries()) {
    const auto summary = unpacked<ChunkSummary>(entry.summary);
    header.shape.queries += summary.queries;
    header.shape.id_bytes = std::max(header.shape.id_bytes, summary.id_bytes);
    for (const sequence::Extent& extent : summary.extents) sequence::append_extent(header.read.extents, extent);
    blocks.push_back({entry.conclusion.value(), {0, summary.queries}});
  }
  // A sample's manifest is part of its result. A large database of whole genomes or genes keeps its own.
  constexpr std::size_t kMostCopiedRecords = 10'000;
  const bool abridges = header.shape.has_alignments && catalogue.records.size() > kMostCopiedRecords &&
                        !header.provenance.inputs_of("database").empty();
  const database::Catalogue abridged = abridges ? catalogue.labels_only() : database::Catalogue();
  store::ResultWriter writer(path, run.workspace().folder(), header, abridges ? abridged : catalogue);
  Encoding encoding(farm, std::move(blocks), header.shape, writer);
  farm.run(kEncodeService, pack(checkpoint.name().journal_path(), call, header.shape), encoding);
  if (abridges) writer.name_hits(catalogue.reference_count(), store::HitReferences(catalogue));
  run.watch().require_unchanged();
  writer.publish();
  log::note("wrote {}", path);
}

}  // namespace ncdseq::pipeline
