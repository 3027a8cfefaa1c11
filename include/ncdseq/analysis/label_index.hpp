#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "ncdseq/labels/labels.hpp"
#include "ncdseq/labels/taxonomy.hpp"
#include "ncdseq/support/error.hpp"

namespace ncdseq::analysis {

/// Finds labels by id: in a table, or else by a taxid in the id. It holds hashes of the ids, so that a table of ten
/// million reads fits in memory.
class LabelIndex {
 public:
  static constexpr std::uint32_t kNoEntry = UINT32_MAX;

  /// One line of the table.
  struct Entry {
    std::uint64_t id_hash;
    std::uint32_t row;                       ///< Of `labels()`.
    std::uint32_t next_namesake = kNoEntry;  ///< The next entry with this id.
  };

  /// `path` is a label table, an ncdseq file whose references stand for one, or empty. `taxonomy` may be null, and
  /// must outlive the index. Only the `wanted` columns are kept, if any are named.
  LabelIndex(const std::string& path, const labels::Taxonomy* taxonomy, const std::vector<std::string>& wanted = {});

  /// The first entry with this id, or kNoEntry.
  [[nodiscard]] std::uint32_t find(std::string_view id) const { return slots_[slot_of(hash_id(id))]; }
  /// The row for an id that is or holds a taxid of the taxonomy. It may add to `labels()`.
  std::optional<std::uint32_t> row_of_taxid(std::string_view id);

  /// What messages call it.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::deque<Entry>& entries() const { return entries_; }
  /// An entry's id, or its number where the table is too long for all ids to be kept.
  [[nodiscard]] std::string describe(std::uint32_t entry) const;
  [[nodiscard]] const labels::Labels& labels() const { return builder_.labels(); }
  /// The columns that the table names or that have a label so far, in the order of `labels()`.
  [[nodiscard]] std::vector<std::string> columns() const;

 private:
  static std::uint64_t hash_id(std::string_view id);
  [[nodiscard]] std::size_t slot_of(std::uint64_t id_hash) const;
  void choose_columns(std::vector<std::string> named, const std::vector<std::string>& wanted);
  void read_table(const std::vector<std::string>& wanted);
  void read_catalogue(const std::vector<std::string>& wanted);
  void add(const std::string& id, std::uint32_t row);

  std::string name_;
  const labels::Taxonomy* taxonomy_;
  std::vector<std::string> named_columns_;
  labels::LabelsBuilder builder_{{}};
  std::deque<Entry> entries_;
  std::vector<std::string> first_ids_;
  std::vector<std::uint32_t> slots_;
  std::unordered_map<std::uint32_t, std::optional<std::uint32_t>> taxid_rows_;
};

}  // namespace ncdseq::analysis
