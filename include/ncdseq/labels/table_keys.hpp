#pragma once

// A table's key may name a record or a file, and numbers often fit both.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ncdseq::labels {

/// What a table may call this file, best first.
std::vector<std::string> file_keys(const std::string& path);

/// Sees all files and then all records, and settles what a table's keys name where the two would disagree.
class KeyCensus {
 public:
  /// The number of a key's row, if it has one. Rows that say the same have the same number.
  using FindRow = std::function<std::optional<std::uint64_t>(std::string_view key)>;

  explicit KeyCensus(FindRow find_row) : find_row_(std::move(find_row)) {}

  /// Files are numbered in the order in which they are added. One without records does not count.
  void add_file(std::string_view path, const std::vector<std::string>& keys);
  void add_record(std::size_t file, std::string_view id);

  /// Whether the records' ids must be ignored. Otherwise a record's row goes before its file's.
  /// Refuses a conflict that the rest of `table` does not settle.
  [[nodiscard]] bool keys_name_files(std::string_view table) const;

 private:
  struct File {
    std::string path;
    std::string key;  ///< That of its row.
    std::optional<std::uint64_t> row;
    std::optional<std::string> dissenter;  ///< Its first record with another row.
  };
  struct Key {
    std::size_t file;
    bool names_record = false;
  };

  /// Describes the first one. Empty if there is none.
  [[nodiscard]] std::string find_conflict() const;

  FindRow find_row_;
  std::vector<File> files_;
  std::map<std::string, Key, std::less<>> file_keys_;  ///< Those that have a row.
  std::string conflict_;
  bool all_files_have_rows_ = true;
  bool all_records_have_rows_ = true;
  bool a_row_names_only_a_record_ = false;
};

}  // namespace ncdseq::labels
