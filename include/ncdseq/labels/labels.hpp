#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "ncdseq/labels/lineage.hpp"

namespace ncdseq::labels {

/// An index into `Labels::taxa`.
using TaxonId = std::int32_t;
inline constexpr TaxonId kNone = -1;

/// One value of one label column. The same name under two parents is two taxa.
struct Taxon {
  std::string name;
  std::uint32_t column = 0;
  TaxonId parent = kNone;   ///< The nearest known ancestor, in a lineage column.
  std::uint32_t taxid = 0;  ///< 0 unless it came from a taxonomy.
};

/// The labels of a set of references, as rows that many references share.
struct Labels {
  std::vector<std::string> columns;  ///< The lineage from the top down, then the columns that stand alone.
  std::size_t lineage_depth = 0;
  std::vector<Taxon> taxa;
  std::vector<TaxonId> cells;  ///< Row by row.
  bool from_ids = false;       ///< No labels were given: the one column holds the references' ids.

  [[nodiscard]] std::size_t row_count() const { return columns.empty() ? 0 : cells.size() / columns.size(); }
  [[nodiscard]] std::span<const TaxonId> row(std::size_t index) const {
    return std::span(cells).subspan(index * columns.size(), columns.size());
  }
  [[nodiscard]] std::string_view name(TaxonId taxon) const {
    return taxon == kNone ? std::string_view() : taxa[taxon].name;
  }
  [[nodiscard]] std::optional<std::size_t> find_column(std::string_view typed) const;
  /// Refuses a column that does not exist, naming the `option` that asked for it.
  [[nodiscard]] std::size_t require_column(std::string_view typed, std::string_view option) const;
  /// Whether `column` lies below the species, and the row has a species and nothing there. That says that it is none
  /// of the named strains, where any other empty cell says nothing.
  [[nodiscard]] bool is_of_no_strain(const TaxonId* row, std::size_t column) const;
  [[nodiscard]] Annotation annotation(std::size_t row) const;
};

/// Numbers taxa and rows in the order in which they first appear.
class LabelsBuilder {
 public:
  /// `columns` in any order, with repeats; those that stand alone keep their order.
  explicit LabelsBuilder(const std::vector<std::string>& columns);

  /// The row that holds these labels. Columns that the builder lacks are ignored.
  std::uint32_t add(const Annotation& annotation);

  [[nodiscard]] const Labels& labels() const { return labels_; }
  Labels finish() && { return std::move(labels_); }

 private:
  Labels labels_;
  std::unordered_map<std::string, TaxonId> taxon_ids_;
  std::unordered_map<std::string, std::uint32_t> row_ids_;
};

}  // namespace ncdseq::labels
