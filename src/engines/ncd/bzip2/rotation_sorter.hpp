#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>
#include <span>

#include "engines/ncd/bzip2/alphabet.hpp"

namespace ncdseq::engines::bzip2 {

/// The Burrows-Wheeler transform. Rotations are written in a prefix code that keeps their order and fits the letters'
/// counts, so their leading bits spread evenly, and one counting sort does nearly all the work.
class RotationSorter {
 public:
  /// The letter before each rotation, in the rotations' order. `counts[letter]` is positive for every letter.
  const Bytes& last_letters(const Bytes& block, std::span<const unsigned> counts) {
    const std::size_t size = block.size();
    assign_codes(counts, 0, counts.size(), {0, 0});
    doubled_.assign(block.begin(), block.end());
    doubled_.insert(doubled_.end(), block.begin(), block.end());

    const int bucket_shift = 64 - std::bit_width(size) - 1;
    bucket_ends_.assign((~std::uint64_t{0} >> bucket_shift) + 1, 0);
    unsorted_.resize(size);
    std::uint64_t bits = 0;
    for (std::size_t i = 64; i-- > 0;) bits = prepend(block[i < size ? i : i % size], bits);
    for (std::size_t start = size; start-- > 0;) {
      bits = prepend(block[start], bits);
      unsorted_[start] = (bits & ~kStartMask) | start;
      ++bucket_ends_[bits >> bucket_shift];
    }
    std::exclusive_scan(bucket_ends_.begin(), bucket_ends_.end(), bucket_ends_.begin(), std::uint16_t{0});
    rotations_.resize(size);
    for (const auto rotation : unsorted_) rotations_[bucket_ends_[rotation >> bucket_shift]++] = rotation;
    sort_within_buckets(bucket_shift);

    last_.resize(size);
    for (std::size_t i = 0; i < size; ++i) last_[i] = doubled_[(rotations_[i] & kStartMask) + size - 1];
    return last_;
  }

 private:
  // A rotation is its leading bits above its start.
  static constexpr std::uint64_t kStartMask = 0xFFFF;

  struct Code {
    std::uint64_t bits;  // from the highest
    int length;
  };

  [[nodiscard]] std::uint64_t prepend(std::uint8_t letter, std::uint64_t bits) const {
    return codes_[letter].bits | bits >> codes_[letter].length;
  }

  void assign_codes(std::span<const unsigned> counts, std::size_t first, std::size_t end, Code prefix) {
    if (end - first == 1) {
      codes_[first] = prefix;
      return;
    }
    const unsigned total = std::accumulate(counts.begin() + first, counts.begin() + end, 0U);
    std::size_t middle = first + 1;
    for (unsigned lower = counts[first]; middle + 1 < end && 2 * lower + counts[middle] < total; ++middle) {
      lower += counts[middle];
    }
    assign_codes(counts, first, middle, {prefix.bits, prefix.length + 1});
    assign_codes(counts, middle, end, {prefix.bits | std::uint64_t{1} << (63 - prefix.length), prefix.length + 1});
  }

  void sort_within_buckets(int bucket_shift) {
    const std::size_t size = rotations_.size();
    const auto precedes = [&](std::uint64_t left, std::uint64_t right) {
      if ((left ^ right) > kStartMask) return left < right;
      return std::memcmp(&doubled_[left & kStartMask], &doubled_[right & kStartMask], size) < 0;
    };
    // Most buckets hold one or two rotations, and exchanging neighbours without a branch orders those.
    for (int pass = 0; pass < 2; ++pass) {
      std::uint64_t greatest = rotations_[0];
      for (std::size_t i = 1; i < size; ++i) {
        const std::uint64_t next = rotations_[i];
        const std::uint64_t greater = std::max(greatest, next);
        rotations_[i - 1] = greatest ^ next ^ greater;
        greatest = greater;
      }
      rotations_[size - 1] = greatest;
    }
    for (std::size_t i = 1; i < size; ++i) {
      if (!precedes(rotations_[i], rotations_[i - 1])) continue;
      const std::size_t bucket = rotations_[i] >> bucket_shift;
      i = bucket_ends_[bucket];
      std::sort(rotations_.begin() + (bucket == 0 ? 0 : bucket_ends_[bucket - 1]), rotations_.begin() + i, precedes);
    }
  }

  std::array<Code, kMaxLetters> codes_{};
  Bytes doubled_;
  Bytes last_;
  std::vector<std::uint16_t> bucket_ends_;
  std::vector<std::uint64_t> unsorted_;
  std::vector<std::uint64_t> rotations_;
};

}  // namespace ncdseq::engines::bzip2
