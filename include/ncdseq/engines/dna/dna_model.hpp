#pragma once

// The DNA-aware compressor: the code length of a query given a whole reference. See docs/dna-compressor.md.
//
// A reference is a genome (its records joined by an N), a gene or a 16S. References and queries are upper-case IUPAC
// text, in which anything but A, C, G and T is an unknown base.

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "ncdseq/support/range.hpp"

namespace ncdseq::engines::dna {

/// Code lengths are integers, in units of 1 / kUnitsPerBit bits.
inline constexpr int kUnitsPerBit = 16;

/// References are modelled in parts: runs of consecutive references. Returns one past the last reference of each.
/// Appending references moves no end but the last.
std::vector<std::size_t> part_ends(std::span<const std::uint64_t> reference_lengths);

/// A query is a small sample of a genome, and is weighed with caution. A gene is compared with its like, in full.
enum class ReferenceKind : std::uint8_t { kGenomes, kGenes };

/// kGenes (which covers 16S) if references of under 5,000 bases hold most of the bases. Ask once for a whole database:
/// code lengths under parts of different kinds cannot be compared.
ReferenceKind reference_kind(std::span<const std::uint64_t> reference_lengths);

/// The model of one part, the same for any number of threads. It holds no pointers, so it can be stored and mapped.
/// Throws std::length_error for 4 billion bases or more.
std::vector<std::byte> train_part(std::span<const std::string_view> references, ReferenceKind kind, int threads);

/// A scorer works on a window of its queries at a time. The large one is faster, and holds the grid's tallest strip.
inline constexpr std::size_t kWindowBases = 1'100'000;
inline constexpr std::size_t kSmallWindowBases = 100'000;
inline constexpr std::size_t kBytesPerWindowBase = 72;

/// Long queries are coded in pieces, which keeps time linear, scratch memory bounded and sums within 32 bits.
inline constexpr std::size_t kMaxPieceBases = 4096;

/// How a query's bases differ from those that they copy.
struct Differences {
  std::int64_t aligned = 0;
  std::int64_t substitutions = 0;
  std::int64_t gaps = 0;
  /// The square of the substitutions that keep to one place in the codon, less chance's, and of the bases they lie in.
  std::int64_t phase_power = 0;
  std::int64_t phase_scale = 0;

  Differences& operator+=(const Differences& other) {
    return *this = {aligned + other.aligned, substitutions + other.substitutions, gaps + other.gaps,
                    phase_power + other.phase_power, phase_scale + other.phase_scale};
  }
  [[nodiscard]] Differences share(std::int64_t part, std::int64_t whole) const {
    if (part == whole) return *this;
    const auto of = [&](std::int64_t count) { return (count * part + whole / 2) / whole; };
    return {of(aligned), of(substitutions), of(gaps), of(phase_power), of(phase_scale)};
  }
  bool operator==(const Differences&) const = default;
};

/// What a query copies from a reference.
struct Match {
  std::size_t query = 0;
  std::size_t reference = 0;
  std::int64_t saving = 0;
  std::int64_t reversed_lead = 0;  ///< What the first mate's copies save on the reverse strand, less on the forward.
  Differences differences{};

  bool operator==(const Match&) const = default;
};

/// A query's two mates, or itself and nothing.
using Mates = std::array<std::string_view, 2>;

/// Codes queries under one part at a time. One per thread.
class Coder {
 public:
  explicit Coder(std::size_t window_bases = kWindowBases);
  Coder(Coder&&) noexcept;
  Coder& operator=(Coder&&) noexcept;
  ~Coder();

  /// Uses `part` in place from now on. It must be aligned to 8 bytes, and is fastest at 64.
  /// Throws std::invalid_argument if its header or size is not that of a part in this version's format.
  void load(std::span<const std::byte> part);

  /// How many references the loaded part has.
  [[nodiscard]] std::size_t references() const;

  /// Copies the queries to be coded. Much of the work is done for thousands at once, and some of it serves every part;
  /// taking the same queries again keeps that.
  void take(std::span<const Mates> queries);

  /// The code length of the known bases of some of the taken queries given each reference, reference by reference. It
  /// depends only on the query and the part. Without `both_strands` copies on the reverse strand are not used; the
  /// context model has no strand. The matches last until the next call.
  std::span<const Match> code_lengths(Range queries, bool both_strands, std::span<std::int64_t> out);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ncdseq::engines::dna
