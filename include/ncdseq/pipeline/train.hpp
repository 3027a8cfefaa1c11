#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ncdseq/engines/neural/network.hpp"
#include "ncdseq/engines/neural/optimiser.hpp"
#include "ncdseq/engines/neural/sampler.hpp"
#include "ncdseq/pipeline/options.hpp"

namespace ncdseq::pipeline {

/// How a network is taught.
struct Recipe {
  static constexpr std::uint64_t kDefaultSteps = 20'000;

  std::optional<std::uint64_t> steps;  ///< Training ends with these or the seconds, whichever comes first.
  std::optional<double> seconds;
  std::uint64_t batch_size = 32;  ///< Of all ranks together.
  neural::Rates rates;
  double short_windows = 0.1;  ///< The share that is cut short, so that the model knows reads too.
  neural::Objective objective;
  std::uint64_t seed = 1;
};

struct TrainOptions {
  static constexpr neural::Sizes kDefaultSizes{250, 1, 32, 128, 16, 250, 3};

  ReferenceOptions references;
  std::vector<std::string> columns;  ///< None means all.
  std::uint64_t min_windows = 5;
  neural::Sizes sizes;  ///< Where one is 0, the backbone's or else the default.
  std::string backbone;
  neural::Splitting splitting;
  Recipe recipe;
  engines::Device device = engines::Device::kCpu;
  std::string output;
};

void train(runtime::Farm& farm, const TrainOptions& options, const RunOptions& run_options);

/// Makes a model file of ICCTax's checkpoint and a table of its classes.
void import_model(const std::string& checkpoint, const std::string& classes, const std::string& output,
                  const RunOptions& run_options);

}  // namespace ncdseq::pipeline
