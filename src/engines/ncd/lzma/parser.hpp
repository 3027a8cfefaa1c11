#pragma once

// liblzma's choice of symbols. It looks for the cheapest route through a stretch of the text at fixed prices, codes
// that route, and starts the next stretch. A stretch ends where no match crosses, at a long match, or after 4,095
// bytes. The parser can stop at any position and be copied, so that many references can follow one query.

#include <vector>

#include "engines/ncd/lzma/coder.hpp"
#include "engines/ncd/lzma/match_finder.hpp"

namespace ncdseq::engines::lzma {

class Parser {
 public:
  /// Looks at every position before `stop`. The text is coded in full once `stop` is its end.
  void advance(Text text, unsigned stop, MatchFinder& finder) {
    routes_.resize(std::max(routes_.size(), std::min<std::size_t>(text.size(), kLongestStretch) + 1), kNoRoute);
    histories_.resize(routes_.size());
    if (start_ == 0 && stop > 0) code({kLiteral}, text);
    while (start_ + here_ < stop) {
      const auto matches = finder.matches_at(text, start_ + here_);
      const bool is_nice = !matches.empty() && matches.back().length == kNiceMatch;
      if (here_ == 0) {
        coder_.renew_prices();
      } else if (is_nice) {
        code_stretch(text);
      }
      if (here_ == 0 && code_nice_match(text, is_nice ? &matches.back() : nullptr)) continue;
      offer_steps(text, matches);
      if (++here_ == reach_) code_stretch(text);
    }
  }

  [[nodiscard]] std::uint32_t bytes() const { return coder_.bytes(); }

 private:
  static constexpr unsigned kLongestStretch = 4095;

  // The cheapest known way to a place in the stretch, by its last step. A step is one symbol, or up to three: perhaps
  // a copy, then a literal, then more of the latest gap. The fields are in the order in which liblzma tries the steps,
  // so one minimum also breaks ties as it does.
  using Route = std::uint64_t;
  static constexpr Route kNoRoute = ~Route{0};
  static constexpr int kPriceShift = 40;
  static constexpr int kFromShift = 28;
  static constexpr int kKindShift = 24;
  static constexpr int kGapShift = 8;

  static Route priced(unsigned price) { return Route{price} << kPriceShift; }
  static unsigned price_of(Route route) { return route >> kPriceShift; }
  static unsigned from_of(Route route) { return route >> kFromShift & 0xFFF; }
  static unsigned kind_of(Route route) { return route >> kKindShift & 0xF; }
  static unsigned gap_of(Route route) { return route >> kGapShift & 0xFFFF; }
  /// In a step of several symbols, the bytes up to and with its literal; else zero.
  static unsigned head_of(Route route) { return route & 0xFF; }

  void code(Symbol symbol, Text text) {
    coder_.code(symbol, text.data(), start_);
    start_ += symbol.length;
  }

  bool code_nice_match(Text text, const Match* match) {
    const auto length_at = [&](unsigned gap) {
      return common_bytes(&text[start_], &text[start_ - gap - 1], std::min<unsigned>(kMaxMatch, text.size() - start_));
    };
    Symbol best{kLiteral};
    for (unsigned place = 0; place < kRecentGaps; ++place) {
      const unsigned length = length_at(coder_.history().gap(place));
      if (length > best.length) best = {kRecent + place, length};
    }
    if (best.length < kNiceMatch) {
      if (match == nullptr) return false;
      best = {kMatch, length_at(match->gap), match->gap};
    }
    code(best, text);
    return true;
  }

  void code_stretch(Text text) {
    symbols_.clear();
    for (unsigned end = here_; end > 0; end = from_of(routes_[end])) {
      const Route route = routes_[end];
      const unsigned head = head_of(route);
      const unsigned length = end - from_of(route);
      if (head > 0) symbols_.insert(symbols_.end(), {{kRecent, length - head}, {kLiteral}});
      if (head != 1) symbols_.push_back({kind_of(route), head > 0 ? head - 1 : length, gap_of(route)});
    }
    for (auto symbol = symbols_.rbegin(); symbol != symbols_.rend(); ++symbol) code(*symbol, text);
    std::fill_n(routes_.begin(), reach_ + 1, kNoRoute);
    here_ = 0;
    reach_ = 1;
  }

  /// Where the steps start.
  struct Place {
    const std::uint8_t* bytes;
    unsigned position;
    unsigned room;  // To the end of the text or of the longest stretch.
    History history;
    Route route;  // Its price, as the start of a step.
    Route* ahead;
  };

  Place arrive(Text text) {
    History history = coder_.history();
    unsigned price = 0;
    if (here_ > 0) {
      const Route route = routes_[here_];
      history = histories_[from_of(route)].after(kind_of(route), gap_of(route));
      if (head_of(route) > 0) history = history.after(kLiteral).after(kRecent);
      price = price_of(route);
    }
    histories_[here_] = history;
    const unsigned position = start_ + here_;
    const unsigned room = std::min<unsigned>(text.size() - position, kLongestStretch - here_);
    return {&text[position], position, room, history, priced(price) | Route{here_} << kFromShift, &routes_[here_]};
  }

  void offer_steps(Text text, std::span<const Match> matches) {
    const Place place = arrive(text);
    const auto& kind_prices = coder_.kind_prices(place.history.state(), place.position);
    const auto begun = [&](unsigned kind) { return place.route + priced(kind_prices[kind]) + (kind << kKindShift); };
    offer_one_byte(place, begun(kLiteral), begun(kOneByte));

    const unsigned limit = std::min(place.room, kNiceMatch);
    unsigned shortest = kMinMatch;
    const auto& recent_prices = coder_.length_prices(true, place.position);
    for (unsigned recent = 0; recent < kRecentGaps; ++recent) {
      const unsigned gap = place.history.gap(recent);
      const unsigned longest = common_bytes(place.bytes, place.bytes - gap - 1, limit);
      if (longest < kMinMatch) continue;
      const Route route = begun(kRecent + recent);
      for (unsigned length = kMinMatch; length <= longest; ++length) {
        offer(place, length, route + priced(recent_prices[length]));
      }
      offer_resumed(place, route + priced(recent_prices[longest]), longest, gap);
      if (recent == 0) shortest = longest + 1;
    }

    const auto& length_prices = coder_.length_prices(false, place.position);
    for (const auto [found_length, gap] : matches) {
      const unsigned longest = std::min(found_length, limit);
      if (longest < shortest) continue;
      Route route = 0;
      for (; shortest <= longest; ++shortest) {
        route = begun(kMatch) + (gap << kGapShift) + priced(length_prices[shortest] + coder_.gap_price(gap, shortest));
        offer(place, shortest, route);
      }
      offer_resumed(place, route, longest, gap);
    }
  }

  void offer_one_byte(const Place& place, Route literal, Route copy) {
    const unsigned gap = place.history.gap(0);
    const std::uint8_t expected = *(place.bytes - gap - 1);
    literal += priced(coder_.literal_price(place.bytes, !place.history.ends_in_literal(), expected));
    const Route best = std::min(place.ahead[1], literal);
    const bool continues_copy = head_of(best) > 0 || kind_of(best) == kRecent;
    // At the start of a stretch the copy loses a tie, and is not tried on the text's last byte.
    const bool wins = here_ > 0 ? price_of(copy) <= price_of(best) : price_of(copy) < price_of(best) && place.room > 1;
    const bool takes_copy = expected == *place.bytes && !continues_copy && wins;
    place.ahead[1] = takes_copy ? copy : best;
    if (resumes(place, 1, gap) && best != literal && expected != *place.bytes) {
      offer_more_of_gap(place, literal, 1, place.history.after(kLiteral));
    }
  }

  void offer(const Place& place, unsigned length, Route route) {
    place.ahead[length] = std::min(place.ahead[length], route);
    reach_ = std::max(reach_, here_ + length);
  }

  /// Whether a step may go on with a match at this gap after `head` bytes.
  [[nodiscard]] bool resumes(const Place& place, unsigned head, unsigned gap) const {
    const std::uint8_t* rest = place.bytes + head;
    return std::memcmp(rest, rest - gap - 1, kMinMatch) == 0 && head + kMinMatch <= place.room && here_ > 0;
  }

  /// Follows the copy that `route` ends in with a literal and more of the same gap.
  void offer_resumed(const Place& place, Route route, unsigned length, unsigned gap) {
    if (!resumes(place, length + 1, gap)) return;
    const History history = place.history.after(kind_of(route), gap);
    const std::uint8_t* byte = place.bytes + length;
    route += priced(coder_.kind_prices(history.state(), place.position + length)[kLiteral] +
                    coder_.literal_price(byte, true, *(byte - gap - 1)));
    offer_more_of_gap(place, route, length + 1, history.after(kLiteral));
  }

  void offer_more_of_gap(const Place& place, Route route, unsigned head, History history) {
    const std::uint8_t* rest = place.bytes + head;
    const unsigned length = common_bytes(rest, rest - history.gap(0) - 1, std::min(place.room - head, kNiceMatch));
    const unsigned position = place.position + head;
    const unsigned price =
        coder_.kind_prices(history.state(), position)[kRecent] + coder_.length_prices(true, position)[length];
    offer(place, head + length, route + priced(price) + head);
  }

  Coder coder_;
  unsigned start_ = 0;  // Of the stretch. All before it is coded.
  unsigned here_ = 0;   // The next place in the stretch to offer steps from.
  unsigned reach_ = 1;  // The farthest place with a route.
  std::vector<Route> routes_;
  std::vector<History> histories_;
  std::vector<Symbol> symbols_;
};

}  // namespace ncdseq::engines::lzma
