#include "ncdseq/store/database.hpp"

#include <fcntl.h>

#include <filesystem>

#include "ncdseq/store/header.hpp"
#include "ncdseq/support/sealed_file.hpp"

namespace ncdseq::store {
namespace {

constexpr std::size_t kWriteBytes = 1 << 20;

std::uint64_t digest_of(const Database& database) {
  std::string method = database::name_of(database.method);
  for (const auto& [name, value] : database.provenance.settings) {
    if (name == "max-size" || name == "shard-bases") method += name + value;
  }
  return hash_bytes(method, database.catalogue.digest());
}

database::Layout find_layout(const H5File& file, const std::string& path, std::uint64_t digest) {
  const auto bytes = [&](const char* name) { return file.has(name) ? file.open(name).file_bytes() : Range{}; };
  std::vector<Range> parts;
  if (file.has("packed/model")) {
    // In format version 1, each row started with the part's references.
    const std::size_t width = file.open("packed/model_parts").width();
    const auto table = file.read<std::uint64_t>("packed/model_parts");
    for (std::size_t end = width; end <= table.size() && width >= 2; end += width)
      parts.push_back({table[end - 2], table[end - 1]});
  }
  return {path,
          digest,
          bytes("packed/stamp"),
          bytes("manifest/ranges"),
          bytes("packed/bases"),
          bytes("packed/odd_runs"),
          bytes("packed/sizes"),
          bytes("packed/model"),
          parts,
          bytes("packed/block_sums")};
}

/// Of all mapped arrays at once. Only a database without block sums is checked by it.
std::string checksum_of(const database::Layout& layout) {
  const MappedFile file(layout.path);
  const auto bytes_in = [&](Range part) {
    return file.bytes().substr(std::min(part.begin, file.bytes().size()), part.size());
  };
  std::uint64_t sum = 0;
  for (const Range part : {layout.stamp, layout.bases, layout.odd_runs, layout.sizes, layout.model}) {
    sum = hash_pair(sum, file.checksum(bytes_in(part)));
  }
  return fmt::format("{:016x}", sum);
}

/// Gathers small writes to a flat dataset.
template <class T>
class Filler {
 public:
  explicit Filler(Dataset dataset) : dataset_(std::move(dataset)) {}
  void add(std::span<const T> values) {
    buffer_.insert(buffer_.end(), values.begin(), values.end());
    if (buffer_.size() * sizeof(T) >= kWriteBytes || written_ + buffer_.size() == dataset_.rows()) {
      dataset_.write<T>(written_, buffer_);
      written_ += buffer_.size();
      buffer_.clear();
    }
  }

 private:
  Dataset dataset_;
  std::vector<T> buffer_;
  std::uint64_t written_ = 0;
};

template <class T>
Filler<T> create_filled(H5File& file, const char* name, std::uint64_t count) {
  return Filler<T>(file.create_flat(name, type_of<T>(), count));
}

/// 0 marks a size that is still to be computed.
void write_known_sizes(H5File& file, const database::Assembly& assembly, const Database* earlier) {
  const auto& segments = assembly.catalogue().segments;
  auto sizes = create_filled<std::uint32_t>(file, "packed/sizes", database::count_references(segments));
  std::optional<database::PackedReferences> old;
  if (earlier != nullptr) old.emplace(earlier->layout);
  for (std::size_t i = 0; i < segments.size(); ++i) {
    if (const auto first = assembly.earlier_reference(i); first && old) {
      sizes.add(old->sizes({*first, *first + segments[i].count}));
      if (segments[i].count > 1) old->release(Range{*first, *first + segments[i].count});
    } else {
      sizes.add(std::vector<std::uint32_t>(segments[i].count));
    }
  }
}

void write_sizes(H5File& file, const std::vector<std::string>& paths) {
  Dataset sizes = file.open("packed/sizes");
  std::uint64_t written = 0;
  for (const std::string& path : paths) {
    const MappedFile sealed(path);
    const auto some = values_in<std::uint32_t>(sealed_content(sealed));
    sizes.write(written, some);
    written += some.size();
  }
}

void write_model(H5File& file, const std::vector<std::string>& paths) {
  constexpr std::uint64_t kCacheLine = 64;
  std::vector<std::uint64_t> table;
  for (const std::string& path : paths) {
    const std::uint64_t begin = table.empty() ? 0 : (table.back() + kCacheLine - 1) / kCacheLine * kCacheLine;
    table.insert(table.end(), {begin, begin + sealed_content(MappedFile(path)).size()});
  }
  file.write("packed/model_parts", table, 2);
  Dataset model = file.create_flat("packed/model", type_of<char>(), table.back());
  for (std::size_t i = 0; i < paths.size(); ++i) {
    model.write<char>(table[2 * i], sealed_content(MappedFile(paths[i])));
    std::filesystem::remove(paths[i]);  // It is quick to make again, and the disk need not hold the model twice.
  }
}

// A row is the label column and then a trial.
constexpr std::size_t kTrialWidth = 1 + calls::kNeighbourFeatureCount + 2;

std::string checksum_of(std::string_view bytes) { return fmt::format("{:016x}", hash_bytes(bytes)); }

std::map<std::string, Bytes> read_calibrations(const H5File& file) {
  std::map<std::string, Bytes> calibrations;
  if (!file.has("confidence")) return calibrations;
  for (const auto& [name, checksum] : file.attributes("confidence")) {
    const auto bytes = file.read<char>("confidence/" + name);
    file.require(checksum == checksum_of(calibrations[name].assign(bytes.begin(), bytes.end())));
  }
  return calibrations;
}

auto read_trials(const H5File& file, std::size_t columns) {
  decltype(Database::trials) kept;
  if (!file.has("calibration")) return kept;
  const auto checksums = file.attributes("calibration");
  file.require(!checksums.empty());
  for (const auto& [name, checksum] : checksums) {
    if (file.open("calibration/" + name).width() != kTrialWidth) continue;  // Another version's features.
    const auto rows = file.read<float>("calibration/" + name);
    file.require(checksum == checksum_of(bytes_of<float>(rows)));
    kept[name].resize(columns);
    for (auto row = rows.begin(); row != rows.end(); row += kTrialWidth) {
      file.require(row[0] >= 0 && row[0] < static_cast<float>(columns));
      auto& trial = kept[name][static_cast<std::size_t>(row[0])].emplace_back();
      trial.weight = row[1];
      trial.right = row[2];
      std::copy_n(row + 3, calls::kNeighbourFeatureCount, trial.features.begin());
    }
  }
  return kept;
}

}  // namespace

CatalogueSize catalogue_size(const std::string& path) {
  const H5File file(path, H5File::Access::kRead);
  require_kind(file, Kind::kDatabase);
  return {file.open("records/id").rows(), file.open("manifest/ranges").rows()};
}

Database open_database(const std::string& path, bool is_checked_elsewhere) {
  const FileStamp stamp = FileStamp::of(path);
  const H5File file(path, H5File::Access::kRead);
  require_kind(file, Kind::kDatabase);
  auto attributes = file.attributes("packed");
  Database database{
      read_provenance(file),  database::parse_method(attributes["compressor"]), read_catalogue(file), {}, true, stamp,
      read_calibrations(file)};
  database.layout = find_layout(file, path, digest_of(database));
  file.require(attributes.contains("complete") || attributes.contains("checksum"));
  if (database.layout.block_sums.empty() && !is_checked_elsewhere)
    file.require(attributes["checksum"] == checksum_of(database.layout));
  database.trials = read_trials(file, database.catalogue.labels.columns.size());
  return database;
}

Database draft_database(const std::string& path, const Provenance& provenance, database::Method method,
                        bool keeps_sizes, const database::Assembly& assembly, const Database* earlier) {
  Database database{provenance, method, assembly.catalogue(), {}};
  const std::uint64_t digest = digest_of(database);
  H5File file(path, H5File::Access::kCreate);
  write_header(file, Kind::kDatabase, provenance);
  write_catalogue(file, database.catalogue, true);
  file.set_attributes("packed", {{"compressor", database::name_of(method)}});
  create_filled<std::uint64_t>(file, "packed/stamp", 1).add({&digest, 1});
  create_filled<database::OddRun>(file, "packed/odd_runs", assembly.odd_runs().size()).add(assembly.odd_runs());
  {
    auto bases = create_filled<char>(file, "packed/bases", assembly.packed_bytes());
    assembly.copy_bases([&](std::string_view bytes) { bases.add(bytes); });
  }
  if (keeps_sizes) write_known_sizes(file, assembly, earlier);
  database.layout = find_layout(file, path, digest);
  file.close();
  return database;
}

void complete_database(Database& draft, const std::vector<std::string>& index_paths) {
  const bool has_model = draft.layout.sizes.empty();
  {
    H5File file(draft.layout.path, H5File::Access::kUpdate);
    (has_model ? write_model : write_sizes)(file, index_paths);
    file.close();
  }
  // Writing cached the model in small pages. Its block sums read it back in huge ones.
  if (has_model) File(draft.layout.path, O_RDONLY).drop_from_cache();
  H5File file(draft.layout.path, H5File::Access::kUpdate);
  draft.layout = find_layout(file, draft.layout.path, draft.layout.digest);
  const auto sums = database::PackedReferences(draft.layout).sum_blocks();
  create_filled<std::uint64_t>(file, "packed/block_sums", sums.size()).add(sums);
  draft.layout = find_layout(file, draft.layout.path, draft.layout.digest);
  file.set_attributes("packed", {{"complete", "true"}});
  file.close();
  draft.complete = true;
}

void store_calibrations(const Database& database) {
  H5File file(database.layout.path, H5File::Access::kUpdate);
  for (const auto& [name, bytes] : database.calibrations) {
    file.write("confidence/" + name, std::vector<char>(bytes.begin(), bytes.end()));
    file.set_attributes("confidence", {{name, checksum_of(bytes)}});
  }
  file.close();
}

}  // namespace ncdseq::store
