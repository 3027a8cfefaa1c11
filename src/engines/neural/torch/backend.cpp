// Runs the model on a device: passes of a few windows, the losses, and their gradient.

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/TensorOperators.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/zeros.h>
#include <torch/version.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "engines/neural/torch/hyena.hpp"
#include "ncdseq/engines/neural/network.hpp"
#include "ncdseq/support/hash.hpp"

namespace ncdseq::neural {
namespace {

// The size of the residual stream in one pass. A CPU is fastest when a pass stays in its cache.
constexpr std::int64_t kCpuPassValues = 200'000;
constexpr std::int64_t kGpuPassValues = 8'000'000;

template <class Container>
std::int64_t size_of(const Container& values) {
  return static_cast<std::int64_t>(values.size());
}

void append(const at::Tensor& tensor, std::vector<float>& values) {
  const at::Tensor plain = tensor.detach().cpu().contiguous();
  values.insert(values.end(), plain.data_ptr<float>(), plain.data_ptr<float>() + plain.numel());
}

class TorchNetwork final : public Network {
 public:
  TorchNetwork(const Shape& shape, std::vector<Slot> slots, at::Device device)
      : model_{shape, {}},
        slots_(std::move(slots)),
        device_(device),
        positions_(static_cast<std::int64_t>(shape.sizes.tokens())),
        width_(shape.sizes.width),
        heads_(size_of(shape.heads)) {
    at::set_num_threads(1);  // Each of ncdseq's threads has a network and windows of its own.
  }

  void load(const std::vector<float>& weights) override {
    const at::Tensor all = upload(weights, {-1});
    for (const Slot& slot : slots_) {
      const at::Tensor values = all.narrow(0, slot.values.begin, slot.values.size());
      model_.tensors[slot.name] =
          values.view({static_cast<std::int64_t>(slot.rows), -1}).clone().requires_grad_(slot.is_trained());
    }
    spectra_.clear();
  }

  Answers classify(const Windows& windows) override {
    if (windows.tokens.empty()) return {};
    const at::NoGradGuard no_gradients;
    if (spectra_.empty()) spectra_ = model_.filter_spectra();
    std::vector<at::Tensor> embeddings;
    for (const at::Tensor& tokens : upload_tokens(windows.tokens).split(windows_in_pass(1)))
      embeddings.push_back(model_.embed(tokens, {}, spectra_));
    const at::Tensor all = at::cat(embeddings);
    Answers answers;
    append(all, answers.embeddings);
    append(at::cat(model_.log_probabilities(all), 1).exp(), answers.probabilities);
    return answers;
  }

  Answers learn(const Windows& windows, const Objective& objective) override {
    // The passes add up their gradients at the spectra, so that the filters are made, and gone back through, once.
    const std::vector<at::Tensor> made = model_.filter_spectra();
    std::vector<at::Tensor> spectra(made.size());
    for (std::size_t layer = 0; layer < made.size(); ++layer) spectra[layer] = made[layer].detach().requires_grad_();

    std::vector<at::Tensor> strands{upload_tokens(windows.tokens)};
    if (objective.strand > 0) strands.push_back(upload_tokens(windows.reversed_tokens));
    const at::Tensor classes = upload(windows.classes, {-1, heads_});
    const at::Tensor centres = upload(windows.centres, {-1, heads_, width_});
    const std::int64_t pass = windows_in_pass(size_of(strands));
    Answers answers;
    for (std::int64_t first = 0; first < classes.size(0); first += pass) {
      const std::int64_t count = std::min(pass, classes.size(0) - first);
      std::vector<at::Tensor> tokens = strands;
      for (at::Tensor& strand : tokens) strand = strand.narrow(0, first, count);
      const at::Tensor dropout =
          dropout_for(at::ArrayRef(windows.seeds).slice(first, count), size_of(strands), objective.dropout);
      const at::Tensor embeddings = model_.embed(at::cat(tokens), dropout, spectra);
      const at::Tensor loss =
          loss_of(embeddings, classes.narrow(0, first, count), centres.narrow(0, first, count), objective);
      loss.backward();
      answers.loss += loss.item<double>();
      append(embeddings.narrow(0, 0, count), answers.embeddings);
    }
    for (std::size_t layer = 0; layer < made.size(); ++layer) made[layer].backward(spectra[layer].grad());
    answers.gradient = take_gradient();
    return answers;
  }

 private:
  template <class T>
  [[nodiscard]] at::Tensor upload(const std::vector<T>& values, at::IntArrayRef dimensions) const {
    const at::TensorOptions type(c10::CppTypeToScalarType<T>::value);
    return at::from_blob(const_cast<T*>(values.data()), {size_of(values)}, type).view(dimensions).to(device_);
  }

  [[nodiscard]] at::Tensor upload_tokens(const std::string& tokens) const {
    return upload(std::vector<std::uint8_t>(tokens.begin(), tokens.end()), {-1, positions_}).to(at::kLong);
  }

  [[nodiscard]] std::int64_t windows_in_pass(std::int64_t strands) const {
    const std::int64_t values = device_.is_cpu() ? kCpuPassValues : kGpuPassValues;
    return std::max<std::int64_t>(1, values / (strands * positions_ * width_));
  }

  [[nodiscard]] at::Tensor dropout_for(at::ArrayRef<std::uint64_t> seeds, std::int64_t strands, double rate) const {
    if (rate == 0) return {};
    const auto dropped_below = static_cast<std::uint16_t>(rate * 65536);
    const auto kept = static_cast<float>(1 / (1 - rate));
    const at::Tensor factors = at::empty({strands * size_of(seeds), positions_, width_});
    float* factor = factors.data_ptr<float>();
    std::vector<std::uint64_t> bits((positions_ * width_ + 3) / 4);
    std::vector<std::uint16_t> lots(4 * bits.size());
    for (std::int64_t strand = 0; strand < strands; ++strand) {
      for (const std::uint64_t seed : seeds) {
        Random random(hash_pair(seed, strand));
        for (std::uint64_t& word : bits) word = random.next();
        std::memcpy(lots.data(), bits.data(), lots.size() * sizeof lots[0]);
        factor = std::transform(lots.begin(), lots.begin() + positions_ * width_, factor,
                                [&](std::uint16_t lot) { return lot < dropped_below ? 0.0F : kept; });
      }
    }
    return factors.to(device_);
  }

  /// Summed over the windows. The embeddings of their reverse complements follow their own.
  [[nodiscard]] at::Tensor loss_of(const at::Tensor& embeddings, const at::Tensor& classes, const at::Tensor& centres,
                                   const Objective& objective) const {
    const std::int64_t count = classes.size(0);
    const auto log_probabilities = model_.log_probabilities(embeddings);
    std::vector<at::Tensor> levels;
    for (std::int64_t head = 0; head < heads_; ++head) {
      const at::Tensor own = log_probabilities[head].narrow(0, 0, count);
      const at::Tensor cross_entropy = -own.gather(1, classes.narrow(1, head, 1)).sum();
      const at::Tensor spread = (embeddings.narrow(0, 0, count) - centres.select(1, head)).square().sum() / 2;
      at::Tensor level = objective.cross_entropy * cross_entropy + objective.centre * spread;
      if (objective.strand > 0)
        level = level + objective.strand * (own.exp() * (own - log_probabilities[head].narrow(0, count, count))).sum();
      levels.push_back(level.view({1, 1}));
    }
    if (!objective.learns_level_weights) return at::cat(levels).sum();
    const at::Tensor& minus_log_weights = model_.tensors.at("level_weights");
    return ((-minus_log_weights).exp() * at::cat(levels) + count * minus_log_weights).sum();
  }

  std::vector<float> take_gradient() {
    std::vector<float> gradient;
    gradient.reserve(slots_.back().values.end);
    for (const Slot& slot : slots_) {
      const at::Tensor part = std::exchange(model_.tensors[slot.name].mutable_grad(), {});
      part.defined() ? append(part, gradient) : gradient.resize(slot.values.end);
    }
    return gradient;
  }

  Hyena model_;
  std::vector<Slot> slots_;
  at::Device device_;
  std::int64_t positions_;
  std::int64_t width_;
  std::int64_t heads_;
  std::vector<at::Tensor> spectra_;
};

class TorchBackend final : public Backend {
 public:
  [[nodiscard]] std::string description() const override {
    return std::string(TORCH_VERSION) + (at::hasMKLDNN() ? ", with oneDNN" : ", with its BLAS");
  }
  [[nodiscard]] int gpu_count() const override { return at::hasCUDA() ? static_cast<int>(at::getNumGPUs()) : 0; }
  [[nodiscard]] std::unique_ptr<Network> open(const Shape& shape, const std::vector<Slot>& slots,
                                              int device) const override {
    const at::Device place =
        device == kCpu ? at::Device(at::kCPU) : at::Device(at::kCUDA, static_cast<at::DeviceIndex>(device));
    return std::make_unique<TorchNetwork>(shape, slots, place);
  }
};

}  // namespace

const Backend* ncdseq_torch_backend_1() {
  static const TorchBackend backend;
  return &backend;
}

}  // namespace ncdseq::neural
