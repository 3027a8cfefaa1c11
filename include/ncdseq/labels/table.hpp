#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ncdseq/sequence/input.hpp"

namespace ncdseq::labels {

/// Streams a tab, comma or semicolon table as Excel and R save it: quotes, a title, comments, empty rows, row names.
class TableReader {
 public:
  explicit TableReader(const sequence::Source& source);

  /// The first row with two cells or more, as typed. Some tables have data there: see `header_is_data`.
  [[nodiscard]] const std::vector<std::string>& header() const { return header_; }
  /// The column with this lower-case name, in any letter case.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
  /// Makes the header the next row.
  void header_is_data();

  /// Fills `cells`, trimmed and as many as the header's, or returns false at the end.
  bool next(std::vector<std::string>& cells);

  /// "FILE: line N", of the last row given.
  [[nodiscard]] std::string place() const;
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  struct Line {
    std::size_t number = 0;
    std::string text;
  };

  bool read_ahead();
  bool next_cells(std::vector<std::string>& cells);
  void choose_separator();
  void find_header();
  void find_row_names();

  std::string name_;
  sequence::Input input_;
  sequence::LineReader lines_;
  std::vector<Line> ahead_;
  std::size_t next_ahead_ = 0;
  std::size_t lines_read_ = 0;
  std::size_t line_number_ = 0;
  char separator_ = '\t';
  std::vector<std::string> header_;
  bool header_is_next_ = false;
  bool has_row_names_ = false;
};

/// Whether a cell says that its value is not known: empty, NA or the like.
bool is_unknown(std::string_view cell);

}  // namespace ncdseq::labels
