#pragma once

// The sizes of a Hyena classifier, and where each of its tensors lies in one flat array of weights.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ncdseq/support/fields.hpp"
#include "ncdseq/support/range.hpp"

namespace ncdseq::neural {

/// The backbone's sizes.
struct Sizes {
  std::uint32_t window = 0;  ///< In bases.
  std::uint32_t layers = 0;
  std::uint32_t width = 0;
  std::uint32_t inner_width = 0;
  std::uint32_t filter_width = 0;
  // HyenaDNA has its maximum length for both of these.
  std::uint32_t filter_span = 0;    ///< The lags over which the filters decay.
  std::uint32_t filter_period = 0;  ///< Of the wave that they are made from. With 3 they can follow a reading frame.

  /// A window lies between CLS and SEP.
  [[nodiscard]] std::size_t tokens() const { return window + 2; }
  /// By option name.
  [[nodiscard]] std::map<std::string, std::string> settings() const;
};

/// One of `Sizes`, as users and files name it.
struct SizeField {
  const char* name;
  std::uint32_t Sizes::* member;
  std::uint32_t least;
  std::uint32_t most;
};
inline constexpr SizeField kSizeFields[] = {{"window", &Sizes::window, 10, 100'000},
                                            {"layers", &Sizes::layers, 1, 64},
                                            {"width", &Sizes::width, 2, 4096},
                                            {"inner-width", &Sizes::inner_width, 1, 16'384},
                                            {"filter-width", &Sizes::filter_width, 1, 1024},
                                            {"filter-span", &Sizes::filter_span, 2, 1 << 24},
                                            {"filter-period", &Sizes::filter_period, 2, 1 << 24}};

/// The classifier of one label column.
struct Head {
  std::uint32_t classes = 0;
  bool chained = false;  ///< It also sees the probabilities of the head before it.
  NCDSEQ_FIELDS(classes, chained)
};

struct Shape {
  Sizes sizes;
  std::vector<Head> heads;
  NCDSEQ_FIELDS(sizes, heads)

  /// Where a head's classes lie among those of all heads.
  [[nodiscard]] Range classes_of(std::size_t head) const;
  [[nodiscard]] std::size_t class_count() const { return classes_of(heads.size() - 1).end; }
  /// Of the matrix products for one window, with a multiply-add as two.
  [[nodiscard]] double flops() const;
};

/// How a tensor starts, and how it is trained.
enum class Role {
  kMatrix,        ///< Normal. Only matrices decay.
  kOutputMatrix,  ///< It adds to the residual stream, so it starts smaller.
  kFilterMatrix,
  kFilterBias,
  kBias,
  kGain,
  kSkip,
  kFrequency,
  kShortFilter,
  kHeadMatrix,
  kHeadBias,
  kLevelWeight,
  kFilterInput,  ///< This and the rest are constants.
  kFilterClock,
  kFilterDecay,
};

struct Slot {
  std::string name;  ///< As in HyenaDNA's checkpoints, without their prefix.
  std::size_t rows = 0;
  std::size_t columns = 0;
  Role role = Role::kMatrix;
  Range values;

  [[nodiscard]] bool is_trained() const { return role < Role::kFilterInput; }
  [[nodiscard]] bool makes_filter() const {
    return role == Role::kFilterMatrix || role == Role::kFilterBias || role == Role::kFrequency;
  }
  [[nodiscard]] bool is_by_lag() const { return role == Role::kFilterInput || role == Role::kFilterClock; }
  [[nodiscard]] bool is_backbone() const {
    return role != Role::kHeadMatrix && role != Role::kHeadBias && role != Role::kLevelWeight;
  }
};

inline constexpr std::size_t kVocabulary = 16;
inline constexpr std::size_t kMaxWeights = 250'000'000;

std::vector<Slot> slots_of(const Shape& shape);

}  // namespace ncdseq::neural
