#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ncdseq {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
std::string_view without_byte_order_mark(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& words, std::string_view separator);

/// With spaces for its tabs and line breaks.
std::string on_one_line(std::string_view text);
/// A cell as the table reader gives it: on one line, trimmed, and without the no-break spaces of pasted text.
void tidy(std::string& cell);
std::string tidied(std::string_view text);
/// Whether a cell would pass for a formula or a comment, or for such a cell behind the apostrophe that prevents it.
bool needs_apostrophe(std::string_view cell);

/// The number that is all of `text`.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// " (did you mean 'x'?)" when a choice is close to the word, and otherwise nothing.
std::string suggestion(std::string_view word, const std::vector<std::string>& choices);

/// The place of `word` among `choices`; otherwise an InputError about `what`.
std::size_t choose(std::string_view what, std::string_view word, std::span<const std::string_view> choices);

/// Figures as people read them: 1,234,567; 1.2 M; 3.4 GiB; 2 h 05 min.
std::string with_commas(std::uint64_t count);
std::string with_prefix(double count);
std::string as_bytes(double bytes);
std::string as_duration(double seconds);

}  // namespace ncdseq
