#include <algorithm>

#include "ncdseq/store/header.hpp"
#include "ncdseq/support/error.hpp"
#include "ncdseq/support/text.hpp"
#include "store/columns.hpp"

namespace ncdseq::store {
namespace {

using database::Catalogue;
using database::Genome;
using database::Record;
using database::Segment;
using database::SourceFile;
using labels::Taxon;

/// The one list of the catalogue's tables, for writing and for reading.
template <class AnyCatalogue, class Visit>
void for_each_column(AnyCatalogue& catalogue, Visit visit) {
  visit("labels/name", catalogue.labels.taxa, &Taxon::name);
  visit("labels/column", catalogue.labels.taxa, &Taxon::column);
  visit("labels/parent", catalogue.labels.taxa, &Taxon::parent);
  visit("labels/taxid", catalogue.labels.taxa, &Taxon::taxid);
  visit("files/path", catalogue.files, &SourceFile::path);
  visit("files/checksum", catalogue.files, &SourceFile::checksum);
  visit("genomes/name", catalogue.genomes, &Genome::name);
  visit("genomes/is_record", catalogue.genomes, &Genome::is_record);
  visit("records/id", catalogue.records, &Record::id);
  visit("records/file", catalogue.records, &Record::file);
  visit("records/place", catalogue.records, &Record::place);
  visit("records/genome", catalogue.records, &Record::genome);
  visit("records/label_row", catalogue.records, &Record::label_row);
  visit("records/length", catalogue.records, &Record::length);
  visit("records/digest", catalogue.records, &Record::digest);
}

void write_class_manifests(H5File& file, const Catalogue& catalogue) {
  constexpr std::size_t kMaxListedClasses = 1000;  // Beyond it a dataset each is slow; `class` serves.
  const auto class_of_record = catalogue.classes();
  std::vector<labels::TaxonId> classes;
  std::map<labels::TaxonId, std::vector<std::uint64_t>> rows_of_class;
  for (const Segment& segment : catalogue.segments) {
    rows_of_class[class_of_record[segment.record]].push_back(classes.size());
    classes.push_back(class_of_record[segment.record]);
  }
  file.write("manifest/class", classes);
  if (rows_of_class.size() > kMaxListedClasses) return;
  for (const auto& [taxon, rows] : rows_of_class) {
    std::string name(taxon == labels::kNone ? "unlabelled" : catalogue.labels.name(taxon));
    std::replace(name.begin(), name.end(), '/', '_');
    name.insert(0, name.empty() || name == "." ? "manifest/by_class/_" : "manifest/by_class/");
    while (file.has(name)) name += fmt::format(" ({})", taxon);
    file.write(name, rows);
  }
}

bool is_sound(const Catalogue& catalogue) {
  const labels::Labels& labels = catalogue.labels;
  const auto is_taxon = [&](labels::TaxonId id) { return id >= labels::kNone && id < std::ssize(labels.taxa); };
  bool sound = catalogue.segments.empty() == catalogue.records.empty() &&
               labels.lineage_depth <= labels.columns.size() &&
               std::all_of(labels.cells.begin(), labels.cells.end(), is_taxon);
  for (const Taxon& taxon : labels.taxa) {
    sound &=
        taxon.column < labels.columns.size() && is_taxon(taxon.parent) && taxon.parent < &taxon - labels.taxa.data();
  }
  for (const Record& record : catalogue.records) {
    sound &= record.file < catalogue.files.size() && record.genome < catalogue.genomes.size() &&
             record.label_row < labels.row_count();
  }
  for (const Segment& segment : catalogue.segments) sound &= segment.record < catalogue.records.size();
  return sound;
}

}  // namespace

void write_catalogue(H5File& file, const Catalogue& catalogue, bool mappable) {
  for_each_column(catalogue,
                  [&](const char* name, auto& rows, auto member) { write_column(file, name, rows, member); });
  const labels::Labels& labels = catalogue.labels;
  file.write("labels/columns", labels.columns);
  file.write("labels/rows", labels.cells, labels.columns.size());
  file.set_number("labels", "lineage_depth", static_cast<std::int64_t>(labels.lineage_depth));
  file.set_number("labels", "from_ids", labels.from_ids ? 1 : 0);
  file.set_attributes("manifest", catalogue.sampling.settings());
  file.set_number("manifest", "joins_genomes", catalogue.joins_genomes ? 1 : 0);
  file.set_attributes("manifest", {{"digest", fmt::format("{:016x}", catalogue.digest())}});
  if (mappable) {
    file.create_flat("manifest/ranges", type_of<Segment>(), catalogue.segments.size())
        .write<Segment>(0, catalogue.segments);
  } else {
    file.write("manifest/ranges", catalogue.segments);
  }
  write_class_manifests(file, catalogue);
}

Catalogue read_catalogue(const H5File& file) {
  Catalogue catalogue;
  for_each_column(catalogue, [&](const char* name, auto& rows, auto member) { read_column(file, name, rows, member); });
  labels::Labels& labels = catalogue.labels;
  labels.columns = file.read<std::string>("labels/columns");
  labels.cells = file.read<labels::TaxonId>("labels/rows");
  auto attributes = file.attributes("labels");
  labels.lineage_depth = parse_number<std::size_t>(attributes["lineage_depth"]).value_or(0);
  labels.from_ids = attributes["from_ids"] == "1";
  attributes = file.attributes("manifest");
  catalogue.sampling = database::Sampling::from_settings(attributes);
  catalogue.joins_genomes = attributes["joins_genomes"] == "1";
  catalogue.segments = file.read<Segment>("manifest/ranges");
  file.require(is_sound(catalogue) && attributes["digest"] == fmt::format("{:016x}", catalogue.digest()));
  return catalogue;
}

std::uint64_t count_references(const H5File& file, const Catalogue& catalogue) {
  if (!file.has(kHitReferencesGroup)) return catalogue.reference_count();
  return parse_number<std::uint64_t>(file.attributes(kHitReferencesGroup)["count"]).value_or(0);
}

Catalogue read_whole_catalogue(const H5File& file) {
  if (file.has(kHitReferencesGroup)) {
    refuse("{}: a result from a large database does not list all of its references: give the database, {}", file.name(),
           read_provenance(file).inputs_of("database").at(0).path);
  }
  return read_catalogue(file);
}

}  // namespace ncdseq::store
