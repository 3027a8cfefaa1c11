#pragma once

// All that ncdseq asks of libtorch. It lives in a library of its own, which is loaded only when a network is needed,
// so only plain values cross this interface. That library and its headers keep to C++17, as libtorch 1 needs.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "ncdseq/engines/neural/shape.hpp"

namespace ncdseq::neural {

/// What training minimises. A term whose factor is 0 is switched off.
struct Objective {
  double cross_entropy = 1;
  double centre = 0.003;
  double strand = 1;
  double dropout = 0.1;
  bool learns_level_weights = true;
  NCDSEQ_FIELDS(cross_entropy, centre, strand, dropout, learns_level_weights)
};

/// Windows to classify or, with their classes, to learn from.
struct Windows {
  std::string tokens;
  std::string reversed_tokens;        ///< Of their reverse complements, for the strand loss.
  std::vector<std::int64_t> classes;  ///< For each window and head.
  std::vector<float> centres;         ///< Of those classes.
  std::vector<std::uint64_t> seeds;   ///< For each window's dropout, which so does not depend on who computes it.
  NCDSEQ_FIELDS(tokens, reversed_tokens, classes, centres, seeds)
};

struct Answers {
  std::vector<float> embeddings;     ///< For each window.
  std::vector<float> probabilities;  ///< For each window and class. Not when learning.
  std::vector<float> gradient;       ///< By each weight, of the sum of the windows' losses.
  double loss = 0;                   ///< That sum.
  NCDSEQ_FIELDS(embeddings, probabilities, gradient, loss)

  /// Takes in those of the next windows.
  void add(const Answers& more);
};

/// For one thread.
class Network {
 public:
  virtual ~Network() = default;
  virtual void load(const std::vector<float>& weights) = 0;
  virtual Answers classify(const Windows& windows) = 0;
  virtual Answers learn(const Windows& windows, const Objective& objective) = 0;
};

inline constexpr int kCpu = -1;

class Backend {
 public:
  virtual ~Backend() = default;
  /// The version of libtorch, and what multiplies its matrices on a CPU.
  [[nodiscard]] virtual std::string description() const = 0;
  [[nodiscard]] virtual int gpu_count() const = 0;
  /// `device` is a GPU's number, or `kCpu`.
  [[nodiscard]] virtual std::unique_ptr<Network> open(const Shape& shape, const std::vector<Slot>& slots,
                                                      int device) const = 0;
};

/// Loads the library, or refuses and says what to install.
const Backend& backend();

/// The library's one entry. Its name changes with this interface.
extern "C" [[gnu::visibility("default")]] const Backend* ncdseq_torch_backend_1();

}  // namespace ncdseq::neural
