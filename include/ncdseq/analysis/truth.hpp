#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "ncdseq/analysis/label_index.hpp"
#include "ncdseq/store/result.hpp"

namespace ncdseq::analysis {

/// Pairs the queries of a file with the rows of a truth, and keeps account of what is left over on either side.
class TruthMatcher {
 public:
  explicit TruthMatcher(LabelIndex& truth) : truth_(truth) {}

  [[nodiscard]] const LabelIndex& truth() const { return truth_; }
  /// Begins a file.
  void start(std::string queries_name);

  /// Finds the rows of the result's query files. Refuses keys that fit both files and queries, as `KeyCensus` does.
  void match_files(const store::ResultReader& result);

  /// The row of the truth's labels for the next query: by its id, its mates' ids, a taxid in its id, or its `file`
  /// among those of `match_files`. Where the table repeats an id, the nth query with that id takes its nth line.
  std::optional<std::uint32_t> match(const std::string& id, std::optional<std::size_t> file);

  /// The label rows of the lines that no query took.
  [[nodiscard]] std::vector<std::uint32_t> rows_left() const;

  /// Refuses a truth that matched no query, and warns of one that matched in part. `fate_of_rest` says what becomes
  /// of the lines left. A file with the same counts as the last, as in a sweep, gets no second warning.
  void report(std::string_view fate_of_rest);

 private:
  std::optional<std::uint32_t> take(std::string_view id);
  std::optional<std::uint32_t> take_by_id(const std::string& id);
  [[nodiscard]] bool namesakes_agree(std::uint32_t entry) const;

  LabelIndex& truth_;
  std::string queries_name_;
  std::vector<std::string> file_keys_;  ///< For each query file, the key of its row; empty if it has none.
  bool keys_name_files_ = false;
  std::vector<bool> taken_;
  /// For each repeated id, by its first entry: the entry that the next query takes.
  std::unordered_map<std::uint32_t, std::uint32_t> next_of_id_;
  std::uint64_t matched_ = 0;
  Examples unmatched_;
  std::array<std::uint64_t, 3> reported_counts_{};
};

}  // namespace ncdseq::analysis
