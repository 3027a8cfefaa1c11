#pragma once

// A table of seeds. The top bits of a seed's key pick a section, which is made, checked and released by itself, and the
// next ones a bucket in it. An entry is a few check bytes, which turn most chance entries away unread, and a place.

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "engines/dna/places.hpp"
#include "ncdseq/support/bytes.hpp"
#include "ncdseq/support/range.hpp"

namespace ncdseq::engines::dna {

/// Each shard has these tables.
enum TableKind : std::uint8_t { kBaseSeeds, kLargeProteinSeeds, kSmallProteinSeeds, kTableKinds };

inline constexpr int kKeyBits = 28;
inline constexpr int kMostSectionBits = 8;
inline constexpr std::size_t kMostCheckBytes = 8;
/// A vector may be loaded from any entry's check byte.
inline constexpr std::size_t kCheckPaddingBytes = 64;

/// A key ends with its lowest 1, which is no part of it: a stop may cut a protein's short.
constexpr bool has_bits(std::uint32_t key, int bits) { return key << (32 - kKeyBits + bits) != 0; }

/// A seed on its way into a table.
struct Seed {
  std::uint32_t key;
  Place place;
  std::uint64_t check;

  /// The key and the place take nine bytes, which is room for 8 trillion bases.
  static constexpr std::size_t packed_bytes(std::size_t check_bytes) { return 9 + check_bytes; }
  /// There must be room for kMostCheckBytes.
  void write(char* out) const {
    const std::uint64_t head = place.code() << kKeyBits | key;
    std::memcpy(out, &head, sizeof head);
    out[sizeof head] = static_cast<char>(place.code() >> (64 - kKeyBits));
    std::memcpy(out + packed_bytes(0), &check, sizeof check);
  }
  /// It reads kMostCheckBytes, of which the check has as many.
  static Seed read(const char* in) {
    std::uint64_t head = 0;
    std::uint64_t check = 0;
    std::memcpy(&head, in, sizeof head);
    std::memcpy(&check, in + packed_bytes(0), sizeof check);
    return {static_cast<std::uint32_t>(head & ((1U << kKeyBits) - 1)),
            Place(head >> kKeyBits | std::uint64_t{static_cast<std::uint8_t>(in[sizeof head])} << (64 - kKeyBits)),
            check};
  }
};

struct TableShape {
  std::uint32_t bucket_bits = 0;  ///< With the section's.
  std::uint32_t section_bits = 0;
  std::uint32_t check_bytes = 0;
  std::uint32_t place_bits = 0;
  std::uint32_t first_part = 0;
  std::uint32_t sections = 0;  ///< 0 if the table is empty.

  [[nodiscard]] std::uint32_t section_of(std::uint32_t key) const { return key >> (kKeyBits - section_bits); }
  [[nodiscard]] std::uint32_t buckets_in_section() const { return 1U << (bucket_bits - section_bits); }
  [[nodiscard]] std::uint32_t bucket_of(std::uint32_t key) const {
    return key >> (kKeyBits - bucket_bits) & (buckets_in_section() - 1);
  }
  [[nodiscard]] double entry_bytes() const { return check_bytes + place_bits / 8.0; }
  /// Of a section, without its entries.
  [[nodiscard]] std::uint64_t fixed_bytes() const;
};

/// One section, in place.
class SeedSection {
 public:
  SeedSection(const TableShape& shape, std::string_view bytes);

  [[nodiscard]] const TableShape& shape() const { return shape_; }
  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  void prefetch_bucket(std::uint32_t key) const { prefetch(&starts_[shape_.bucket_of(key)]); }
  [[nodiscard]] Range entries_of(std::uint32_t key) const {
    const std::uint32_t* const start = &starts_[shape_.bucket_of(key)];
    return {start[0], start[1]};
  }
  /// The first check byte of each of a bucket's entries, then the second of each, and so on.
  [[nodiscard]] const std::uint8_t* checks_of(Range bucket) const {
    return checks_ + bucket.begin * shape_.check_bytes;
  }
  void prefetch_place(std::uint64_t entry) const { prefetch(places_ + entry * shape_.place_bits / 8); }
  [[nodiscard]] Place place_of(std::uint64_t entry) const {
    const std::uint64_t bit = entry * shape_.place_bits;
    std::uint64_t word = 0;
    std::memcpy(&word, places_ + bit / 8, sizeof word);
    return Place(word >> bit % 8 & ((std::uint64_t{1} << shape_.place_bits) - 1));
  }

 private:
  TableShape shape_;
  std::string_view bytes_;
  const std::uint32_t* starts_;
  const std::uint8_t* checks_;
  const std::uint8_t* places_;
};

/// Of a section's packed seeds, at most `kept_share`, evenly. The `files` share its keys equally, and each is
/// in runs. A bucket keeps their order.
Bytes pack_section(const TableShape& shape, std::span<const std::vector<std::string_view>> files, double kept_share);

}  // namespace ncdseq::engines::dna
