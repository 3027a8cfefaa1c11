#include "ncdseq/store/result.hpp"

#include <algorithm>

#include "store/columns.hpp"

namespace ncdseq::store {
namespace {

using neighbours::Rows;

/// The one list of a result's tables: `visit(name, member, columns, wanted)`.
template <class Visit>
void for_each_table(const ResultShape& shape, std::size_t label_columns, RowParts parts, Visit visit) {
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
  if (!shape.top_classes.empty()) visit("calls/top_share", &Rows::top_shares, shape.top_classes.size(), parts.calls);
  if (shape.embedding_width > 0) visit("queries/embedding", &Rows::embeddings, shape.embedding_width, parts.embeddings);
}

template <class T>
bool all_within(const std::vector<T>& values, std::int64_t lowest, std::size_t count) {
  return std::all_of(values.begin(), values.end(),
                     [&](std::int64_t value) { return value >= lowest && value < static_cast<std::int64_t>(count); });
}

}  // namespace

ResultWriter::ResultWriter(const std::string& path, const std::string& draft_folder, const Provenance& provenance,
                           const reference::Catalogue& catalogue, const ResultShape& shape)
    : draft_(path, draft_folder), file_(draft_.path(), H5File::Access::kCreate, path), shape_(shape) {
  write_header(file_, Kind::kResult, provenance);
  write_catalogue(file_, catalogue, false);
  const auto create = [&]<class T>(const char* name, std::vector<T> Rows::* /*member*/, std::size_t columns, bool) {
    if constexpr (std::is_same_v<T, std::string>) {
      datasets_.push_back(file_.create_growing(name, string_type(shape.id_bytes), columns, shape.queries));
    } else {
      datasets_.push_back(file_.create_growing(name, type_of<T>(), columns, shape.queries));
    }
  };
  if (!shape.top_classes.empty()) file_.write("calls/top_class", shape.top_classes);
  if (!shape.accuracies.empty()) {
    write_column(file_, "calibration/accuracy", shape.accuracies, &neighbours::Accuracy::right);
    write_column(file_, "calibration/chance", shape.accuracies, &neighbours::Accuracy::chance);
  }
  for_each_table(shape, catalogue.labels.columns.size(), {}, create);
}

void ResultWriter::append(const Rows& rows) {
  auto dataset = datasets_.begin();
  for_each_table(shape_, 0, {}, [&](const char*, auto member, std::size_t, bool) { dataset++->append(rows.*member); });
}

void ResultWriter::publish() {
  for (Dataset& dataset : datasets_) dataset.flush();
  datasets_.clear();
  file_.close();
  draft_.publish();
}

std::uint64_t count_queries(const H5File& result) { return result.open("queries/id").rows(); }

ResultReader::ResultReader(const std::string& path) : file_(path, H5File::Access::kRead) {
  require_kind(file_, Kind::kResult);
  provenance_ = read_provenance(file_);
  catalogue_ = read_catalogue(file_);
  query_files_ = provenance_.inputs_of("query");
  const Dataset ids = file_.open("queries/id");
  shape_ = {ids.rows(), file_.open("hits/reference").width(), ids.value_bytes(), {}};
  if (file_.has("calls/top_class")) shape_.top_classes = file_.read<labels::TaxonId>("calls/top_class");
  if (file_.has("queries/embedding")) shape_.embedding_width = file_.open("queries/embedding").width();
  if (file_.has("calibration")) {
    read_column(file_, "calibration/accuracy", shape_.accuracies, &neighbours::Accuracy::right);
    read_column(file_, "calibration/chance", shape_.accuracies, &neighbours::Accuracy::chance);
    file_.require(shape_.accuracies.size() == catalogue_.labels.columns.size());
  }
  file_.require(all_within(shape_.top_classes, 0, catalogue_.labels.taxa.size()));
}

void ResultReader::for_each(RowParts parts, const std::function<void(Rows&)>& visit) const {
  const std::size_t label_columns = catalogue_.labels.columns.size();
  std::vector<Dataset> datasets;
  for_each_table(shape_, label_columns, parts, [&](const char* name, auto, std::size_t columns, bool) {
    const Dataset& dataset = datasets.emplace_back(file_.open(name));
    file_.require(dataset.rows() == shape_.queries && dataset.width() == std::max<std::size_t>(columns, 1));
  });
  const std::uint64_t step = (1 << 17) / (shape_.k + label_columns + shape_.embedding_width) + 1;
  Rows rows;
  for (std::uint64_t first = 0; first < shape_.queries; first += step) {
    auto dataset = datasets.begin();
    for_each_table(shape_, 0, parts, [&](const char*, auto member, std::size_t, bool wanted) {
      if (wanted) dataset->read({first, std::min(first + step, shape_.queries)}, rows.*member);
      ++dataset;
    });
    file_.require(all_within(rows.files, 0, query_files_.size()) &&
                  all_within(rows.calls, labels::kNone, catalogue_.labels.taxa.size()) &&
                  all_within(rows.hit_references, -1, catalogue_.reference_count()));
    visit(rows);
  }
}

}  // namespace ncdseq::store
