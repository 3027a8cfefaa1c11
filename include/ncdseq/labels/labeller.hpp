#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "ncdseq/labels/annotation_set.hpp"
#include "ncdseq/labels/table_keys.hpp"
#include "ncdseq/labels/taxonomy.hpp"

namespace ncdseq::labels {

/// Where labels come from. With neither a table nor a taxonomy, only lineages in the headers are left.
struct LabelSources {
  sequence::Source table;
  sequence::Source taxonomy;
};

/// A reference record, as far as its labels depend on it.
struct Header {
  std::string_view file;
  std::string_view id;
  std::string_view description;
};

struct Labelled {
  Annotation annotation;
  std::string genome;  ///< Empty where the record is a genome by itself.
};

/// The one label column of references that have no labels: it holds their ids.
inline constexpr const char* kIdColumn = "label";

/// The taxid that an id is, or that it holds after "kraken:taxid|".
std::optional<std::uint32_t> taxid_in(std::string_view id);

/// Finds each reference's labels: by its id, its file's name or assembly accession, a taxid in its id, or its header.
class Labeller {
 public:
  /// Reads the sources, and keeps only the table rows that `headers` could name.
  Labeller(const LabelSources& sources, const std::vector<Header>& headers);

  /// Nothing for a record without labels; `why_not` then says what is missing.
  [[nodiscard]] std::optional<Labelled> find(const Header& header, std::string& why_not) const;

  /// The columns that a table's header names, in its order.
  [[nodiscard]] const std::vector<std::string>& table_columns() const { return table_columns_; }
  /// Whether labels come from anywhere at all.
  [[nodiscard]] bool has_labels() const { return has_table_ || taxonomy_ || has_header_lineages_; }

 private:
  struct Row {
    std::optional<std::uint32_t> annotation;  ///< Nothing if its taxid is not in the taxonomy.
    std::string genome;
  };

  void read_table(const sequence::Source& source, const std::vector<Header>& headers);
  [[nodiscard]] KeyCensus take_census(const std::vector<Header>& headers) const;

  std::optional<Taxonomy> taxonomy_;
  bool has_table_ = false;
  bool keys_name_files_ = false;
  bool has_header_lineages_ = false;
  std::vector<std::string> table_columns_;
  AnnotationSet annotations_;
  std::unordered_map<std::string, Row> rows_;
  std::unordered_map<std::string_view, std::vector<std::string>> keys_of_file_;
};

}  // namespace ncdseq::labels
