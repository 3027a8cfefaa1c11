// zlib itself: the definition of the gzip sizes.

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <new>
#include <stdexcept>
#include <string>

#include "engines/ncd/gzip/deflate_format.hpp"
#include "ncdseq/engines/ncd/compressor.hpp"
#include "ncdseq/support/error.hpp"

namespace ncdseq::engines {
namespace {

class Zlib final : public LibraryCompressor {
 public:
  Zlib() {
    constexpr int kRawWindowBits = -15;
    constexpr int kMemoryLevel = 8;
    if (deflateInit2(&stream_, Z_BEST_COMPRESSION, Z_DEFLATED, kRawWindowBits, kMemoryLevel, Z_DEFAULT_STRATEGY) !=
        Z_OK) {
      throw std::bad_alloc();
    }
  }
  Zlib(const Zlib&) = delete;
  Zlib& operator=(const Zlib&) = delete;
  ~Zlib() override { deflateEnd(&stream_); }

  std::uint32_t size(std::string_view text) override {
    if (text.size() > kMaxTextBytes) throw std::length_error("a sequence is too long for gzip: cut it into fragments");
    deflateReset(&stream_);
    stream_.next_in = reinterpret_cast<const Bytef*>(text.data());
    stream_.avail_in = static_cast<uInt>(text.size());
    int status = Z_OK;
    while (status == Z_OK) {
      stream_.next_out = discarded_.data();
      stream_.avail_out = static_cast<uInt>(discarded_.size());
      status = deflate(&stream_, Z_FINISH);
    }
    if (status != Z_STREAM_END) throw std::runtime_error("zlib failed with status " + std::to_string(status));
    return static_cast<std::uint32_t>(stream_.total_out) + gzip::kGzipFrameBytes;
  }

 private:
  static constexpr std::size_t kMaxTextBytes = 4'000'000'000;

  z_stream stream_{};
  std::array<Bytef, std::size_t{1} << 16> discarded_{};
};

// Forks of zlib hash four bytes or search differently, which shows on random bases, though only at some lengths.
bool has_known_sizes(LibraryCompressor& zlib) {
  struct Known {
    std::size_t bases;
    std::uint32_t size;
  };
  constexpr std::array<Known, 10> kKnown{
      {{20, 38}, {34, 48}, {40, 49}, {47, 52}, {74, 61}, {88, 67}, {126, 80}, {253, 124}, {1000, 372}, {3000, 1019}}};
  std::string bases(kKnown.back().bases, ' ');
  std::uint32_t state = 1;
  for (char& base : bases) {
    state = state * 1664525U + 1013904223U;
    base = "ACGT"[state >> 30];
  }
  return std::all_of(kKnown.begin(), kKnown.end(), [&](const Known& known) {
    return zlib.size(std::string_view(bases).substr(0, known.bases)) == known.size;
  });
}

}  // namespace

std::unique_ptr<LibraryCompressor> make_zlib() {
  auto zlib = std::make_unique<Zlib>();
  static const bool is_original = has_known_sizes(*zlib);
  if (!is_original) {
    refuse(
        "the linked zlib ({}) compresses differently from the original, as zlib-ng does, and would change the "
        "distances. Install the original (conda install -c conda-forge zlib) and rebuild with "
        "-DZLIB_ROOT set to its prefix, or use --compressor dna",
        zlibVersion());
  }
  return zlib;
}

}  // namespace ncdseq::engines
