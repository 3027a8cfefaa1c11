// The cards on what a run compared with, and how it was made.

#include "ncdseq/results/tables.hpp"
#include "ncdseq/support/text.hpp"
#include "results/report_parts.hpp"

namespace ncdseq::results {
namespace {

constexpr std::size_t kMostRows = 200;

Html name_value_table(const std::map<std::string, std::string>& values) {
  analysis::Table rows{{"name", "value"}, {}};
  for (const auto& [name, value] : values) rows.rows.push_back({name, value});
  return table(rows);
}

std::string shown_of(std::size_t shown, std::uint64_t count, std::string_view things) {
  return fmt::format("{}{} {}.", shown < count ? fmt::format("The first {} of ", shown) : "", with_commas(count),
                     things);
}

}  // namespace

Html manifest_cards(const database::Catalogue& catalogue) {
  const auto counts = count_references_by_class(catalogue);
  analysis::Table classes{{"class", "references"}, {}};
  for (const auto& [name, count] : counts) {
    if (classes.rows.size() < kMostRows)
      classes.rows.push_back({std::string(name.empty() ? "(not known)" : name), count});
  }
  analysis::Table manifest{{"reference", "file", "records", "bases", "class"}, {}};
  for_each_manifest_row(catalogue, [&](const ManifestRow& row) {
    if (manifest.rows.empty() || std::get<std::string>(manifest.rows.back()[0]) != row.reference) {
      if (manifest.rows.size() == kMostRows) return false;
      manifest.rows.push_back({row.reference, base_name(std::string(row.file)), std::uint64_t{0}, std::uint64_t{0},
                               std::string(row.class_name)});
    }
    ++std::get<std::uint64_t>(manifest.rows.back()[2]);
    std::get<std::uint64_t>(manifest.rows.back()[3]) += row.end - row.start;
    return true;
  });
  const std::string all_rows = " export --format manifest lists them all.";
  return cards(card("Sampling", "How the references were drawn.", name_value_table(catalogue.sampling.settings())) +
               card("References by class", shown_of(classes.rows.size(), counts.size(), "classes"), table(classes))) +
         cards(card("Manifest", shown_of(manifest.rows.size(), catalogue.reference_count(), "references") + all_rows,
                    table(manifest)));
}

Html provenance_cards(const store::Provenance& provenance) {
  analysis::Table inputs{{"role", "path", "checksum"}, {}};
  std::map<std::string, std::size_t> files_in_role;
  for (const auto& [role, path, checksum] : provenance.inputs) {
    if (++files_in_role[role] <= kMostRows) inputs.rows.push_back({role, path, fmt::format("{:016x}", checksum)});
  }
  return cards(card("Settings", "All that affects the result.", name_value_table(provenance.settings)) +
               card("Made with", "The command, the time and the libraries.", name_value_table(provenance.notes))) +
         cards(card("Inputs", fmt::format("{} of {} files.", inputs.rows.size(), provenance.inputs.size()),
                    table(inputs)));
}

}  // namespace ncdseq::results
