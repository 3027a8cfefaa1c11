#include "ncdseq/engines/neural/shape.hpp"

namespace ncdseq::neural {

std::map<std::string, std::string> Sizes::settings() const {
  std::map<std::string, std::string> settings;
  for (const SizeField& field : kSizeFields) settings[field.name] = std::to_string(this->*field.member);
  return settings;
}

Range Shape::classes_of(std::size_t head) const {
  Range range;
  for (std::size_t i = 0; i <= head; ++i) range = {range.end, range.end + heads[i].classes};
  return range;
}

double Shape::flops() const {
  const double width = sizes.width;
  return 2.0 * static_cast<double>(sizes.tokens()) * sizes.layers * width * (4 * width + 2 * sizes.inner_width);
}

std::vector<Slot> slots_of(const Shape& shape) {
  using enum Role;
  const std::size_t width = shape.sizes.width;
  const std::size_t filter_width = shape.sizes.filter_width;
  std::vector<Slot> slots;
  const auto add = [&](const std::string& name, std::size_t rows, std::size_t columns, Role role) {
    const std::uint64_t first = slots.empty() ? 0 : slots.back().values.end;
    slots.push_back({name, rows, columns, role, {first, first + rows * columns}});
  };
  const auto add_with_bias = [&](const std::string& name, std::size_t rows, std::size_t columns, Role role,
                                 Role bias = kBias) {
    add(name + ".weight", rows, columns, role);
    add(name + ".bias", rows, 1, bias);
  };

  add("embeddings.word_embeddings.weight", kVocabulary, width, kMatrix);
  for (std::size_t index = 0; index < shape.sizes.layers; ++index) {
    const std::string layer = "layers." + std::to_string(index) + ".";
    add_with_bias(layer + "norm1", width, 1, kGain);
    add_with_bias(layer + "mixer.in_proj", 3 * width, width, kMatrix);
    add_with_bias(layer + "mixer.short_filter", 3 * width, 3, kShortFilter, kShortFilter);
    add_with_bias(layer + "mixer.out_proj", width, width, kOutputMatrix);
    add_with_bias(layer + "norm2", width, 1, kGain);
    add_with_bias(layer + "mlp.fc1", shape.sizes.inner_width, width, kMatrix);
    add_with_bias(layer + "mlp.fc2", width, shape.sizes.inner_width, kOutputMatrix);
    const std::string filter = layer + "mixer.filter_fn.";
    add(filter + "bias", width, 1, kSkip);
    add_with_bias(filter + "implicit_filter.0", filter_width, 5, kFilterMatrix, kFilterBias);
    add(filter + "implicit_filter.1.freq", filter_width, 1, kFrequency);
    add_with_bias(filter + "implicit_filter.2", filter_width, filter_width, kFilterMatrix, kFilterBias);
    add_with_bias(filter + "implicit_filter.4", filter_width, filter_width, kFilterMatrix, kFilterBias);
    add(filter + "implicit_filter.6.weight", width, filter_width, kFilterMatrix);
    add(filter + "pos_emb.z", shape.sizes.tokens(), 5, kFilterInput);
    add(filter + "pos_emb.t", shape.sizes.tokens(), 1, kFilterClock);
    add(filter + "modulation.deltas", width, 1, kFilterDecay);
  }
  add_with_bias("ln_f", width, 1, kGain);
  for (std::size_t head = 0; head < shape.heads.size(); ++head) {
    const std::size_t inputs = width + (shape.heads[head].chained ? shape.heads[head - 1].classes : 0);
    add_with_bias("heads." + std::to_string(head), shape.heads[head].classes, inputs, kHeadMatrix, kHeadBias);
  }
  add("level_weights", shape.heads.size(), 1, kLevelWeight);
  return slots;
}

}  // namespace ncdseq::neural
