#include "ncdseq/results/matrix.hpp"

#include <algorithm>

#include "ncdseq/store/header.hpp"
#include "ncdseq/support/output.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::results {
namespace {

constexpr int kDecimals = 6;

void write_tsv(const std::vector<std::string>& ids, std::span<const double> distances, TextOutput& out) {
  out.write("id");
  for (const auto& id : ids) out.next_cell(id);
  out.write("\n");
  for (std::size_t row = 0; row < ids.size(); ++row) {
    out.cell(ids[row]);
    for (const double distance : distances.subspan(row * ids.size(), ids.size())) {
      out.write("\t");
      out.number(distance, kDecimals);
    }
    out.write("\n");
  }
}

void write_phylip(std::vector<std::string> ids, std::span<const double> distances, TextOutput& out) {
  const std::size_t count = ids.size();
  out.print("{}\n", count);
  for (std::size_t row = 0; row < count; ++row) {
    ids[row] = on_one_line(ids[row]);
    std::replace(ids[row].begin(), ids[row].end(), ' ', '_');
    out.print("{:<10}", ids[row]);
    for (std::size_t column = 0; column < count; ++column) {
      out.write(" ");
      out.number(row == column ? 0 : (distances[row * count + column] + distances[column * count + row]) / 2,
                 kDecimals);
    }
    out.write("\n");
  }
}

}  // namespace

void write_matrix(const database::Catalogue& catalogue, const store::Provenance& provenance,
                  std::span<const double> distances, MatrixFormat format, const std::string& path) {
  const database::ReferenceNames names(catalogue);
  std::vector<std::string> ids(catalogue.reference_count());
  for (std::size_t reference = 0; reference < ids.size(); ++reference) ids[reference] = names(reference);
  if (format != MatrixFormat::kHdf5) {
    TextOutput out(path);
    if (format == MatrixFormat::kTsv) write_tsv(ids, distances, out);
    if (format == MatrixFormat::kPhylip) write_phylip(ids, distances, out);
    return out.finish();
  }
  Draft draft(path);
  store::H5File file(draft.path(), store::H5File::Access::kCreate, path);
  store::write_header(file, store::Kind::kMatrix, provenance);
  store::write_catalogue(file, catalogue, false);
  file.write("matrix/id", ids);
  {
    store::Dataset matrix = file.create_growing("matrix/distance", store::type_of<double>(), ids.size(), ids.size());
    matrix.write(0, distances);
    matrix.flush();
  }
  file.close();
  draft.publish();
}

}  // namespace ncdseq::results
