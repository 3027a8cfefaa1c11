#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ncdseq/metrics/label_index.hpp"

namespace ncdseq::metrics {

/// Pairs the queries of one file with the rows of a truth, and keeps account of what is left over on either side.
class TruthMatcher {
 public:
  TruthMatcher(LabelIndex& truth, std::string queries_name);

  /// The row of the truth's labels for the next query: by its id, its mates' ids, a taxid in its id, or `file_stem`.
  /// Where the table repeats an id, the nth query with that id takes its nth line.
  std::optional<std::uint32_t> match(const std::string& id, const std::string& file_stem);

  /// The label rows of the lines that no query took.
  [[nodiscard]] std::vector<std::uint32_t> rows_left() const;

  /// Refuses a truth that matched no query, and warns of one that matched in part. `fate_of_rest` says what becomes
  /// of the lines left.
  void report(std::string_view fate_of_rest) const;

 private:
  std::optional<std::uint32_t> take(std::string_view id);
  [[nodiscard]] bool namesakes_agree(std::uint32_t entry) const;

  LabelIndex& truth_;
  std::string queries_name_;
  std::vector<bool> taken_;
  /// For each repeated id, by its first entry: the entry that the next query takes.
  std::unordered_map<std::uint32_t, std::uint32_t> next_of_id_;
  std::uint64_t matched_ = 0;
  Examples unmatched_;
};

}  // namespace ncdseq::metrics
