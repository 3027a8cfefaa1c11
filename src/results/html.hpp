#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "ncdseq/analysis/table.hpp"

namespace ncdseq::results {

/// Markup. Text can enter it only through `html`, which escapes it, so no label or path can become a tag.
class Html {
 public:
  Html& operator+=(const Html& more) {
    markup_ += more.markup_;
    return *this;
  }
  friend Html operator+(Html first, const Html& second) { return first += second; }
  [[nodiscard]] const std::string& markup() const { return markup_; }

 private:
  template <std::size_t Size, class... Values>
  friend Html html(const char (&pattern)[Size], const Values&... values);

  static std::string escape(std::string_view text);

  template <class Value>
  static auto safe(const Value& value) {
    if constexpr (std::is_same_v<Value, Html>) {
      return std::string_view(value.markup_);
    } else if constexpr (std::is_arithmetic_v<Value>) {
      return value;
    } else {
      return escape(value);
    }
  }

  std::string markup_;
};

/// Formats numbers, text and other markup into a literal pattern.
template <std::size_t Size, class... Values>
Html html(const char (&pattern)[Size], const Values&... values) {
  Html result;
  result.markup_ = fmt::format(fmt::runtime(pattern), Html::safe(values)...);
  return result;
}

Html page(std::string_view title, const Html& body);

/// A few headline figures, each under its name.
Html tiles(const std::vector<std::pair<std::string, std::string>>& figures);

/// A picture or table with its title and a line on how to read it. `cards` lays them side by side.
Html card(std::string_view title, std::string_view caption, const Html& content);
Html cards(const Html& content);

/// A part that the reader can open and close.
Html fold(std::string_view title, bool open, const Html& content);

Html table(const analysis::Table& figures);
/// A link that saves them as a table.
Html download(std::string_view name, const analysis::Table& figures);
Html warning(std::string_view text);

/// With two significant digits at least, so that a rare taxon is not 0.0%.
std::string percent(double share);

}  // namespace ncdseq::results
