#include "ncdseq/store/biom.hpp"

#include <fmt/chrono.h>
#include <hdf5.h>

#include <array>
#include <cmath>

#include "ncdseq/store/hdf5.hpp"
#include "ncdseq/support/error.hpp"
#include "ncdseq/support/file.hpp"

namespace ncdseq::store {
namespace {

using SparseRow = std::map<std::size_t, std::uint64_t>;

/// BIOM's readers need strings of variable length, which ncdseq's own files avoid.
Handle variable_string_type(const H5File& file) {
  Handle type = string_type(1);
  file.check(H5Tset_size(*type, H5T_VARIABLE));
  return type;
}

void set_attribute(H5File& file, const char* name, const Handle& type, const Handle& space, const void* value) {
  file.check(H5Awrite(*file.own(H5Acreate2(file.id(), name, *type, *space, H5P_DEFAULT, H5P_DEFAULT)), *type, value));
}

void set_text(H5File& file, const char* name, const std::string& text) {
  const char* letters = text.c_str();
  set_attribute(file, name, variable_string_type(file), file.own(H5Screate(H5S_SCALAR)),
                static_cast<const void*>(&letters));
}

void set_pair(H5File& file, const char* name, std::array<std::uint64_t, 2> pair) {
  const hsize_t size = pair.size();
  set_attribute(file, name, type_of<std::uint64_t>(), file.own(H5Screate_simple(1, &size, nullptr)), pair.data());
}

/// `columns` of 0 makes it one-dimensional.
void write_strings(H5File& file, const std::string& name, const std::vector<const char*>& strings, hsize_t columns) {
  const std::array<hsize_t, 2> shape{strings.size() / std::max<hsize_t>(columns, 1), columns};
  const Handle type = variable_string_type(file);
  const Handle space = file.own(H5Screate_simple(columns == 0 ? 1 : 2, shape.data(), nullptr));
  const Handle dataset =
      file.own(H5Dcreate2(file.id(), name.c_str(), *type, *space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  file.check(H5Dwrite(*dataset, *type, H5S_ALL, H5S_ALL, H5P_DEFAULT, static_cast<const void*>(strings.data())));
}

std::vector<std::string> read_strings(const H5File& file, const std::string& name) {
  const Handle dataset = file.own(H5Dopen2(file.id(), name.c_str(), H5P_DEFAULT));
  const Handle type = file.own(H5Dget_type(*dataset));
  if (file.check(H5Tis_variable_str(*type)) == 0) return file.read<std::string>(name);
  std::vector<char*> letters(file.check(H5Sget_simple_extent_npoints(*file.own(H5Dget_space(*dataset)))));
  file.check(H5Dread(*dataset, *type, H5S_ALL, H5S_ALL, H5P_DEFAULT, static_cast<void*>(letters.data())));
  std::vector<std::string> strings;
  for (char* each : letters) {
    strings.emplace_back(each != nullptr ? each : "");
    H5free_memory(each);
  }
  return strings;
}

/// The ids of one axis, and the matrix compressed along it. Returns the number of its entries.
std::size_t write_axis(H5File& file, const std::string& axis, const std::vector<const char*>& ids,
                       const std::vector<SparseRow>& rows) {
  std::vector<double> data;
  std::vector<std::int32_t> indices;
  std::vector<std::int32_t> starts{0};
  for (const SparseRow& row : rows) {
    for (const auto& [index, count] : row) {
      indices.push_back(index);
      data.push_back(count);
    }
    starts.push_back(data.size());
  }
  file.write(axis + "/matrix/data", data);
  file.write(axis + "/matrix/indices", indices);
  file.write(axis + "/matrix/indptr", starts);
  write_strings(file, axis + "/ids", ids, 0);
  for (const char* group : {"/metadata", "/group-metadata"}) file.set_attributes(axis + group, {});
  return data.size();
}

}  // namespace

bool is_biom(const std::string& path) {
  try {
    const H5File file(path, H5File::Access::kRead);
    return file.has("observation") && file.has("sample");
  } catch (const InputError&) {
    return false;
  }
}

BiomTable read_biom(const std::string& path) {
  if (!is_biom(path)) refuse("{}: this HDF5 file is not a BIOM table", path);
  const H5File file(path, H5File::Access::kRead);
  BiomTable table{read_strings(file, "sample/ids"), {}};
  const auto ids = read_strings(file, "observation/ids");
  const auto data = file.read<double>("observation/matrix/data");
  const auto samples = file.read<std::uint64_t>("observation/matrix/indices");
  const auto starts = file.read<std::uint64_t>("observation/matrix/indptr");
  file.require(starts.size() == ids.size() + 1 && samples.size() == data.size());
  for (std::size_t row = 0; row < ids.size(); ++row) {
    auto& observation = table.observations.emplace_back(BiomTable::Observation{ids[row], {}, {}});
    for (std::uint64_t entry = starts[row]; entry < starts[row + 1]; ++entry) {
      file.require(entry < data.size() && samples[entry] < table.samples.size());
      if (data[entry] < 0 || data[entry] > UINT32_MAX || data[entry] != std::floor(data[entry]))
        refuse("{}: feature {}: {} is not a number of reads", path, ids[row], data[entry]);
      if (data[entry] > 0) observation.counts[samples[entry]] = static_cast<std::uint64_t>(data[entry]);
    }
  }
  return table;
}

void write_biom(const BiomTable& table, const std::string& path, const std::string& program) {
  std::vector<const char*> observation_ids;
  std::vector<const char*> taxonomy;
  std::vector<SparseRow> by_observation;
  std::vector<SparseRow> by_sample(table.samples.size());
  for (const auto& observation : table.observations) {
    for (const auto& [sample, count] : observation.counts) by_sample[sample][by_observation.size()] = count;
    by_observation.push_back(observation.counts);
    observation_ids.push_back(observation.id.c_str());
    for (const auto& name : observation.taxonomy) taxonomy.push_back(name.c_str());
  }
  std::vector<const char*> sample_ids;
  sample_ids.reserve(table.samples.size());
  for (const auto& sample : table.samples) sample_ids.push_back(sample.c_str());

  require_writable(path);
  Draft draft(path);
  H5File file(draft.path(), H5File::Access::kCreate, path);
  write_axis(file, "observation", observation_ids, by_observation);
  file.set_number("/", "nnz", write_axis(file, "sample", sample_ids, by_sample));
  write_strings(file, "observation/metadata/taxonomy", taxonomy, table.observations[0].taxonomy.size());
  set_text(file, "id", base_name(path));
  set_text(file, "type", "Taxon table");
  set_text(file, "format-url", "http://biom-format.org");
  set_text(file, "generated-by", program);
  set_text(file, "creation-date", fmt::format("{:%FT%T}", fmt::gmtime(std::time(nullptr))));
  set_pair(file, "format-version", {2, 1});
  set_pair(file, "shape", {observation_ids.size(), sample_ids.size()});
  file.close();
  draft.publish();
}

}  // namespace ncdseq::store
