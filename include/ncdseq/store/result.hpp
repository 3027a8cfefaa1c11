#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ncdseq/neighbours/accuracy.hpp"
#include "ncdseq/neighbours/rows.hpp"
#include "ncdseq/store/header.hpp"
#include "ncdseq/support/file.hpp"

namespace ncdseq::store {

/// The dimensions of a result's tables.
struct ResultShape {
  std::uint64_t queries = 0;  ///< A writer needs only an estimate.
  std::size_t k = 1;
  std::size_t id_bytes = 1;
  std::vector<labels::TaxonId> top_classes;  ///< Those of `Rows::top_shares`.
  std::size_t embedding_width = 0;
  std::vector<neighbours::Accuracy> accuracies{};  ///< By label column, for the usual query; none without calibration.
};

/// Streams rows into a draft, which becomes the result on `publish`.
class ResultWriter {
 public:
  /// The draft lies in `draft_folder`, or beside `path` if that is empty.
  ResultWriter(const std::string& path, const std::string& draft_folder, const Provenance& provenance,
               const reference::Catalogue& catalogue, const ResultShape& shape);

  void append(const neighbours::Rows& rows);
  void publish();

 private:
  Draft draft_;
  H5File file_;
  ResultShape shape_;
  std::vector<Dataset> datasets_;
};

std::uint64_t count_queries(const H5File& result);

/// The parts of `Rows` to read, beyond the lengths, files and distances.
struct RowParts {
  bool ids = true;
  bool hits = true;
  bool calls = true;
  bool embeddings = false;
};

class ResultReader {
 public:
  explicit ResultReader(const std::string& path);

  [[nodiscard]] const std::string& path() const { return file_.name(); }
  [[nodiscard]] const Provenance& provenance() const { return provenance_; }
  [[nodiscard]] const reference::Catalogue& catalogue() const { return catalogue_; }
  [[nodiscard]] const ResultShape& shape() const { return shape_; }
  [[nodiscard]] bool is_neural() const { return !provenance_.inputs_of("model").empty(); }
  /// What `Rows::files` indexes.
  [[nodiscard]] const std::vector<InputFile>& query_files() const { return query_files_; }

  /// Gives all rows to `visit` in order, some thousands at a time.
  void for_each(RowParts parts, const std::function<void(neighbours::Rows&)>& visit) const;

 private:
  H5File file_;
  Provenance provenance_;
  reference::Catalogue catalogue_;
  ResultShape shape_;
  std::vector<InputFile> query_files_;
};

}  // namespace ncdseq::store
