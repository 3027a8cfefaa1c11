#pragma once

// The windows that a model learns from, and those that it is validated on.

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ncdseq/database/catalogue.hpp"
#include "ncdseq/database/packed_bases.hpp"

namespace ncdseq::neural {

enum class HeldOut { kWindows, kGenera };
inline constexpr auto kHeldOutNames = std::to_array<std::string_view>({"windows", "genera"});

struct Splitting {
  HeldOut held_out = HeldOut::kWindows;
  double share = 0.05;
};

/// Some stretches of the references, to draw windows from: a class, then one of its genomes, each with equal chance,
/// and then a place and a strand.
class Pool {
 public:
  struct Window {
    std::string bases;  ///< Fewer than were asked for where the stretch is short.
    std::uint32_t label_row = 0;
  };

  void add(labels::TaxonId balanced_class, const database::Record& record, Range bases);

  /// Makes one class of all that are not `named`. Nothing is added after that.
  void pool_rare(const std::vector<labels::TaxonId>& named);

  [[nodiscard]] bool empty() const { return classes_.empty(); }
  [[nodiscard]] Window draw(const database::PackedBases& packed, std::uint64_t length, Random& random) const;
  /// How many windows each label row has, side by side. A short stretch is one.
  [[nodiscard]] std::vector<std::uint64_t> windows_of_rows(std::size_t rows, std::uint64_t window) const;

 private:
  struct Stretch {
    Range bases;
    std::uint64_t bases_before;  ///< In its genome's stretches.
    std::uint32_t label_row;
  };
  struct Class {
    std::vector<std::vector<Stretch>> genomes;
    std::map<std::uint32_t, std::size_t> place_of_genome;
  };

  std::vector<Class> classes_;
  std::map<labels::TaxonId, std::size_t> place_of_class_;
};

/// No base is in both.
struct Split {
  Pool training;
  Pool validation;
};

/// Holds out a share of each class's stretches, which are about ten windows long, or of its genera. Each class keeps
/// some for training. The references are whole records; `labelled` has the same ones, with all of their label columns.
Split split_references(const database::Catalogue& catalogue, const database::Catalogue& labelled,
                       const Splitting& splitting, std::uint64_t window, std::uint64_t seed);

}  // namespace ncdseq::neural
