#include "engines/neural/torch/hyena.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/layer_norm.h>

#include "engines/neural/torch/operations.hpp"

namespace ncdseq::neural {
namespace {

/// The tensors whose names start alike.
class Module {
 public:
  explicit Module(const Hyena& model, std::string prefix = {}) : model_(model), prefix_(std::move(prefix)) {}

  [[nodiscard]] Module part(const std::string& name) const { return Module(model_, prefix_ + name + "."); }
  [[nodiscard]] Module part(const std::string& list, std::size_t index) const {
    return part(list + "." + std::to_string(index));
  }
  [[nodiscard]] const at::Tensor& matrix(const std::string& name) const { return model_.tensors.at(prefix_ + name); }
  [[nodiscard]] at::Tensor vector(const std::string& name) const { return matrix(name).view(-1); }

  [[nodiscard]] at::Tensor map(const at::Tensor& input) const {
    return affine(input, matrix("weight"), vector("bias"));
  }
  [[nodiscard]] at::Tensor normalise(const at::Tensor& input) const {
    return at::layer_norm(input, {input.size(-1)}, vector("weight"), vector("bias"), 1e-5);
  }

 private:
  const Hyena& model_;
  std::string prefix_;
};

at::Tensor filter_spectrum(const Module& filter) {
  constexpr double kLastingShare = 0.05;
  at::Tensor hidden = filter.matrix("pos_emb.z");
  for (const std::size_t index : {0, 2, 4})
    hidden = (filter.vector("implicit_filter.1.freq") * filter.part("implicit_filter", index).map(hidden)).sin();
  const at::Tensor decay = (-filter.matrix("pos_emb.t") * filter.vector("modulation.deltas").abs()).exp();
  const at::Tensor by_lag = affine(hidden, filter.matrix("implicit_filter.6.weight"), {}) * (decay + kLastingShare);
  // The skip term is one more tap at lag 0, which adds the same to every frequency.
  return spectrum_of(by_lag) + filter.vector("bias");
}

at::Tensor mix(const Module& mixer, const at::Tensor& input, const at::Tensor& spectrum) {
  const Module taps = mixer.part("short_filter");
  const auto parts =
      short_filter(mixer.part("in_proj").map(input), taps.matrix("weight"), taps.vector("bias")).chunk(3, 2);
  return mixer.part("out_proj").map(parts[0] * long_filter(parts[1] * parts[2], spectrum));
}

}  // namespace

std::vector<at::Tensor> Hyena::filter_spectra() const {
  std::vector<at::Tensor> spectra(shape.sizes.layers);
  for (std::size_t layer = 0; layer < spectra.size(); ++layer)
    spectra[layer] = filter_spectrum(Module(*this).part("layers", layer).part("mixer.filter_fn"));
  return spectra;
}

at::Tensor Hyena::embed(const at::Tensor& tokens, const at::Tensor& dropout,
                        const std::vector<at::Tensor>& spectra) const {
  const Module root(*this);
  // A product with one-hot rows, since a lookup's gradient is summed one token at a time.
  const at::Tensor& table = root.matrix("embeddings.word_embeddings.weight");
  const at::Tensor one_hot = at::eye(kVocabulary, table.options()).index_select(0, tokens.view(-1));
  at::Tensor stream = affine(one_hot, table.t().contiguous(), {}).view({tokens.size(0), tokens.size(1), -1});
  if (dropout.defined()) stream = stream * dropout;
  for (std::size_t index = 0; index < spectra.size(); ++index) {
    const Module layer = root.part("layers", index);
    stream = stream + mix(layer.part("mixer"), layer.part("norm1").normalise(stream), spectra[index]);
    stream =
        stream + layer.part("mlp.fc2").map(tanh_gelu(layer.part("mlp.fc1").map(layer.part("norm2").normalise(stream))));
  }
  return root.part("ln_f").normalise(stream).mean(1);
}

std::vector<at::Tensor> Hyena::log_probabilities(const at::Tensor& embeddings) const {
  std::vector<at::Tensor> by_head;
  for (std::size_t head = 0; head < shape.heads.size(); ++head) {
    const at::Tensor input = shape.heads[head].chained ? at::cat({embeddings, by_head.back().exp()}, 1) : embeddings;
    by_head.push_back(Module(*this).part("heads", head).map(input).log_softmax(1));
  }
  return by_head;
}

}  // namespace ncdseq::neural
