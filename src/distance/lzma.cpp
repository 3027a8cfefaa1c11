// xz sizes at preset 6.
//
// On a short text the preset spends its time clearing the 16 MB hash table of an 8 MB dictionary. A dictionary that
// still holds the whole text gives a smaller table and the same matches, provided that the smaller table puts no two
// different words of the text into one search tree. That is checked for each text.

#include <lzma.h>

#include <array>
#include <cstring>
#include <stdexcept>

#include "ncdseq/distance/compressor.hpp"

namespace ncdseq::distance {
namespace {

constexpr std::uint32_t kPreset = 6;
// The largest dictionary that gets liblzma's smallest hash table.
constexpr std::uint32_t kSmallDictionaryBytes = 1U << 17;
constexpr std::uint32_t kSmallTableSlots = 1U << 16;

/// Tells whether two different four-byte words of a text share a slot of the small table.
class CollisionCheck {
 public:
  CollisionCheck() {
    // liblzma hashes with the table of CRC-32, which is the checksum of each byte without the two inversions.
    for (unsigned value = 0; value < crc_table_.size(); ++value) {
      const auto byte = static_cast<std::uint8_t>(value);
      crc_table_[value] = ~lzma_crc32(&byte, 1, ~0U);
    }
  }

  bool collides(std::string_view text) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
    // Each word is written to its slot. If all are still there afterwards, none has met another.
    for (std::size_t i = 0; i + 4 <= text.size(); ++i) slot(bytes + i) = word(bytes + i);
    for (std::size_t i = 0; i + 4 <= text.size(); ++i) {
      if (slot(bytes + i) != word(bytes + i)) return true;
    }
    return false;
  }

 private:
  static std::uint32_t word(const std::uint8_t* bytes) {
    std::uint32_t value = 0;
    std::memcpy(&value, bytes, sizeof value);
    return value;
  }

  std::uint32_t& slot(const std::uint8_t* bytes) {
    return slots_[(crc_table_[bytes[0]] ^ bytes[1] ^ bytes[2] << 8 ^ crc_table_[bytes[3]] << 5) % kSmallTableSlots];
  }

  std::array<std::uint32_t, 256> crc_table_{};
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(kSmallTableSlots);
};

/// An encoder that keeps its memory from text to text. It has none until its first.
class Encoder {
 public:
  /// Zero stands for the preset's dictionary.
  explicit Encoder(std::uint32_t dictionary_bytes) {
    if (lzma_lzma_preset(&options_, kPreset) != 0) throw std::runtime_error("liblzma lacks preset 6");
    if (dictionary_bytes != 0) options_.dict_size = dictionary_bytes;
  }
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  ~Encoder() { lzma_end(&stream_); }

  std::uint32_t size(std::string_view text) {
    const std::array<lzma_filter, 2> filters{{{LZMA_FILTER_LZMA2, &options_}, {LZMA_VLI_UNKNOWN, nullptr}}};
    lzma_ret status = lzma_stream_encoder(&stream_, filters.data(), LZMA_CHECK_CRC64);
    stream_.next_in = reinterpret_cast<const std::uint8_t*>(text.data());
    stream_.avail_in = text.size();
    while (status == LZMA_OK) {
      stream_.next_out = discarded_.data();
      stream_.avail_out = discarded_.size();
      status = lzma_code(&stream_, LZMA_FINISH);
    }
    if (status != LZMA_STREAM_END) throw std::runtime_error("liblzma failed with status " + std::to_string(status));
    return static_cast<std::uint32_t>(stream_.total_out);
  }

 private:
  lzma_options_lzma options_{};
  lzma_stream stream_ = LZMA_STREAM_INIT;
  std::array<std::uint8_t, std::size_t{1} << 14> discarded_{};
};

class Lzma final : public LibraryCompressor {
 public:
  std::uint32_t size(std::string_view text) override {
    const bool fits_small = text.size() <= kSmallDictionaryBytes && !check_.collides(text);
    return (fits_small ? small_ : preset_).size(text);
  }

 private:
  CollisionCheck check_;
  Encoder small_{kSmallDictionaryBytes};
  Encoder preset_{0};
};

}  // namespace

std::unique_ptr<LibraryCompressor> make_lzma() { return std::make_unique<Lzma>(); }

}  // namespace ncdseq::distance
