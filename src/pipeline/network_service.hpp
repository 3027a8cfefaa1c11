#pragma once

// Networks on every rank. In training, rank 0 sends them windows and the weights; they send back `neural::Answers`.

#include "ncdseq/engines/neural/network.hpp"
#include "ncdseq/engines/neural/network_resources.hpp"
#include "ncdseq/engines/neural/weights.hpp"
#include "ncdseq/pipeline/options.hpp"

namespace ncdseq::pipeline {

inline constexpr const char* kNetworkService = "network";
std::unique_ptr<runtime::Service> network_service(std::string_view job, std::size_t threads);

/// Rank 0's side of that service.
class Networks {
 public:
  /// Refuses at once where libtorch or the GPU is missing.
  Networks(runtime::Farm& farm, engines::Device device);

  /// Fits the threads into the ranks' memory.
  void prepare(const neural::Shape& shape);

  /// How many windows to give a thread at a time: a fraction of a second's work or, to repay
  /// the sending of weights and gradients, a second or two of learning.
  [[nodiscard]] std::size_t slice_windows(bool learns) const;

  void run(const neural::Objective& objective, runtime::Schedule& schedule);

  /// One slice for each thread. Windows with classes are learnt from, and the others classified.
  static runtime::Order order(const std::vector<neural::Windows>& slices, const neural::Weights& weights);

  [[nodiscard]] const runtime::Farm& farm() const { return farm_; }

 private:
  runtime::Farm& farm_;
  engines::Device device_;
  neural::Shape shape_;
};

}  // namespace ncdseq::pipeline
