#include "ncdseq/store/header.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "ncdseq/support/error.hpp"
#include "ncdseq/support/text.hpp"
#include "store/columns.hpp"

namespace ncdseq::store {
namespace {

constexpr auto kKindNames = std::to_array<std::string_view>({"database", "result", "distance matrix", "model"});

}  // namespace

std::string name_of(Kind kind) { return std::string(kKindNames[std::to_underlying(kind)]); }

void write_header(H5File& file, Kind kind, const Provenance& provenance) {
  file.set_attributes("/", {{"format", "ncdseq " + name_of(kind)}});
  file.set_number("/", "format_version", kFormatVersion);
  file.set_attributes("settings", provenance.settings);
  file.set_attributes("notes", provenance.notes);
  write_column(file, "inputs/role", provenance.inputs, &InputFile::role);
  write_column(file, "inputs/path", provenance.inputs, &InputFile::path);
  write_column(file, "inputs/checksum", provenance.inputs, &InputFile::checksum);
}

Kind read_kind(const H5File& file) {
  auto attributes = file.attributes("/");
  const std::string& format = attributes["format"];
  const auto version = parse_number<std::int64_t>(attributes["format_version"]);
  if (!format.starts_with("ncdseq ") || !version) refuse("{}: this HDF5 file was not written by ncdseq", file.name());
  const auto* found = std::find(kKindNames.begin(), kKindNames.end(), format.substr(format.find(' ') + 1));
  if (*version > kFormatVersion || found == kKindNames.end()) {
    refuse("{}: a newer ncdseq wrote this file (format version {}; this one reads up to {}): upgrade ncdseq",
           file.name(), *version, kFormatVersion);
  }
  return static_cast<Kind>(found - kKindNames.begin());
}

void require_kind(const H5File& file, Kind kind) {
  const Kind found = read_kind(file);
  if (found != kind) refuse("{}: this is a {}, and a {} is needed", file.name(), name_of(found), name_of(kind));
}

Provenance read_provenance(const H5File& file) {
  Provenance provenance{file.attributes("settings"), {}, file.attributes("notes")};
  read_column(file, "inputs/role", provenance.inputs, &InputFile::role);
  read_column(file, "inputs/path", provenance.inputs, &InputFile::path);
  read_column(file, "inputs/checksum", provenance.inputs, &InputFile::checksum);
  return provenance;
}

}  // namespace ncdseq::store
