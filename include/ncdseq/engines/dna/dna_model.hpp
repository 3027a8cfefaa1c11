#pragma once

// The DNA-aware compressor: the code length of a query given a whole reference. See docs/dna-compressor.md.
//
// A reference is a genome (its records joined by an N), a gene or a 16S. References and queries are upper-case IUPAC
// text, in which anything but A, C, G and T is an unknown base.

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
  void take(std::span<const std::string_view> queries);

  /// The code length of some of the taken queries given each reference, reference by reference. It depends only on the
  /// query and the part. `reversed`, laid out alike or empty, gets 1 where the copies lie mostly on the reverse strand.
  /// Without `both_strands` such copies are not used; the context model has no strand.
  void code_lengths(Range queries, bool both_strands, std::span<std::int64_t> out, std::span<std::uint8_t> reversed);

  /// The same for all of `queries`, which it takes.
  void code_lengths(std::span<const std::string_view> queries, bool both_strands, std::span<std::int64_t> out,
                    std::span<std::uint8_t> reversed) {
    take(queries);
    code_lengths(Range{0, queries.size()}, both_strands, out, reversed);
  }

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// T for a query of this many bases: a reference weighs 2^(-bits / T).
double temperature(std::uint64_t query_length);

}  // namespace ncdseq::engines::dna
