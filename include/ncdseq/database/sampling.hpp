#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace ncdseq::database {

enum class Mode { kAuto, kWhole, kFragments, kProportional, kBalanced };
inline constexpr auto kModeNames =
    std::to_array<std::string_view>({"auto", "whole", "fragments", "proportional", "balanced"});

/// Shorter records are genes or the like.
inline constexpr std::uint64_t kWholeBelowBases = 5000;
inline constexpr std::uint32_t kDefaultFragmentLength = 126;
inline constexpr std::uint32_t kMaxFragmentLength = 1'000'000;

/// What becomes a reference.
struct Sampling {
  Mode mode = Mode::kAuto;
  std::uint32_t fragment_length = 0;  ///< 0 leaves it to the mode; it stays 0 for whole records.
  double fraction = 1.0 / 1500;
  std::uint64_t per_class = 2500;
  std::string rank;  ///< The column whose labels are the classes. Empty means the first, as a rule the superkingdom.
  std::uint64_t seed = 1;
  bool from_table = false;  ///< Rebuilt from a manifest table, which does not say how it was drawn.

  [[nodiscard]] bool is_random() const { return mode == Mode::kProportional || mode == Mode::kBalanced; }

  /// The settings that this mode uses, by option name.
  [[nodiscard]] std::map<std::string, std::string> settings() const;
  static Sampling from_settings(const std::map<std::string, std::string>& settings);
};

Mode parse_mode(std::string_view name);

/// Reads "1/1500" or "0.001".
double parse_fraction(std::string_view text);

}  // namespace ncdseq::database
