// bzip2 sizes at level 9.
//
// On short texts libbz2 spends its time in a sort that is made for the worst case and in tables for 256 letters. So
// the size of a short text is worked out here by bzip2's own stages, without writing a bit: shorten runs, sort the
// rotations, move to front, and share the groups of symbols among Huffman tables. Long texts go to the library.

#include <bzlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <stdexcept>

#include "engines/ncd/bzip2/rotation_sorter.hpp"
#include "engines/ncd/bzip2/table_coder.hpp"
#include "ncdseq/engines/ncd/compressor.hpp"

namespace ncdseq::engines {
namespace bzip2 {
namespace {

// The sort compares repeats in full, so its worst case is quadratic.
constexpr std::size_t kMaxModelledBytes = 25'000;

/// The first stage: a run of 4 to 255 bytes becomes four of them and the number of the others.
void shorten_runs(std::string_view text, Bytes& block) {
  block.resize(text.size() + text.size() / 4);
  std::uint8_t* out = block.data();

  for (std::size_t i = 0; i < text.size();) {
    const char letter = text[i];
    if (i + 4 > text.size() || ((text[i + 1] ^ letter) | (text[i + 2] ^ letter) | (text[i + 3] ^ letter)) != 0) {
      *out++ = text[i++];
      continue;
    }
    std::size_t run = 4;
    while (run < 255 && i + run < text.size() && text[i + run] == letter) ++run;
    out = std::fill_n(out, 4, letter);
    *out++ = run - 4;
    i += run;
  }
  block.resize(out - block.data());
}

/// Each letter becomes one more than the number of other letters since its last use. Runs of repeats are written as
/// binary numbers in the symbols 0 and 1, and a last symbol ends the block.
void move_to_front(const Bytes& letters, std::size_t alphabet, Bytes& symbols) {
  std::array<std::int64_t, kMaxLetters> last_use{};
  for (std::size_t letter = 0; letter < alphabet; ++letter) last_use[letter] = -1 - static_cast<int>(letter);
  symbols.resize(letters.size() + 2);
  std::uint8_t* out = symbols.data();
  // A run of n repeats is n + 1 without its leading bit, lowest bit first. Most runs are short: two digits are written
  // in any case, and kept if needed.
  unsigned run = 1;
  const auto write_run = [&](unsigned digits) {
    for (; digits >= 8; digits /= 2) *out++ = digits % 2;
    out[0] = digits % 2;
    out[1] = digits / 2 % 2;
    out += std::bit_width(digits / 2);
  };
  std::int64_t now = 0;
  for (const std::uint8_t letter : letters) {
    unsigned rank = 0;
    for (std::size_t other = 0; other < alphabet; ++other) rank += last_use[other] > last_use[letter] ? 1 : 0;
    last_use[letter] = now++;
    const unsigned if_repeat = rank == 0 ? ~0U : 0;
    write_run(run & ~if_repeat);
    *out = rank + 1;
    out += 1 + static_cast<int>(if_repeat);
    run = (run & if_repeat) + 1;
  }
  write_run(run);
  *out++ = alphabet + 1;
  symbols.resize(out - symbols.data());
}

class Bzip2 final : public LibraryCompressor {
 public:
  std::uint32_t size(std::string_view text) override {
    if (text.empty() || text.size() > kMaxModelledBytes) return library_size(text);
    shorten_runs(text, block_);

    std::array<unsigned, 256> counts{};
    for (const std::uint8_t byte : block_) ++counts[byte];
    std::array<std::uint8_t, 256> letter_of_byte{};
    std::size_t letters = 0;
    unsigned used_sixteens = 0;
    for (unsigned byte = 0; byte < counts.size(); ++byte) {
      if (counts[byte] == 0) continue;
      used_sixteens |= 1U << byte / 16;
      letter_of_byte[byte] = letters;
      counts[letters++] = counts[byte];
    }
    if (letters > kMaxLetters) return library_size(text);
    for (std::uint8_t& byte : block_) byte = letter_of_byte[byte];

    move_to_front(sorter_.last_letters(block_, {counts.data(), letters}), letters, symbols_);
    // The stream's mark; the block's mark, checksum, flag and start; the end's mark and checksum.
    constexpr std::size_t kFrameBits = 32 + (48 + 32 + 1 + 24) + (48 + 32);
    const std::size_t alphabet_bits = 16 + 16 * std::popcount(used_sixteens);
    return (kFrameBits + alphabet_bits + coder_.bits(symbols_, letters + 2) + 7) / 8;
  }

 private:
  std::uint32_t library_size(std::string_view text) {
    if (text.size() > std::numeric_limits<int>::max()) {
      throw std::length_error("a sequence is too long for bzip2: cut it into fragments");
    }
    output_.resize(text.size() + text.size() / 100 + 600);
    auto bytes = static_cast<unsigned>(output_.size());
    char* input = const_cast<char*>(text.empty() ? "" : text.data());
    const int status = BZ2_bzBuffToBuffCompress(output_.data(), &bytes, input, text.size(), 9, 0, 0);
    if (status != BZ_OK) throw std::runtime_error("bzip2 failed with status " + std::to_string(status));
    return bytes;
  }

  Bytes block_;
  Bytes symbols_;
  RotationSorter sorter_;
  TableCoder coder_;
  std::vector<char> output_;
};

}  // namespace
}  // namespace bzip2

std::unique_ptr<LibraryCompressor> make_bzip2() { return std::make_unique<bzip2::Bzip2>(); }

}  // namespace ncdseq::engines
