#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ncdseq/calls/accuracy.hpp"
#include "ncdseq/calls/rows.hpp"
#include "ncdseq/sequence/extent.hpp"
#include "ncdseq/store/header.hpp"
#include "ncdseq/store/hit_references.hpp"
#include "ncdseq/support/file.hpp"

namespace ncdseq::store {

/// The dimensions of a result's tables.
struct ResultShape : calls::RowShape {
  std::uint64_t queries = 0;
  std::size_t id_bytes = 1;
  NCDSEQ_FIELDS(k, label_columns, top_classes, embedding_width, has_alignments, queries, id_bytes)

  /// The rows in each of its HDF5 chunks.
  [[nodiscard]] std::uint64_t chunk_rows() const;
};

/// What a result's queries were read from. Results of earlier releases have no times and no extents.
struct QueryRecord {
  std::vector<std::uint64_t> modified_nanoseconds;  ///< Of each file.
  std::vector<sequence::Extent> extents;
};

/// All that a result holds beside its catalogue and its rows.
struct ResultHeader {
  Provenance provenance;
  ResultShape shape;
  std::vector<calls::Accuracy> accuracies;  ///< By label column, for the usual query; none without calibration.
  QueryRecord read;
};

ResultHeader read_result_header(const H5File& file);

/// Gathers rows into HDF5's chunks, and compresses those for `ResultWriter`. It needs no HDF5, so any thread may use
/// one.
class RowEncoder {
 public:
  explicit RowEncoder(ResultShape shape) : shape_(std::move(shape)) {}

  /// Takes some of `rows`, and returns the chunks that are full.
  Bytes add(const calls::Rows& rows, Range taken);
  /// The rest, which only a result's last chunk may be.
  Bytes finish();

 private:
  ResultShape shape_;
  calls::Rows waiting_;
};

/// Streams rows into a draft, which becomes the result on `publish`.
class ResultWriter {
 public:
  /// The draft lies in `draft_folder`.
  ResultWriter(const std::string& path, const std::string& draft_folder, const ResultHeader& header,
               const database::Catalogue& catalogue);

  /// What a `RowEncoder` gave.
  void append(std::string_view encoded);
  /// After the last row of an abridged result, whose catalogue has only labels: names the references among its hits.
  void name_hits(std::uint64_t reference_count, const HitReferences& references);
  void publish();

 private:
  Draft draft_;
  H5File file_;
  std::vector<Dataset> datasets_;
};

/// The parts of `Rows` to read, beyond the lengths, files and distances.
struct RowParts {
  bool ids = true;
  bool hits = true;
  bool calls = true;
  bool embeddings = false;
  bool alignments = false;
};

class ResultReader {
 public:
  explicit ResultReader(const std::string& path);

  [[nodiscard]] const std::string& path() const { return file_.name(); }
  [[nodiscard]] const Provenance& provenance() const { return header_.provenance; }
  [[nodiscard]] const database::Catalogue& catalogue() const { return catalogue_; }
  /// Its catalogue then has only labels, and the database has the rest.
  [[nodiscard]] bool is_abridged() const { return file_.has(kHitReferencesGroup); }
  [[nodiscard]] std::uint64_t reference_count() const { return reference_count_; }
  /// It must not outlive the reader.
  [[nodiscard]] HitReferences hit_references() const;
  [[nodiscard]] const QueryRecord& query_record() const { return header_.read; }
  [[nodiscard]] const ResultShape& shape() const { return header_.shape; }
  [[nodiscard]] const std::vector<calls::Accuracy>& accuracies() const { return header_.accuracies; }
  [[nodiscard]] bool is_neural() const { return !provenance().inputs_of("model").empty(); }
  /// What `Rows::files` indexes.
  [[nodiscard]] const std::vector<InputFile>& query_files() const { return query_files_; }
  /// The same files, with their pairing.
  [[nodiscard]] sequence::QueryFiles lanes() const;

  /// Gives all rows to `visit` in order, some thousands at a time.
  void for_each(RowParts parts, const std::function<void(calls::Rows&)>& visit) const;

 private:
  H5File file_;
  ResultHeader header_;
  database::Catalogue catalogue_;
  std::uint64_t reference_count_;
  std::vector<InputFile> query_files_;
};

}  // namespace ncdseq::store
