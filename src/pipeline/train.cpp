#include "ncdseq/pipeline/train.hpp"

#include "ncdseq/engines/neural/published.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"
#include "pipeline/builder.hpp"
#include "pipeline/training.hpp"

namespace ncdseq::pipeline {
namespace {

neural::Pretrained read_backbone(const sequence::Source& source) {
  if (!store::is_hdf5(source.path)) return neural::read_published(source);
  const neural::Model model =
      neural::read_model(store::H5File(source.path, store::H5File::Access::kRead, source.name)).model;
  return {source.name, model.shape.sizes, neural::tensors_of(model.shape, model.weights)};
}

neural::Sizes settle_sizes(neural::Sizes sizes, const std::optional<neural::Pretrained>& backbone) {
  for (const neural::SizeField& field : neural::kSizeFields) {
    const std::uint32_t usual = (backbone ? backbone->sizes : TrainOptions::kDefaultSizes).*field.member;
    std::uint32_t& size = sizes.*field.member;
    if (size == 0) size = usual;
    if (backbone && size != usual && field.member != &neural::Sizes::window)
      refuse("--{} {}: that of the backbone {} is {}. Leave the option out", field.name, size, backbone->file, usual);
  }
  return sizes;
}

std::map<std::string, std::string> settings_of(const TrainOptions& options, const neural::Sizes& sizes) {
  auto settings = sizes.settings();
  const auto set = [&](const char* name, const auto& value) { settings[name] = fmt::format("{}", value); };
  const Recipe& recipe = options.recipe;
  if (recipe.steps) set("steps", *recipe.steps);
  if (recipe.seconds) set("train-seconds", *recipe.seconds);
  if (!options.columns.empty()) set("ranks", join(options.columns, " "));
  if (!options.references.sampling.rank.empty()) set("rank", options.references.sampling.rank);
  if (options.references.skip_unlabelled) set("skip-unlabelled", true);
  set("min-windows", options.min_windows);
  set("hold-out", neural::kHeldOutNames[static_cast<std::size_t>(options.splitting.held_out)]);
  set("hold-out-share", options.splitting.share);
  set("batch-size", recipe.batch_size);
  set("learning-rate", recipe.rates.learning);
  set("filter-rate", recipe.rates.filter_factor);
  set("weight-decay", recipe.rates.decay);
  set("short-windows", recipe.short_windows);
  set("dropout", recipe.objective.dropout);
  set("cross-entropy", recipe.objective.cross_entropy);
  set("centre-loss", recipe.objective.centre);
  set("strand-loss", recipe.objective.strand);
  set("level-weights", recipe.objective.learns_level_weights ? "learnt" : "fixed");
  set("seed", recipe.seed);
  return settings;
}

void keep_columns(const TrainOptions& options, database::Catalogue& catalogue) {
  const labels::Labels& all = catalogue.labels;
  if (all.from_ids) refuse("train learns the references' labels, and they have none: give --labels");
  if (options.columns.empty()) return;
  std::vector<std::string> columns;
  columns.reserve(options.columns.size());
  for (const auto& typed : options.columns) columns.push_back(all.columns[all.require_column(typed, "--ranks")]);
  labels::LabelsBuilder kept(columns);
  std::vector<std::uint32_t> new_rows(all.row_count());
  for (std::size_t row = 0; row < new_rows.size(); ++row) new_rows[row] = kept.add(all.annotation(row));
  for (database::Record& record : catalogue.records) record.label_row = new_rows[record.label_row];
  catalogue.labels = std::move(kept).finish();
  const std::string& asked = options.references.sampling.rank;
  if (asked.empty()) catalogue.sampling.rank = catalogue.labels.columns[0];
  if (!catalogue.class_column()) refuse("--rank {} is not among --ranks", asked);
}

void choose_classes(const TrainOptions& options, neural::Split& split, neural::ModelFile& content) {
  const labels::Labels& labels = content.catalogue.labels;
  const neural::Shape& shape = content.model.shape;
  neural::choose_classes(labels, split.training.windows_of_rows(labels.row_count(), shape.sizes.window),
                         options.min_windows, content.model);
  if (shape.class_count() == shape.heads.size()) {
    refuse(
        "there is nothing to learn: no label column has two classes. A class needs {} windows of {} bases, or a "
        "lower --min-windows",
        options.min_windows, shape.sizes.window);
  }
  for (std::size_t head = 0; head < shape.heads.size(); ++head) {
    if (content.model.taxa[shape.classes_of(head).begin] == labels::kNone)
      log::warning("no {} has --min-windows {}, so none will be called", labels.columns[head], options.min_windows);
  }
  split.training.pool_rare(content.model.taxa);
  split.validation.pool_rare(content.model.taxa);
}

void show_plan(const Recipe& recipe, const neural::ModelFile& content) {
  const neural::Shape& shape = content.model.shape;
  std::vector<std::string> counts(shape.heads.size());
  for (std::size_t head = 0; head < counts.size(); ++head)
    counts[head] = fmt::format("{} {}", content.catalogue.labels.columns[head], shape.heads[head].classes);
  // Going back costs twice the way forward.
  const double step_flops = 3 * shape.flops() * (recipe.objective.strand > 0 ? 2 : 1) * recipe.batch_size;
  const std::string length =
      recipe.steps ? with_commas(*recipe.steps) + " steps" : as_duration(recipe.seconds.value_or(0));
  log::note("plan: {} weights; {} at {}FLOP a step; classes: {}", with_commas(content.model.weights.size()), length,
            with_prefix(step_flops), join(counts, ", "));
}

void run_training(runtime::Farm& farm, Run& run, const TrainOptions& options) {
  Networks networks(farm, options.device);
  Builder builder(farm, run, options.references);
  std::optional<neural::Pretrained> backbone;
  if (!options.backbone.empty()) backbone = read_backbone(run.add_input("backbone", options.backbone));
  neural::ModelFile content;
  neural::Model& model = content.model;
  model.shape.sizes = settle_sizes(options.sizes, backbone);
  content.provenance = run.provenance(settings_of(options, model.shape.sizes));
  if (run.is_finished(options.output, store::Kind::kModel, content.provenance))
    return run.tidy_after(content.provenance);
  run.claim(content.provenance);

  const store::Database database = builder.pack_genomes();
  content.catalogue = database.catalogue;
  keep_columns(options, content.catalogue);
  const Recipe& recipe = options.recipe;
  neural::Split split = neural::split_references(content.catalogue, database.catalogue, options.splitting,
                                                 model.shape.sizes.window, recipe.seed);
  if (options.splitting.share > 0 && split.validation.empty())
    log::warning("no class of {} has anything to spare, so there is no validation", content.catalogue.sampling.rank);
  choose_classes(options, split, content);
  model.weights = neural::initial_weights(model.shape, recipe.seed);
  if (backbone) backbone->copy_to(model, false);
  backbone.reset();
  networks.prepare(model.shape);
  show_plan(recipe, content);
  if (run.options().dry_run) return;

  const database::PackedReferences packed(database.layout);
  Training training(networks, run.workspace(), run.options().tuning.checkpoint_seconds, recipe, split, packed.bases(),
                    content);
  networks.run(recipe.objective, training);
  content.provenance.notes["libtorch"] = neural::backend().description();
  neural::write_model(options.output, run.workspace().folder(), content);
  log::note("wrote {}", options.output);
}

}  // namespace

void train(runtime::Farm& farm, const TrainOptions& options, const RunOptions& run_options) {
  Run::hold(options.output, run_options, [&](Run& run) { run_training(farm, run, options); });
}

void import_model(const std::string& checkpoint, const std::string& classes, const std::string& output,
                  const RunOptions& run_options) {
  Run::hold(output, run_options, [&](Run& run) {
    const sequence::Source weights = run.add_input("weights", checkpoint);
    const auto table = classes.empty() ? std::nullopt : std::optional(run.add_input("classes", classes));
    neural::ModelFile content{run.provenance({}), {}, {}, {}};
    if (run.is_finished(output, store::Kind::kModel, content.provenance)) return;
    content.catalogue.sampling.mode = database::Mode::kWhole;
    content.model = neural::adopt_published(neural::read_published(weights), table, content.catalogue.labels);
    neural::write_model(output, run.workspace().folder(), content);
    log::note("wrote {}", output);
  });
}

}  // namespace ncdseq::pipeline
