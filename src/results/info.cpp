#include <cmath>

#include "ncdseq/engines/neural/model_file.hpp"
#include "ncdseq/results/tables.hpp"
#include "ncdseq/support/error.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::results {
namespace {

template <class Value>
void write_line(TextOutput& out, std::string_view name, const Value& value) {
  out.print("  {:<17} {}\n", name, value);
}

void write_result(const store::ResultHeader& header, const std::vector<std::string>& columns, TextOutput& out) {
  write_line(out, "queries", header.shape.queries);
  if (const auto line = calls::describe_accuracy(header.accuracies, columns); !line.empty())
    write_line(out, "calibration", line);
  if (const auto line = calls::near_chance_warning(header.accuracies, columns); !line.empty())
    write_line(out, "warning", line);
}

void write_references(const database::Catalogue& catalogue, std::uint64_t references, TextOutput& out) {
  out.write("references\n");
  write_line(out, "references", references);
  const bool is_whole = references == catalogue.reference_count();
  if (is_whole) {
    write_line(out, "records", catalogue.records.size());
    write_line(out, "genomes", catalogue.genomes.size());
  }
  for (const auto& [name, value] : catalogue.sampling.settings()) write_line(out, name, value);

  const labels::Labels& labels = catalogue.labels;
  out.write("label columns\n");
  std::vector<std::size_t> taxa_in_column(labels.columns.size());
  for (const auto& taxon : labels.taxa) ++taxa_in_column[taxon.column];
  for (std::size_t i = 0; i < labels.columns.size(); ++i)
    write_line(out, labels.columns[i], fmt::format("{} labels", taxa_in_column[i]));

  constexpr std::size_t kMostClassesShown = 20;
  const auto counts = count_references_by_class(catalogue);
  if (!is_whole || !catalogue.class_column() || counts.size() > kMostClassesShown) return;
  out.print("references by {}\n", catalogue.sampling.rank);
  for (const auto& [name, count] : counts) write_line(out, name.empty() ? "(not known)" : name, count);
}

void write_model(const neural::ModelFile& content, TextOutput& out) {
  const neural::Shape& shape = content.model.shape;
  const auto& columns = content.catalogue.labels.columns;
  out.write("network\n");
  for (const auto& [name, value] : shape.sizes.settings()) write_line(out, name, value);
  write_line(out, "weights", content.model.weights.size());
  if (!content.history.empty()) {
    write_line(out, "steps", content.history.back().step);
    write_line(out, "trained for", as_duration(content.history.back().seconds));
  }
  out.write("classes\n");
  for (std::size_t head = 0; head < columns.size(); ++head) {
    const float accuracy = content.history.empty() ? NAN : content.history.back().accuracies[head];
    write_line(out, columns[head],
               std::to_string(shape.heads[head].classes) +
                   (std::isnan(accuracy) ? "" : fmt::format(", held-out accuracy {:.3f}", accuracy)));
  }
}

void write_provenance(const store::Provenance& provenance, TextOutput& out) {
  constexpr std::size_t kMostFilesShown = 8;
  out.write("settings\n");
  for (const auto& [name, value] : provenance.settings) write_line(out, name, value);
  out.write("inputs (checksum, path)\n");
  std::map<std::string, std::size_t> files_in_role;
  for (const auto& [role, path, checksum] : provenance.inputs) {
    if (++files_in_role[role] <= kMostFilesShown) write_line(out, role, fmt::format("{:016x} {}", checksum, path));
  }
  for (const auto& [role, count] : files_in_role) {
    if (count > kMostFilesShown) write_line(out, role, fmt::format("and {} more", count - kMostFilesShown));
  }
  out.write("made with\n");
  for (const auto& [name, value] : provenance.notes) write_line(out, name, value);
}

}  // namespace

void write_info(const std::string& path, TextOutput& out) {
  const store::H5File file(path, store::H5File::Access::kRead);
  const store::Kind kind = store::read_kind(file);
  const database::Catalogue catalogue = store::read_catalogue(file);
  out.print("{}: ncdseq {}\n", path, store::name_of(kind));
  write_line(out, "format version", file.attributes("/")["format_version"]);
  if (kind == store::Kind::kResult) write_result(store::read_result_header(file), catalogue.labels.columns, out);
  if (kind == store::Kind::kModel) write_model(neural::read_model(file), out);
  write_references(catalogue, store::count_references(file, catalogue), out);
  write_provenance(store::read_provenance(file), out);
}

}  // namespace ncdseq::results
