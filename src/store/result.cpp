#include "ncdseq/store/result.hpp"

#include <algorithm>
#include <utility>

#include "store/columns.hpp"

namespace ncdseq::store {
namespace {

using calls::Rows;

/// The one list of a result's tables: `visit(name, member, columns, wanted)`.
template <class Visit>
void for_each_table(const ResultShape& shape, RowParts parts, Visit visit) {
  const std::size_t label_columns = shape.label_columns;
  const std::size_t k = shape.k;
  visit("queries/id", &Rows::ids, 0, parts.ids);
  visit("queries/length", &Rows::lengths, 2, true);
  visit("queries/file", &Rows::files, 0, true);
  visit("calls/distance", &Rows::distances, 0, true);
  visit("calls/label", &Rows::calls, label_columns, parts.calls);
  visit("calls/confidence", &Rows::confidences, label_columns, parts.calls);
  visit("hits/reference", &Rows::hit_references, k, parts.hits);
  visit("hits/distance", &Rows::hit_distances, k, parts.hits);
  visit("hits/reversed", &Rows::hit_reversed, k, parts.hits);
  if (shape.has_alignments) {
    visit("hits/position", &Rows::hit_positions, k, parts.alignments);
    visit("hits/aligned", &Rows::hit_bases, k, parts.alignments);
    visit("hits/substitutions", &Rows::hit_substitutions, k, parts.alignments);
    visit("hits/gaps", &Rows::hit_gaps, k, parts.alignments);
  }
  if (!shape.top_classes.empty()) visit("calls/top_share", &Rows::top_shares, shape.top_classes.size(), parts.calls);
  if (shape.embedding_width > 0) visit("queries/embedding", &Rows::embeddings, shape.embedding_width, parts.embeddings);
}

template <class T>
bool all_within(const std::vector<T>& values, std::int64_t lowest, std::size_t count) {
  return std::all_of(values.begin(), values.end(),
                     [&](std::int64_t value) { return value >= lowest && value < static_cast<std::int64_t>(count); });
}

// A row is the lane, the offsets, and for each of two files the bytes and their CRC-32 and Adler-32.
constexpr std::size_t kExtentColumns = 9;

void write_query_record(H5File& file, const QueryRecord& record) {
  std::vector<std::uint64_t> rows;
  for (const auto& [lane, offsets, sums] : record.extents) {
    rows.insert(rows.end(), {lane, offsets.begin, offsets.end});
    for (const auto& [bytes, crc, adler] : sums) rows.insert(rows.end(), {bytes, crc, adler});
  }
  file.write("read/modified", record.modified_nanoseconds);
  file.write("read/extents", rows, kExtentColumns);
}

QueryRecord read_query_record(const H5File& file) {
  if (!file.has("read")) return {};
  QueryRecord record{file.read<std::uint64_t>("read/modified"), {}};
  const auto rows = file.read<std::uint64_t>("read/extents");
  file.require(rows.size() % kExtentColumns == 0);
  for (auto row = rows.begin(); row != rows.end(); row += kExtentColumns) {
    const auto sum_at = [&](int i) {
      return sequence::TextSum{row[i], static_cast<std::uint32_t>(row[i + 1]), static_cast<std::uint32_t>(row[i + 2])};
    };
    record.extents.push_back({row[0], {row[1], row[2]}, {sum_at(3), sum_at(6)}});
  }
  return record;
}

}  // namespace

std::uint64_t ResultShape::chunk_rows() const {
  constexpr std::size_t kChunkBytes = 512 << 10;  // Readers cache 1 MiB of each table.
  const std::size_t widest =
      std::max({id_bytes, 8 * k, 4 * label_columns, 4 * top_classes.size(), 4 * embedding_width});
  return std::max<std::uint64_t>(1, std::min(queries, kChunkBytes / widest));
}

Bytes RowEncoder::add(const Rows& rows, Range taken) {
  Bytes encoded;
  while (!taken.empty()) {
    const std::uint64_t end = std::min(taken.end, taken.begin + shape_.chunk_rows() - waiting_.size());
    waiting_.append(rows, {std::exchange(taken.begin, end), end});
    if (waiting_.size() == shape_.chunk_rows()) encoded += finish();
  }
  return encoded;
}

Bytes RowEncoder::finish() {
  const Rows rows = std::exchange(waiting_, {});
  if (rows.size() == 0) return {};
  std::vector<Bytes> chunks;
  for_each_table(shape_, {}, [&]<class T>(const char*, std::vector<T> Rows::* member, std::size_t columns, bool) {
    const std::size_t value_bytes = std::is_same_v<T, std::string> ? shape_.id_bytes : sizeof(T);
    Bytes values(shape_.chunk_rows() * std::max<std::size_t>(columns, 1) * value_bytes, '\0');
    if constexpr (std::is_same_v<T, std::string>) {
      for (std::size_t i = 0; i < rows.size(); ++i) (rows.*member)[i].copy(&values[i * value_bytes], value_bytes);
    } else {
      bytes_of<T>(rows.*member).copy(values.data(), values.size());
    }
    chunks.push_back(encode_chunk(values, value_bytes, std::is_floating_point_v<T>));
  });
  return pack(std::uint64_t{rows.size()}, chunks);
}

ResultWriter::ResultWriter(const std::string& path, const std::string& draft_folder, const ResultHeader& header,
                           const database::Catalogue& catalogue)
    : draft_(path, draft_folder), file_(draft_.path(), H5File::Access::kCreate, path) {
  const ResultShape& shape = header.shape;
  write_header(file_, Kind::kResult, header.provenance);
  write_catalogue(file_, catalogue, false);
  if (!header.read.modified_nanoseconds.empty()) write_query_record(file_, header.read);
  if (!shape.top_classes.empty()) file_.write("calls/top_class", shape.top_classes);
  if (!header.accuracies.empty()) {
    write_column(file_, "calibration/accuracy", header.accuracies, &calls::Accuracy::right);
    write_column(file_, "calibration/chance", header.accuracies, &calls::Accuracy::chance);
  }
  for_each_table(
      shape, {}, [&]<class T>(const char* name, std::vector<T> Rows::* /*member*/, std::size_t columns, bool) {
        if constexpr (std::is_same_v<T, std::string>) {
          datasets_.push_back(file_.create_chunked(name, string_type(shape.id_bytes), columns, shape.chunk_rows()));
        } else {
          datasets_.push_back(file_.create_chunked(name, type_of<T>(), columns, shape.chunk_rows()));
        }
      });
}

void ResultWriter::append(std::string_view encoded) {
  std::vector<Bytes> chunks;
  for (std::uint64_t rows = 0; !encoded.empty();) {
    encoded = unpack(encoded, rows, chunks);
    for (std::size_t table = 0; table < chunks.size(); ++table) datasets_[table].append_chunk(rows, chunks[table]);
  }
}

void ResultWriter::name_hits(std::uint64_t reference_count, const HitReferences& references) {
  for (Dataset& dataset : datasets_) dataset.flush();
  references.write(file_, reference_count);
}

void ResultWriter::publish() {
  for (Dataset& dataset : datasets_) dataset.flush();
  datasets_.clear();
  file_.close();
  draft_.publish();
}

ResultHeader read_result_header(const H5File& file) {
  require_kind(file, Kind::kResult);
  ResultHeader header{read_provenance(file), {}, {}, read_query_record(file)};
  ResultShape& shape = header.shape;
  const Dataset ids = file.open("queries/id");
  shape.k = file.open("hits/reference").width();
  shape.label_columns = file.open("calls/label").width();
  shape.has_alignments = file.has("hits/position");
  shape.queries = ids.rows();
  shape.id_bytes = ids.value_bytes();
  if (file.has("calls/top_class")) shape.top_classes = file.read<labels::TaxonId>("calls/top_class");
  if (file.has("queries/embedding")) shape.embedding_width = file.open("queries/embedding").width();
  if (file.has("calibration")) {
    read_column(file, "calibration/accuracy", header.accuracies, &calls::Accuracy::right);
    read_column(file, "calibration/chance", header.accuracies, &calls::Accuracy::chance);
    file.require(header.accuracies.size() == shape.label_columns);
  }
  return header;
}

ResultReader::ResultReader(const std::string& path)
    : file_(path, H5File::Access::kRead),
      header_(read_result_header(file_)),
      catalogue_(read_catalogue(file_)),
      reference_count_(count_references(file_, catalogue_)),
      query_files_(provenance().inputs_of("query")) {
  file_.require(shape().label_columns == catalogue_.labels.columns.size() &&
                all_within(shape().top_classes, 0, catalogue_.labels.taxa.size()));
}

HitReferences ResultReader::hit_references() const {
  return is_abridged() ? HitReferences(file_, catalogue_.labels.row_count()) : HitReferences(catalogue_);
}

void ResultReader::for_each(RowParts parts, const std::function<void(Rows&)>& visit) const {
  const ResultShape& shape = header_.shape;
  std::vector<Dataset> datasets;
  for_each_table(shape, parts, [&](const char* name, auto, std::size_t columns, bool) {
    Dataset& dataset = datasets.emplace_back(file_.open(name));
    dataset.decode_own_chunks();
    file_.require(dataset.rows() == shape.queries && dataset.width() == std::max<std::size_t>(columns, 1));
  });
  const std::uint64_t step = (1 << 17) / (shape.k + shape.label_columns + shape.embedding_width) + 1;
  Rows rows;
  for (std::uint64_t first = 0; first < shape.queries; first += step) {
    auto dataset = datasets.begin();
    for_each_table(shape, parts, [&](const char*, auto member, std::size_t, bool wanted) {
      if (wanted) dataset->read({first, std::min(first + step, shape.queries)}, rows.*member);
      ++dataset;
    });
    file_.require(all_within(rows.files, 0, query_files_.size()) &&
                  all_within(rows.calls, labels::kNone, catalogue_.labels.taxa.size()) &&
                  all_within(rows.hit_references, -1, reference_count_));
    visit(rows);
  }
}

sequence::QueryFiles ResultReader::lanes() const {
  std::vector<sequence::Source> sources;
  for (const InputFile& file : query_files()) sources.emplace_back(file.path);
  return sequence::QueryFiles::paired_as(provenance().settings, std::move(sources));
}

}  // namespace ncdseq::store
