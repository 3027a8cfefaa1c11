#include "pipeline/network_service.hpp"

#include <algorithm>

#include "ncdseq/runtime/environment.hpp"
#include "ncdseq/support/error.hpp"
#include "pipeline/plan.hpp"

namespace ncdseq::pipeline {
namespace {

class NetworkService final : public runtime::Service {
 public:
  NetworkService(std::string_view job, std::size_t threads) : networks_(threads) {
    engines::Device device{};
    unpack(job, shape_, device, objective_);
    device_ = engines::device_number(device);
  }

  std::unique_ptr<runtime::Task> open(Bytes request) override { return std::make_unique<NetworkTask>(*this, request); }

 private:
  class NetworkTask final : public runtime::Task {
   public:
    NetworkTask(NetworkService& service, std::string_view request) : service_(service) {
      unpack(request, windows_, weights_);
      answers_.resize(windows_.size());
    }

    [[nodiscard]] std::size_t slices() const override { return windows_.size(); }

    void run(std::size_t slice, std::size_t thread) override {
      neural::Network& network = service_.network_of(thread);
      network.load(weights_);
      const neural::Windows& windows = windows_[slice];
      answers_[slice] =
          windows.classes.empty() ? network.classify(windows) : network.learn(windows, service_.objective_);
    }

    Bytes result() override {
      for (std::size_t slice = 1; slice < answers_.size(); ++slice) answers_[0].add(answers_[slice]);
      return pack(answers_[0]);
    }

   private:
    NetworkService& service_;
    std::vector<neural::Windows> windows_;
    neural::Weights weights_;
    std::vector<neural::Answers> answers_;
  };

  neural::Network& network_of(std::size_t thread) {
    std::unique_ptr<neural::Network>& network = networks_[thread];
    if (!network) network = neural::backend().open(shape_, neural::slots_of(shape_), device_);
    return *network;
  }

  neural::Shape shape_;
  int device_ = neural::kCpu;
  neural::Objective objective_;
  std::vector<std::unique_ptr<neural::Network>> networks_;
};

}  // namespace

std::unique_ptr<runtime::Service> network_service(std::string_view job, std::size_t threads) {
  return std::make_unique<NetworkService>(job, threads);
}

Networks::Networks(runtime::Farm& farm, engines::Device device) : farm_(farm), device_(device) {
  engines::device_number(device);
}

void Networks::prepare(const neural::Shape& shape) {
  shape_ = shape;
  // Rank 0 has the optimiser, and for each rank the weights going out and a gradient coming back.
  fit_threads(farm_, engines::network_memory(shape, device_, true, 10 + 2 * farm_.ranks()));
}

std::size_t Networks::slice_windows(bool learns) const {
  return engines::windows_in_pass(shape_, device_, learns ? 2 : 1);
}

void Networks::run(const neural::Objective& objective, runtime::Schedule& schedule) {
  farm_.run(kNetworkService, pack(shape_, device_, objective), schedule);
}

runtime::Order Networks::order(const std::vector<neural::Windows>& slices, const neural::Weights& weights) {
  return {0, slices.size(), pack(slices, weights)};
}

}  // namespace ncdseq::pipeline
