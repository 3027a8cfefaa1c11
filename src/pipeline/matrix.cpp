#include "ncdseq/pipeline/matrix.hpp"

#include <fcntl.h>

#include <numeric>

#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"
#include "pipeline/self_grid.hpp"

namespace ncdseq::pipeline {

void write_distance_matrix(runtime::Farm& farm, const ClassifyOptions& options, results::MatrixFormat format,
                           const RunOptions& run_options) {
  hold_for("distance", options.output, run_options, [&](Run& run) {
    References references(farm, run, options);
    run.refuse_input_as_output(options.output);
    const auto provenance_under = [&](std::optional<database::Method> method) {
      auto settings = references.settings(options.references.sampling, method);
      settings["strand"] = options.engine.both_strands ? "both" : "forward";
      return run.provenance(settings);
    };
    const store::Provenance identity = provenance_under(references.method());
    if (format == results::MatrixFormat::kHdf5 &&
        run.is_finished(options.output, store::Kind::kMatrix,
                        provenance_under(references.method_behind(options.output, std::nullopt))))
      return run.tidy_after(identity);
    run.claim(identity);

    const auto engine = references.engine(options.references.sampling, std::nullopt);
    const store::Database& database = engine->database();
    const std::uint64_t count = database.catalogue.reference_count();
    if (count > kMaxMatrixSequences)
      refuse("{} sequences are over a matrix's limit of {}", with_commas(count), with_commas(kMaxMatrixSequences));
    std::vector<std::uint64_t> all(count);
    std::iota(all.begin(), all.end(), 0);
    const database::PackedReferences packed(database.layout);
    const std::string rows_path = run.workspace().path("rows");
    File rows(rows_path, O_WRONLY | O_CREAT | O_TRUNC);
    const auto disk_bytes = static_cast<double>(3 * count * count * sizeof(double));
    if (!run_self_grid(farm, run, references, options.references.sampling, {Product::kDistances},
                       list_references(*engine, packed, all), disk_bytes,
                       [&](std::string_view some) { rows.write(some); }))
      return;
    results::write_matrix(database.catalogue, provenance_under(database.method),
                          values_in<double>(MappedFile(rows_path).bytes()), format, options.output);
  });
}

}  // namespace ncdseq::pipeline
