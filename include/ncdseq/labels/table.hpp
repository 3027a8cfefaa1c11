#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ncdseq/sequence/input.hpp"

namespace ncdseq::labels {

inline constexpr std::size_t kMaxRowBytes = 1 << 20;
inline constexpr std::size_t kMaxColumns = 1000;

/// Streams a tab, comma or semicolon table as Excel and R save it: quotes, a title, comments, empty rows, row names.
class TableReader {
 public:
  explicit TableReader(const sequence::Source& source);
  /// Of text that outlives the reader.
  TableReader(std::string name, std::string_view text);

  /// The column names as typed, two at least. Some tables have data there: see `header_is_data`.
  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
  /// The column with this lower-case name, in any letter case.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
  /// Makes the header the next row.
  void header_is_data() { header_is_next_ = true; }
  [[nodiscard]] bool header_looks_like_data() const { return header_looks_like_data_; }

  /// From now on, passes over all that follows the first `count` cells of a tab-separated line.
  void keep_columns(std::size_t count);

  /// Fills `cells`, trimmed and as many as the header's, or returns false at the end.
  bool next(std::vector<std::string>& cells);

  /// "FILE: line N", of the last row given.
  [[nodiscard]] std::string place() const;
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  void read_header();
  bool read_ahead();
  const std::string* take_line();
  bool read_row(std::vector<std::string>& cells);

  std::string name_;
  sequence::Input input_;
  sequence::LineReader lines_;
  std::vector<std::string> ahead_;
  std::size_t next_ahead_ = 0;
  std::size_t lines_taken_ = 0;
  std::size_t line_number_ = 0;
  char separator_ = '\t';
  std::size_t margin_ = 0;
  std::vector<std::string> header_;
  bool header_looks_like_data_ = false;
  bool header_is_next_ = false;
  bool ignores_rest_of_line_ = false;
};

/// Whether a cell says that its value is not known: empty, NA or the like.
bool is_unknown(std::string_view cell);

/// Also as R and pandas save it: 1e+05 and 100000.0. Not 1.000, which may be a thousand.
std::optional<std::uint32_t> whole_number(std::string_view cell);

}  // namespace ncdseq::labels
