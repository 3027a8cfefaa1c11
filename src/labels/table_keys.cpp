#include "ncdseq/labels/table_keys.hpp"

#include <filesystem>

#include "ncdseq/sequence/files.hpp"
#include "ncdseq/support/error.hpp"
#include "ncdseq/support/file.hpp"
#include "ncdseq/support/log.hpp"

namespace ncdseq::labels {
namespace {

/// GCF_000005845.2 from a name that starts with it, or nothing.
std::string accession_in(const std::string& name) {
  if (!name.starts_with("GCF_") && !name.starts_with("GCA_")) return "";
  const std::size_t dot = name.find_first_not_of("0123456789", 4);
  if (dot == std::string::npos || name[dot] != '.') return name.substr(0, dot);
  return name.substr(0, name.find_first_not_of("0123456789", dot + 1));
}

}  // namespace

// NCBI Datasets names the folder by the accession, and GTDB prefixes it.
std::vector<std::string> file_keys(const std::string& path) {
  const std::string stem = sequence::file_stem(path);
  std::vector<std::string> keys{stem, base_name(path), path};
  for (const auto& name : {stem, std::filesystem::path(path).parent_path().filename().string()}) {
    const std::string accession = accession_in(name);
    if (accession.empty()) continue;
    keys.insert(keys.end(),
                {accession, "RS_" + accession, "GB_" + accession, accession.substr(0, accession.find('.'))});
    break;
  }
  return keys;
}

void KeyCensus::add_file(std::string_view path, const std::vector<std::string>& keys) {
  File file{std::string(path), {}, {}, {}};
  for (const auto& key : keys) {
    const auto row = find_row_(key);
    if (!row) continue;
    file_keys_.try_emplace(key, Key{files_.size()});
    if (file.row) continue;
    file.key = key;
    file.row = row;
  }
  files_.push_back(std::move(file));
}

void KeyCensus::add_record(std::size_t file_number, std::string_view id) {
  File& file = files_[file_number];
  const auto row = find_row_(id);
  all_files_have_rows_ &= file.row.has_value();
  all_records_have_rows_ &= row.has_value();
  if (!row) return;
  const auto key = file_keys_.find(id);
  if (key == file_keys_.end()) {
    a_row_names_only_a_record_ = true;
  } else {
    key->second.names_record = true;
  }
  if (row == file.row) return;
  if (!file.dissenter) file.dissenter = id;
  if (key != file_keys_.end() && conflict_.empty()) {
    conflict_ = fmt::format("the key '{0}' fits both the record {0} of {1} and the file {2}", id, file.path,
                            files_[key->second.file].path);
  }
}

std::string KeyCensus::find_conflict() const {
  if (!conflict_.empty()) return conflict_;
  for (const File& file : files_) {
    if (file.row && file.dissenter && file_keys_.at(file.key).names_record) {
      return fmt::format("the key '{}' fits both a record and the file {}, whose record {} has other labels", file.key,
                         file.path, *file.dissenter);
    }
  }
  return "";
}

bool KeyCensus::keys_name_files(std::string_view table) const {
  const std::string conflict = find_conflict();
  if (conflict.empty()) return false;
  const bool files_fit = all_files_have_rows_ && !all_records_have_rows_ && !a_row_names_only_a_record_;
  const bool records_fit = all_records_have_rows_ && (!all_files_have_rows_ || a_row_names_only_a_record_);
  if (!files_fit && !records_fit) {
    refuse("{}: {}. To label files, key them with their suffix, as {}; to label records, rename the files", table,
           conflict, base_name(files_[file_keys_.begin()->second.file].path));
  }
  log::note("{}: {}. The keys are read as {}, since only that fits the whole table", table, conflict,
            files_fit ? "files" : "records");
  return files_fit;
}

}  // namespace ncdseq::labels
