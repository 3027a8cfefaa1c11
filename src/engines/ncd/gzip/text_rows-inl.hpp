// Texts turned on their side: a row for each position, and a lane for each text.

#if defined(NCDSEQ_GZIP_TEXT_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_TEXT_ROWS_INL
#undef NCDSEQ_GZIP_TEXT_ROWS_INL
#else
#define NCDSEQ_GZIP_TEXT_ROWS_INL
#endif

#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "engines/ncd/gzip/diagonal_search-inl.hpp"
#include "engines/ncd/gzip/own_matches.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

class TextRows {
 public:
  /// A letter's symbol is in its low bits. Before a text and past its end is `kNoLetter`.
  HWY_NOINLINE void transpose(std::span<const std::string_view> texts, std::size_t rows, Place place) {
    const std::size_t quads = (rows + 3) / 4;
    rows_.resize(std::max(rows_.size(), kRowsBefore + 4 * quads));
    for (std::size_t row = 0; row < kRowsBefore; ++row) rows_[row].fill(kNoLetter);
    ByteRow* text_rows = &rows_[kRowsBefore];
    // Scalar stores are the cost, so each moves four letters, which vector shifts then deal out to their rows.
    quads_.resize(std::max(quads_.size(), quads));
    for (std::size_t quad = 0; quad < quads; ++quad) quads_[quad].fill(kNoLetter * 0x01010101);
    for (std::size_t lane = 0; lane < texts.size(); ++lane) {
      const char* letters = texts[lane].data();
      std::size_t left = texts[lane].size();
      Row<std::int32_t>* quad = quads_.data();
      for (; left >= 4; left -= 4, letters += 4) std::memcpy(&(*quad++)[lane], letters, 4);
      for (std::size_t i = 0; i < left; ++i) reinterpret_cast<char*>(&(*quad)[lane])[i] = letters[i];
    }
    for (std::size_t pair = 0; pair < 2 * quads; ++pair) {
      const auto& quad = quads_[pair / 2];
      const Shorts first = pair % 2 == 0 ? quad.low_shorts(0) : quad.high_shorts(0);
      const Shorts second = pair % 2 == 0 ? quad.low_shorts(1) : quad.high_shorts(1);
      text_rows[2 * pair].store(to_bytes(first, second));
      text_rows[2 * pair + 1].store(to_bytes(shift_down<8>(first), shift_down<8>(second)));
    }
    // The first byte of zlib's input is no source, so it must equal no other.
    if (place == Place::kStartOfInput) text_rows->store(text_rows->load() | bytes(0x80));
  }

  /// The first position's row.
  [[nodiscard]] const ByteRow* letters() const { return &rows_[kRowsBefore]; }

 private:
  static constexpr std::size_t kRowsBefore = DiagonalSearch::kBand;

  std::vector<Row<std::int32_t>> quads_;
  std::vector<ByteRow> rows_;
};

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
