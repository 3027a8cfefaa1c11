// Counts the symbols of texts, one to a lane: alone, or all behind the same query.

#if defined(NCDSEQ_GZIP_TEXT_SCAN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_TEXT_SCAN_INL
#undef NCDSEQ_GZIP_TEXT_SCAN_INL
#else
#define NCDSEQ_GZIP_TEXT_SCAN_INL
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engines/ncd/gzip/diagonal_search-inl.hpp"
#include "engines/ncd/gzip/lazy_parser-inl.hpp"
#include "engines/ncd/gzip/own_matches.hpp"
#include "engines/ncd/gzip/reference_set.hpp"
#include "ncdseq/engines/ncd/compressor.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

class TextScan {
 public:
  /// Roughly the cycles that it takes to find the matches of texts by an index, and by trying every distance.
  static constexpr std::size_t index_cycles(std::size_t all_bytes) { return 24 * all_bytes; }
  static constexpr std::size_t diagonal_cycles(std::size_t lead_bytes, std::size_t longest) {
    const bool fits = lead_bytes + rows_to_parse(longest) <= DiagonalSearch::kMaxRows;
    return fits ? longest * (2 * lead_bytes + longest) * 3 / 4 : SIZE_MAX;
  }

  /// Adds the symbols of modelled texts that hold only the given letters. In zlib's input each comes after `lead`,
  /// which is nothing or else a query and the join. Of the lead only the join is counted.
  void count(std::string_view lead, std::span<const std::string_view> texts, std::uint32_t letters,
             OwnMatchFinder& finder, SymbolCounts& counts) {
    const auto [longest, by_diagonals] = choose_search(lead, texts);
    const std::size_t all_rows = lead.size() + rows_to_parse(longest);
    const ByteRow* letter_rows = transpose(lead, texts, rows_to_parse(longest));
    const LaneSet indexed = by_diagonals ? diagonals_.search(letter_rows, lead.size(), all_rows) : ~LaneSet{0};
    find_by_index(lead, texts, indexed, finder);

    parser_.start(lead.size() + longest);
    for (std::size_t start = lead.size(); start < all_rows; start += kStretch) {
      const std::size_t rows = std::min(kStretch, all_rows - start);
      for (std::size_t row = 0; row < rows; ++row) {
        by_diagonals ? diagonals_.write_keys(start + row, keys_[row]) : keys_[row].fill(0);
      }
      write_indexed_keys(start, rows);
      parser_.parse(keys_, rows, LiteralFlags{is_literal_}, counts);
      count_literals(letter_rows + start - 1, rows, letters, counts);
    }
  }

  /// Fills in the own matches of up to one prepared reference for each lane.
  void find_own_matches(std::span<Reference> references, OwnMatchFinder& finder) {
    std::array<std::string_view, kLanes> texts;
    for (std::size_t lane = 0; lane < references.size(); ++lane) {
      if (references[lane].profile.is_modelled()) texts[lane] = references[lane].text;
    }
    const std::string_view join(&kJoin, 1);
    const auto [longest, by_diagonals] = choose_search(join, texts);
    const LaneSet indexed =
        by_diagonals ? diagonals_.search(transpose(join, texts, longest), 1, 1 + longest) : ~LaneSet{0};
    for (std::size_t start = 0; by_diagonals && start < longest; start += kStretch) {
      const std::size_t rows = std::min(kStretch, longest - start);
      for (std::size_t row = 0; row < rows; ++row) diagonals_.write_keys(1 + start + row, keys_[row]);
      for (std::size_t lane = 0; lane < references.size(); ++lane) {
        WideKey* keys = references[lane].own_matches;
        const std::size_t end = std::min(start + rows, texts[lane].size());
        for (std::size_t position = start; position < end; ++position) keys[position] = keys_[position - start][lane];
      }
    }
    for (std::size_t lane = 0; lane < references.size(); ++lane) {
      Reference& reference = references[lane];
      reference.longest_own_match =
          contains(indexed, lane) ? finder.find(texts[lane], Place::kAfterJoin, reference.seeds, reference.own_matches)
                                  : DiagonalSearch::kLongestMeasured;
    }
  }

  [[nodiscard]] LaneSet relied_on_short_search() const { return parser_.relied_on_short_search(); }

 private:
  struct LiteralFlags {
    Row<WideKey>* flags;

    HWY_INLINE void add(std::size_t row, std::size_t part, Mask<WideKey> is_literal) const {
      flags[row].store(hn::VecFromMask(Tag<WideKey>(), is_literal), part);
    }
  };

  struct IndexedText {
    std::size_t lane;
    std::size_t first_match;
    std::size_t bytes;
  };

  // The longest text's bytes, and whether diagonals are quicker than an index.
  static std::pair<std::size_t, bool> choose_search(std::string_view lead, std::span<const std::string_view> texts) {
    std::size_t longest = 0;
    std::size_t all_bytes = 0;
    for (const auto text : texts) {
      longest = std::max(longest, text.size());
      all_bytes += lead.size() + text.size();
    }
    return {longest, diagonal_cycles(lead.size(), longest) < index_cycles(all_bytes)};
  }

  // Returns the first position's row. A letter's symbol is in its low bits; the first is marked, as it is no source.
  const ByteRow* transpose(std::string_view lead, std::span<const std::string_view> texts, std::size_t rows) {
    const std::size_t quads = (rows + 3) / 4;
    letter_rows_.resize(std::max(letter_rows_.size(), DiagonalSearch::kBand + lead.size() + 4 * quads));
    for (std::size_t row = 0; row < DiagonalSearch::kBand; ++row) letter_rows_[row].fill(kNoLetter);
    ByteRow* first_row = &letter_rows_[DiagonalSearch::kBand];
    ByteRow* text_rows = first_row;
    for (const char letter : lead) text_rows++->fill(letter);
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
    first_row->store(first_row->load() | bytes(0x80));
    return first_row;
  }

  void find_by_index(std::string_view lead, std::span<const std::string_view> texts, LaneSet lanes,
                     OwnMatchFinder& finder) {
    indexed_.clear();
    std::size_t first_match = 0;
    for (std::size_t lane = 0; lane < texts.size(); ++lane) {
      if (!contains(lanes, lane)) continue;
      const std::string_view text = input_.assign(lead).append(texts[lane]);
      seeds_.resize(std::max(seeds_.size(), text.size() + 1));
      matches_.resize(std::max(matches_.size(), first_match + text.size()));
      find_seeds(text, word_bases_for(text.size()), seeds_.data());
      finder.find(text, Place::kStartOfInput, seeds_.data(), matches_.data() + first_match);
      indexed_.push_back({lane, first_match, text.size()});
      first_match += text.size();
    }
  }

  void write_indexed_keys(std::size_t start, std::size_t rows) {
    for (const IndexedText text : indexed_) {
      for (std::size_t position = start; position < std::min(start + rows, text.bytes); ++position) {
        keys_[position - start][text.lane] = matches_[text.first_match + position];
      }
    }
  }

  void count_literals(const ByteRow* letter_rows, std::size_t rows, std::uint32_t letters, SymbolCounts& counts) {
    for (std::size_t row = 0; row < rows; ++row) {
      const Bytes is_literal = to_bytes(is_literal_[row].low_shorts(0), is_literal_[row].low_shorts(1));
      literals_[row].store((letter_rows[row].load() | hn::Not(is_literal)) & bytes(kNoLetter));
    }
    for (; letters != 0; letters &= letters - 1) {
      const unsigned symbol = std::countr_zero(letters);
      Bytes count = bytes(0);
      for (std::size_t row = 0; row < rows; ++row) {
        count = count_where<std::uint8_t>(literals_[row].load() == bytes(symbol), count);
      }
      counts.add(symbol, count);
    }
  }

  Row<WideKey> keys_[kStretch];
  Row<WideKey> is_literal_[kStretch];
  ByteRow literals_[kStretch];
  LazyParser<WideKey> parser_;
  DiagonalSearch diagonals_;
  std::vector<Row<std::int32_t>> quads_;
  std::vector<ByteRow> letter_rows_;
  std::vector<IndexedText> indexed_;
  std::string input_;
  std::vector<Seed> seeds_;
  std::vector<WideKey> matches_;
};

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
