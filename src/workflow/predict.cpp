#include "ncdseq/workflow/predict.hpp"

#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"
#include "workflow/prediction.hpp"

namespace ncdseq::workflow {
namespace {

std::map<std::string, std::string> settings_of(const ClassifyOptions& options) {
  const ModelOptions& model = options.model;
  std::map<std::string, std::string> settings{
      {"mode", std::string(neural::kModeNames[static_cast<std::size_t>(model.mode)])},
      {"strand", options.both_strands ? "both" : "forward"}};
  if (model.mode == neural::Mode::kSliding) settings["stride"] = std::to_string(model.stride);
  if (!model.keeps_embeddings) settings["no-embeddings"] = "true";
  return settings;
}

void run_prediction(cluster::Farm& farm, Run& run, const ClassifyOptions& options) {
  Networks networks(farm, options.model.device);
  const store::ModelFile file = store::read_model(store::H5File(options.model.path, store::H5File::Access::kRead));
  const neural::Shape& shape = file.model.shape;
  if (options.model.stride > shape.sizes.window && options.model.mode == neural::Mode::kSliding)
    refuse("--stride {} would skip bases: the model's window is {}", options.model.stride, shape.sizes.window);
  run.add_input({"model", options.model.path, file.digest()});
  QuerySet queries(run, options.queries);
  auto settings = settings_of(options);
  settings.merge(queries.settings());
  store::Provenance provenance = run.provenance(settings);
  provenance.notes["libtorch"] = neural::backend().description();
  if (run.is_finished(options.output, store::Kind::kResult, provenance)) return run.tidy_after(provenance);
  run.claim(provenance);

  queries.survey();
  networks.prepare(shape, false);
  Prediction prediction(networks, run, options, file, queries);
  const store::ResultShape result{
      queries.count(), 1, queries.id_bytes(), {}, options.model.keeps_embeddings ? shape.sizes.width : 0};
  log::note("plan: {} queries, {} windows of {} bases, {}FLOP; embeddings: {}", with_commas(result.queries),
            with_commas(prediction.all_windows()), with_commas(shape.sizes.window),
            with_prefix(shape.flops() * prediction.all_windows()),
            as_bytes(1.0 * sizeof(float) * result.embedding_width * result.queries));
  if (run.options().dry_run) return;

  store::ResultWriter writer(options.output, run.workspace().folder(), provenance, file.catalogue, result);
  prediction.resume(writer);
  networks.run(file.model.weights, {}, prediction);
  prediction.report(true);
  run.watch().require_unchanged();
  writer.publish();
  log::note("wrote {}", options.output);
}

}  // namespace

void predict(cluster::Farm& farm, const ClassifyOptions& options, const RunOptions& run_options) {
  Run::hold(options.output, run_options, [&](Run& run) { run_prediction(farm, run, options); });
}

}  // namespace ncdseq::workflow
