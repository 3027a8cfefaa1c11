// Counts the symbols of texts, one to a lane: alone, or all behind the same query.

#if defined(NCDSEQ_GZIP_TEXT_SCAN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_TEXT_SCAN_INL
#undef NCDSEQ_GZIP_TEXT_SCAN_INL
#else
#define NCDSEQ_GZIP_TEXT_SCAN_INL
#endif

#include <algorithm>
#include <span>
#include <vector>

#include "engines/ncd/gzip/distance_codes-inl.hpp"
#include "engines/ncd/gzip/lazy_parser-inl.hpp"
#include "engines/ncd/gzip/own_matches.hpp"
#include "engines/ncd/gzip/query_automaton.hpp"
#include "engines/ncd/gzip/reference_set.hpp"
#include "engines/ncd/gzip/text_rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

class TextScan {
 public:
  /// Roughly the cycles that `take` needs for a vector of texts.
  static constexpr std::size_t search_cycles(std::size_t text_bytes) {
    return std::min(diagonal_cycles(text_bytes), index_cycles(kLanes * text_bytes));
  }

  /// Takes modelled texts, and finds the matches within each.
  HWY_NOINLINE void take(std::span<const std::string_view> texts, Place place) {
    longest_ = longest_of(texts);
    const std::size_t rows = rows_to_parse(longest_) + 1;
    rows_.transpose(texts, rows, place);
    own_.resize(std::max(own_.size(), rows));
    LaneSet indexed = ~LaneSet{0};
    if (prefers_diagonals(texts)) {
      indexed = diagonals_.search(rows_.letters(), rows, own_.data());
    } else {
      for (std::size_t row = 0; row < rows; ++row) own_[row].length.fill(0);
    }
    for (; indexed != 0 && std::cmp_less(std::countr_zero(indexed), texts.size()); indexed &= indexed - 1) {
      const std::size_t lane = std::countr_zero(indexed);
      seeds_.resize(std::max(seeds_.size(), texts[lane].size() + 1));
      indexed_.resize(seeds_.size());
      find_seeds(texts[lane], word_bases_for(texts[lane].size()), seeds_.data());
      finder_.find(texts[lane], place, seeds_.data(), indexed_.data());
      for (std::size_t row = 0; row < texts[lane].size(); ++row) {
        own_[row].length[lane] = indexed_[row].length;
        own_[row].nearness[lane] = indexed_[row].nearness;
      }
    }
  }

  /// Adds the symbols of the texts, which hold only the given letters.
  void count_alone(std::uint32_t letters, SymbolCounts& counts) {
    best_.resize(std::max(best_.size(), own_.size()));
    for (std::size_t row = 0; row <= rows_to_parse(longest_); ++row) best_[row].own = own_[row];
    count(longest_, letters, counts);
  }

  /// The same behind a query, and with the join. Returns the lanes with a match in the query that is too long to tell
  /// its source.
  LaneSet count_behind(const QueryAutomaton& query, std::uint32_t letters, SymbolCounts& counts) {
    best_.resize(std::max(best_.size(), own_.size()));
    walk(query, rows_to_parse(longest_) + 1);
    const LaneSet unsure = choose_best(query.bytes(), rows_to_parse(longest_) + 1);
    counts.add(kJoinSymbol, bytes(1));
    count(query.bytes() + 1 + longest_, letters, counts);
    return unsure;
  }

  /// Fills in the own matches of up to one prepared reference for each lane.
  void find_own_matches(std::span<Reference> references) {
    std::array<std::string_view, kLanes> texts;
    for (std::size_t lane = 0; lane < references.size(); ++lane) {
      if (references[lane].profile.is_modelled()) texts[lane] = references[lane].text;
    }
    const bool by_diagonals = prefers_diagonals(texts);
    if (by_diagonals) take(texts, Place::kAfterJoin);
    for (std::size_t lane = 0; lane < references.size(); ++lane) {
      const std::span matches(references[lane].own_matches, texts[lane].size());
      if (!by_diagonals) finder_.find(texts[lane], Place::kAfterJoin, references[lane].seeds, matches.data());
      for (std::size_t row = 0; by_diagonals && row < matches.size(); ++row) {
        matches[row] = {own_[row].length[lane], own_[row].nearness[lane]};
      }
      std::uint16_t longest = 0;
      for (const OwnMatch match : matches) longest = std::max(longest, match.length);
      references[lane].longest_own_match = longest;
    }
  }

  [[nodiscard]] LaneSet relied_on_short_search() const { return parser_.relied_on_short_search(); }

 private:
  using Lengths = Numbers<std::uint16_t>;

  // A source is a nearness, or else the bytes from there to the query's end, whose high byte takes that place.
  struct BestRow {
    OwnMatchRow own;
    ByteRow low;
  };

  struct Finder {
    [[nodiscard]] HWY_INLINE Lengths lengths(std::size_t row) const { return Lengths::of(best[row].own.length); }
    [[nodiscard]] HWY_INLINE Sources sources(std::size_t row, Lengths /*best*/) const {
      return {best[row].own.nearness.load(), best[row].low.load()};
    }
    HWY_INLINE void add_literals(std::size_t row, Flags is_literal) const {
      literals[row].store(hn::IfThenElse(is_literal, letters[row].load() & bytes(kNoLetter), bytes(kNoLetter)));
    }
    [[nodiscard]] HWY_INLINE Bytes distance_codes(Sources sources, std::size_t first_row, Bytes steps) const {
      return nearness_or(sources.high, distance_codes_in_query(sources.high, sources.low, start + first_row, steps));
    }

    std::size_t start;
    const BestRow* best;
    const ByteRow* letters;
    ByteRow* literals;
  };

  // Measured on Zen 3.
  static constexpr std::size_t index_cycles(std::size_t all_bytes) { return 30 * all_bytes; }
  static constexpr std::size_t diagonal_cycles(std::size_t longest) {
    return rows_to_parse(longest) < DiagonalSearch::kMaxRows ? longest * longest * 7 / 8 : SIZE_MAX;
  }
  static std::size_t longest_of(std::span<const std::string_view> texts) {
    return std::ranges::max(texts, {}, &std::string_view::size).size();
  }
  static bool prefers_diagonals(std::span<const std::string_view> texts) {
    std::size_t all_bytes = 0;
    for (const auto text : texts) all_bytes += text.size();
    return diagonal_cycles(longest_of(texts)) < index_cycles(all_bytes);
  }

  // Eight lanes at a time keep their states in registers. Gather instructions are no faster, and on some CPUs far
  // slower.
  HWY_NOINLINE void walk(const QueryAutomaton& query, std::size_t rows) {
    constexpr std::size_t kTogether = 8;
    in_query_.resize(std::max(in_query_.size(), rows));
    for (std::size_t first = 0; first < kLanes; first += kTogether) {
      std::uint32_t states[kTogether]{};
      const std::uint8_t* letters = rows_.letters()[rows].values + first;
      std::uint32_t* found = in_query_.data()[rows].values + first;
      for (const std::uint32_t* const last = in_query_[0].values + first; found != last;) {
        letters -= kLanes;
        found -= kLanes;
#pragma GCC unroll 8
        for (std::size_t i = 0; i < kTogether; ++i) {
          const QueryAutomaton::Step step = query.steps_by(letters[i])[states[i]];
          states[i] = step.next;
          found[i] = step.match;
        }
      }
    }
  }

  HWY_NOINLINE LaneSet choose_best(std::size_t query_bytes, std::size_t rows) {
    Lengths length = Lengths::each(0);
    Lengths longest = length;
    const Row<std::uint32_t>* in_query = in_query_.data();
    const OwnMatchRow* own = own_.data();
    BestRow* best = best_.data();
    for (std::size_t row = rows; row-- > 0;) {
      // In the order of a vector of bytes: the longest that a match can be, and its source, each from its low byte.
      Bytes planes[4];
      hn::LoadInterleaved4(Tag<std::uint8_t>(), reinterpret_cast<const std::uint8_t*>(in_query[row].values), planes[0],
                           planes[1], planes[2], planes[3]);
      length = (length + Lengths::each(1))
                   .min(Lengths::of(joined_half(planes[1], planes[0], 0), joined_half(planes[1], planes[0], 1)));
      longest = longest.max(length);
      Lengths usable = length.min(Lengths::each(kMaxMatch));
      if (query_bytes + row >= kMaxShortMatchDistance) {
        const Lengths gap = Lengths::of(joined_half(planes[3], planes[2], 0), joined_half(planes[3], planes[2], 1)) +
                            Lengths::each(row);
        const Flags is_near = (gap - Lengths::each(kMaxShortMatchDistance - 1)).is_zero();
        usable = usable.where(hn::Not(hn::AndNot(is_near, length.equals(Lengths::each(kMinMatch)))));
      }
      const Lengths better = usable.max(Lengths::of(own[row].length));
      better.store(best[row].own.length);
      best[row].own.nearness.store(
          hn::IfThenElse(better.equals(Lengths::of(own[row].length)), own[row].nearness.load(), planes[3]));
      best[row].low.store(planes[2]);
    }
    return nonzero_lanes((longest - Lengths::each(kMaxMatch)).in_bytes());
  }

  void count(std::size_t input_bytes, std::uint32_t letters, SymbolCounts& counts) {
    parser_.start(input_bytes);
    const std::size_t all_rows = rows_to_parse(longest_);
    for (std::size_t start = 0; start < all_rows; start += kStretch) {
      const std::size_t rows = std::min(kStretch, all_rows - start);
      parser_.parse<true>(Finder{start, &best_[start], rows_.letters() + start, literals_}, rows, counts);
      for (std::uint32_t rest = letters; rest != 0; rest &= rest - 1) {
        const unsigned symbol = std::countr_zero(rest);
        Bytes count = bytes(0);
#pragma GCC unroll 3
        for (const ByteRow& row : std::span(literals_, rows))
          count = count_where<std::uint8_t>(row.load() == bytes(symbol), count);
        counts.add(symbol, count);
      }
    }
  }

  std::size_t longest_ = 0;
  TextRows rows_;
  std::vector<OwnMatchRow> own_;
  std::vector<Row<std::uint32_t>> in_query_;
  std::vector<BestRow> best_;
  ByteRow literals_[kStretch];
  LazyParser<std::uint16_t> parser_;
  DiagonalSearch diagonals_;
  OwnMatchFinder finder_;
  std::vector<Seed> seeds_;
  std::vector<OwnMatch> indexed_;
};

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
