#include "ncdseq/pipeline/train.hpp"

#include "cli/shared_options.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::cli {
namespace {

pipeline::Recipe recipe_of(const Arguments& arguments) {
  constexpr auto kLevelWeights = std::to_array<std::string_view>({"learnt", "fixed"});
  const auto read = [&](const char* name, double most, double& value) {
    value = arguments.number(name, 0, most).value_or(value);
  };
  pipeline::Recipe recipe;
  recipe.seconds = arguments.seconds("train-seconds");
  recipe.steps = arguments.count("steps", 1);
  if (!recipe.seconds && !recipe.steps) recipe.steps = pipeline::Recipe::kDefaultSteps;
  recipe.batch_size = arguments.count("batch-size", 1, 1 << 16).value_or(recipe.batch_size);
  recipe.seed = arguments.count("seed", 0).value_or(recipe.seed);
  read("learning-rate", 1, recipe.rates.learning);
  read("filter-rate", 1000, recipe.rates.filter_factor);
  read("weight-decay", 1, recipe.rates.decay);
  read("short-windows", 1, recipe.short_windows);
  neural::Objective& objective = recipe.objective;
  read("dropout", 0.9, objective.dropout);
  read("cross-entropy", 1000, objective.cross_entropy);
  read("centre-loss", 1000, objective.centre);
  read("strand-loss", 1000, objective.strand);
  objective.learns_level_weights =
      choose("--level-weights", arguments.text("level-weights", "learnt"), kLevelWeights) == 0;
  if (objective.cross_entropy + objective.centre + objective.strand == 0) refuse("every loss is 0: leave one on");
  return recipe;
}

void run_train(const Arguments& arguments, runtime::Farm& farm) {
  pipeline::TrainOptions options;
  (void)arguments.required("reference");
  options.references = reference_options(arguments);
  for (const auto& word : arguments.list("ranks")) {
    for (const auto column : split(word, ',')) options.columns.push_back(labels::column_name(column));
  }
  options.min_windows = arguments.count("min-windows", 1).value_or(options.min_windows);
  for (const neural::SizeField& field : neural::kSizeFields)
    options.sizes.*field.member = arguments.count(field.name, field.least, field.most).value_or(0);
  options.backbone = arguments.text("backbone");
  options.splitting.held_out =
      static_cast<neural::HeldOut>(choose("--hold-out", arguments.text("hold-out", "windows"), neural::kHeldOutNames));
  options.splitting.share = arguments.number("hold-out-share", 0, 0.9).value_or(options.splitting.share);
  options.recipe = recipe_of(arguments);
  options.device = device_of(arguments);
  options.output = output_of(arguments);
  pipeline::train(farm, options, start_run(arguments, farm));
}

}  // namespace

Command train_command() {
  OptionGroup references{"References", labelled_reference_options()};
  references.options.insert(
      references.options.end(),
      {{"ranks", "COLUMN...", "the label columns to learn (default: all)"},
       {"rank", "COLUMN", "draw windows equally from the classes of this one (default: the first)"},
       {"min-windows", "N", "pool the taxa with less sequence as unknown (default 5)"},
       {"hold-out", "WHAT", "validate on held-out windows (default) or genera"},
       {"hold-out-share", "F", "how many of them (default 0.05)"}});
  return {"train",
          "",
          "train a neural classifier on labelled references",
          "ncdseq train -r genomes/ --labels labels.tsv --config configs/hyena-tiny.toml -o model.h5",
          {references,
           {"Network",
            {{"backbone", "FILE", "start from the backbone of a model, ICCTax.pth or a HyenaDNA checkpoint"},
             {"window", "N", "bases in a window (default 250)"},
             {"layers", "N", "Hyena layers (default 1)"},
             {"width", "N", "channels, and values in an embedding (default 32)"},
             {"inner-width", "N", "channels inside a layer's perceptron (default 128)"},
             {"filter-width", "N", "channels of the network that makes the long filters (default 16)"},
             {"filter-span", "N", "lags over which those filters decay (default 250)"},
             {"filter-period", "N", "lags over which they can repeat (default 3: a codon)"}}},
           {"Training",
            {{"train-seconds", "TIME", "a budget, over all restarts: training fits into it and ends with a model"},
             {"steps", "N", "end after N steps (default 20000, unless there is a budget)"},
             {"batch-size", "N", "windows in a step, over all ranks (default 32)"},
             {"learning-rate", "X", "AdamW's peak rate (default 0.004)"},
             {"filter-rate", "X", "a factor on it, for the network that makes the long filters (default 0.1)"},
             {"weight-decay", "X", "AdamW's decay of the matrices (default 0.1)"},
             {"dropout", "F", "of the tokens' vectors (default 0.1)"},
             {"short-windows", "F", "the share of windows that are cut to the length of reads (default 0.1)"},
             {"seed", "N", "seeds every random choice (default 1)"},
             device_option()}},
           {"Losses",
            {{"cross-entropy", "X", "its factor (default 1); 0 switches a loss off"},
             {"centre-loss", "X", "pulls embeddings to their classes' centres (default 0.003)"},
             {"strand-loss", "X", "the KL divergence between the two strands' answers (default 1)"},
             {"level-weights", "HOW", "the weight of each label column's losses: learnt (default) or fixed"}}},
           {"Output", {{"output", "FILE.h5", "the model", 'o'}}},
           run_group(false)},
          run_train,
          true};
}

}  // namespace ncdseq::cli
