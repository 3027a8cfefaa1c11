#include "ncdseq/results/matrix.hpp"

#include <algorithm>

#include "ncdseq/store/header.hpp"
#include "ncdseq/support/log.hpp"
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

/// PHYLIP takes the first 10 bytes for the name, and none of Newick's punctuation. An id that does not fit keeps its
/// start, and gains a tilde and its row's number.
std::vector<std::string> strict_names(std::vector<std::string> ids) {
  constexpr std::size_t kNameBytes = 10;
  const auto is_unfit = [](unsigned char letter) {
    return letter <= ' ' || letter >= '~' || std::string_view("():;,[]").contains(static_cast<char>(letter));
  };
  for (std::size_t row = 0; row < ids.size(); ++row) {
    std::string& name = ids[row];
    if (!name.empty() && name.size() <= kNameBytes && std::ranges::none_of(name, is_unfit)) continue;
    const std::string number = fmt::format("~{}", row + 1);
    std::ranges::replace_if(name, is_unfit, '_');
    name.resize(std::min(name.size(), kNameBytes - number.size()));
    name += number;
  }
  return ids;
}

void explain_names(const std::vector<std::string>& names, const std::vector<std::string>& ids,
                   const std::string& path) {
  if (names == ids) return;
  const bool is_file = !path.empty() && path != "/dev/stdout" && !is_stream(path);
  log::warning(
      "PHYLIP's names have 10 characters, so some ids are shortened{}. --format phylip-relaxed keeps them whole",
      is_file ? ", as " + phylip_names_path(path) + " lists" : ": with -o, a table lists them");
  if (!is_file) return;
  TextOutput out(phylip_names_path(path));
  out.write("name\tid\n");
  for (std::size_t row = 0; row < ids.size(); ++row) {
    out.cell(names[row]);
    out.next_cell(ids[row]);
    out.write("\n");
  }
  out.finish();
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
    if (format == MatrixFormat::kRelaxedPhylip) write_phylip(ids, distances, out);
    if (format == MatrixFormat::kPhylip) {
      const auto shortened = strict_names(ids);
      write_phylip(shortened, distances, out);
      explain_names(shortened, ids, path);
    }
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
