#include "ncdseq/workflow/matrix.hpp"

#include <fcntl.h>

#include <numeric>

#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"
#include "workflow/self_grid.hpp"

namespace ncdseq::workflow {
namespace {

/// A row of the matrix is a heap with room for every reference. Finished rows go to a scratch file.
class MatrixRows final : public cluster::GridClient {
 public:
  MatrixRows(const store::Database& database, const std::string& path)
      : references_(database.layout), file_(path, O_WRONLY | O_CREAT | O_TRUNC) {}

  bool next(neighbours::Query& query) override {
    if (given_ == references_.count()) return false;
    query = as_query(references_, given_++);
    return true;
  }

  Bytes conclude(const neighbours::Batch& batch, std::uint64_t /*first_query*/) override {
    std::vector<double> rows(batch.queries().size() * references_.count());
    for (std::size_t query = 0; query < batch.queries().size(); ++query) {
      for (const neighbours::Hit& hit : batch.evidence.heap(batch.pieces_of(query).begin, 0)) {
        rows[query * references_.count() + hit.reference] = hit.distance;
      }
    }
    return Bytes(bytes_of<double>(rows));
  }

  void deliver(std::string_view conclusion) override { file_.write(conclusion); }

 private:
  const reference::PackedReferences references_;
  File file_;
  std::uint64_t given_ = 0;
};

}  // namespace

void write_distance_matrix(cluster::Farm& farm, const ClassifyOptions& options, exports::MatrixFormat format,
                           const RunOptions& run_options) {
  Run::hold(workspace_name("distance", options.output, run_options), run_options, [&](Run& run) {
    References references(farm, run, options.references);
    run.refuse_input_as_output(options.output);
    auto settings = references.settings(options.references.sampling, references.method());
    settings["strand"] = options.both_strands ? "both" : "forward";
    const store::Provenance provenance = run.provenance(settings);
    if (format == exports::MatrixFormat::kHdf5 && run.is_finished(options.output, store::Kind::kMatrix, provenance))
      return run.tidy_after(provenance);
    run.claim(provenance);

    const store::Database& database = references.draft(options.references.sampling, std::nullopt);
    const std::uint64_t count = database.catalogue.reference_count();
    if (count > kMaxMatrixSequences)
      refuse("{} sequences are over a matrix's limit of {}", with_commas(count), with_commas(kMaxMatrixSequences));
    std::vector<std::uint64_t> all(count);
    std::iota(all.begin(), all.end(), 0);
    neighbours::Gathering gathering;
    gathering.k = count;
    const std::string rows_path = run.workspace().path("rows");
    MatrixRows rows(database, rows_path);
    const auto disk_bytes = static_cast<double>(3 * count * count * sizeof(double));
    if (!run_self_grid(farm, run, references, database, options.both_strands, gathering, all, disk_bytes, rows)) return;
    exports::write_matrix(database.catalogue, provenance, values_in<double>(MappedFile(rows_path).bytes()), format,
                          options.output);
  });
}

}  // namespace ncdseq::workflow
