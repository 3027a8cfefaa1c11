// Counts the symbols of whole texts, one text to a lane.

#if defined(NCDSEQ_GZIP_TEXT_SCAN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_TEXT_SCAN_INL
#undef NCDSEQ_GZIP_TEXT_SCAN_INL
#else
#define NCDSEQ_GZIP_TEXT_SCAN_INL
#endif

#include <algorithm>
#include <bit>
#include <span>
#include <string_view>
#include <vector>

#include "distance/gzip/lazy_parser-inl.hpp"
#include "distance/gzip/own_matches.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::distance::gzip::HWY_NAMESPACE {

class TextScan {
 public:
  /// Adds the symbols of modelled texts that start zlib's input and hold only the given letters.
  void count(std::span<const std::string_view> texts, std::uint32_t letters, OwnMatchFinder& finder,
             SymbolCounts& counts) {
    const std::size_t longest = find_matches(texts, finder);
    parser_.start(longest);
    const std::size_t all_rows = rows_to_parse(longest);
    for (std::size_t start = 0; start < all_rows; start += kStretch) {
      const std::size_t rows = std::min(kStretch, all_rows - start);
      transpose(texts, start, rows);
      parser_.parse(keys_, rows, OwnLetters{letters_}, counts);
      for (auto rest = letters; rest != 0; rest &= rest - 1) count_literals(std::countr_zero(rest), rows, counts);
    }
  }

  [[nodiscard]] LaneSet relied_on_short_search() const { return parser_.relied_on_short_search(); }

 private:
  // Erases the letters that are not literals.
  struct OwnLetters {
    Row<WideKey>* letters;

    HWY_INLINE void add(std::size_t row, std::size_t part, Mask<WideKey> is_literal) const {
      letters[row].store(hn::IfThenElse(is_literal, letters[row].load(part), all<WideKey>(kNoLetter)), part);
    }
  };

  // Returns the size of the longest text.
  std::size_t find_matches(std::span<const std::string_view> texts, OwnMatchFinder& finder) {
    std::size_t longest = 0;
    std::size_t start = 0;
    for (const auto text : texts) {
      longest = std::max(longest, text.size());
      seeds_.resize(std::max(seeds_.size(), text.size() + 1));
      matches_.resize(std::max(matches_.size(), start + text.size()));
      find_seeds(text, word_bases_for(text.size()), seeds_.data());
      finder.find(text, Place::kStartOfInput, seeds_.data(), matches_.data() + start);
      start += text.size();
    }
    return longest;
  }

  void transpose(std::span<const std::string_view> texts, std::size_t start, std::size_t rows) {
    for (std::size_t row = 0; row < rows; ++row) {
      keys_[row].fill(0);
      letters_[row].fill(kNoLetter);
    }
    const WideKey* matches = matches_.data();
    for (std::size_t lane = 0; lane < texts.size(); ++lane) {
      const std::string_view text = texts[lane];
      const std::size_t end = std::min(start + rows, text.size() + 1);
      for (std::size_t position = std::max<std::size_t>(start, 1); position < end; ++position) {
        letters_[position - start][lane] = letter_symbol(text[position - 1]);
        if (position < text.size()) keys_[position - start][lane] = matches[position];
      }
      matches += text.size();
    }
  }

  void count_literals(unsigned symbol, std::size_t rows, SymbolCounts& counts) const {
    for (std::size_t half = 0; half < 2; ++half) {
      Shorts count = shorts(0);
      for (std::size_t row = 0; row < rows; ++row) {
        count -= hn::VecFromMask(Tag<std::int16_t>(), letters_[row].low_shorts(half) == shorts(symbol));
      }
      counts.edit(symbol).add(count, half);
    }
  }

  Row<WideKey> keys_[kStretch];
  Row<WideKey> letters_[kStretch];  // the symbol before each position
  LazyParser<WideKey> parser_;
  std::vector<Seed> seeds_;
  std::vector<WideKey> matches_;
};

}  // namespace ncdseq::distance::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
