#pragma once

// Copies: stretches of a query that resemble a stretch of a reference.

#include <cstdint>
#include <span>
#include <vector>

#include "engines/dna/differences.hpp"
#include "engines/dna/index/index.hpp"

namespace ncdseq::engines::dna {

struct Copy {
  std::uint32_t reference;
  std::int32_t begin;  ///< In bases along the query's forward strand.
  std::int32_t end;
  std::int32_t saving;          ///< In code length units, before paying for its address.
  std::int64_t first_diagonal;  ///< Source less query position, in bases. Near values differ by a short gap.
  std::int64_t last_diagonal;
  bool translated;
  bool reversed;
  Differences differences;  ///< Only of a copy of bases.
};

/// A point of a query's forward strand, and the place that it lines up with.
struct Anchor {
  std::int32_t position;
  Place place;
};

/// What a reference's copies save together.
struct Chain {
  std::uint32_t reference;
  std::int32_t saving;
  bool reversed;
  std::int32_t explained_bases;  ///< Those with so near a copy that nothing else about the reference matters.
  Differences differences;
};

/// Picks each reference's best series of copies, each paying for its address.
class Chainer {
 public:
  /// The chains that save anything. They last until the next call.
  std::span<const Chain> chain(const Index& index, std::span<const Copy> copies, std::size_t known_bases);

 private:
  struct Link {
    std::int32_t saving = 0;
    std::int32_t reversed_lead = 0;  ///< The saving of reversed copies less that of the others.
    Differences differences{};
  };
  Link best_series(std::span<const Copy> copies, std::int32_t address_cost);

  // Each reference's copies are a list, by their places plus one.
  std::vector<std::uint32_t> last_copies_;  // All 0 between calls.
  std::vector<std::uint32_t> earlier_copies_;
  std::vector<Copy> own_;
  std::vector<Link> ending_at_;
  std::vector<Link> best_before_;
  std::vector<Chain> chains_;
};

}  // namespace ncdseq::engines::dna
