#include <hdf5.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "ncdseq/store/hdf5.hpp"
#include "ncdseq/support/error.hpp"
#include "ncdseq/support/file.hpp"

namespace ncdseq::store {
namespace {

constexpr std::size_t kChunkBytes = 256 << 10;
constexpr std::size_t kAlignmentBytes = 64;

void start_library() {
  // After a failed write HDF5's own exit handler would close the file again, and crash.
  [[maybe_unused]] static const herr_t once = (H5dont_atexit(), H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr));
}

}  // namespace

bool is_hdf5(const std::string& path) {
  std::string start(8, '\0');
  File::input(path).read(start.data(), start.size());
  return start == "\x89HDF\r\n\x1a\n";
}

H5File::H5File(const std::string& path, Access access, std::string name) : name_(std::move(name)), access_(access) {
  if (name_.empty()) name_ = path;
  start_library();
  if (access == Access::kRead) {
    if (is_stream(path)) refuse("{}: an HDF5 file cannot be read from a pipe", name_);
    if (!is_hdf5(path)) refuse("{}: this is not an ncdseq file: it is not HDF5", name_);
  }
  const Handle properties = own(H5Pcreate(H5P_FILE_ACCESS));
  // Each file has one writer and appears by a rename, and many cluster file systems have no locks.
  check(H5Pset_file_locking(*properties, false, true));
  if (access != Access::kRead) {
    check(H5Pset_libver_bounds(*properties, H5F_LIBVER_V110, H5F_LIBVER_V110));  // Checksums all metadata.
    check(H5Pset_alignment(*properties, 1, kAlignmentBytes));
    check(H5Pset_sieve_buf_size(*properties, 0));  // Flat arrays are written at once, where a failure is seen.
  }
  handle_ = own(access == Access::kCreate
                    ? H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, *properties)
                    : H5Fopen(path.c_str(), access == Access::kRead ? H5F_ACC_RDONLY : H5F_ACC_RDWR, *properties));
}

void H5File::close() {
  check(H5Fflush(*handle_, H5F_SCOPE_LOCAL));
  const hid_t id = *handle_;
  check(H5Iinc_ref(id));
  handle_.reset();
  check(H5Fclose(id));
}

void H5File::require(bool sound) const {
  if (sound) return;
  if (access_ == Access::kRead) refuse("{}: the file is truncated or damaged", name_);
  if (errno == 0 || errno == ENOENT) errno = EIO;
  throw_system_error("cannot write " + name_);
}

std::int64_t H5File::check(std::int64_t status) const {
  require(status >= 0);
  return status;
}

Handle H5File::own(std::int64_t id) const {
  return {new hid_t(check(id)), [](const hid_t* owned) { H5Idec_ref(*owned), delete owned; }};
}

Handle H5File::link_properties() const {
  Handle properties = own(H5Pcreate(H5P_LINK_CREATE));
  check(H5Pset_create_intermediate_group(*properties, 1));
  check(H5Pset_char_encoding(*properties, H5T_CSET_UTF8));
  return properties;
}

Dataset H5File::create(const std::string& name, const Handle& type, const Handle& space, const Handle& properties) {
  check(H5Pset_obj_track_times(*properties, false));
  return {*this, own(H5Dcreate2(*handle_, name.c_str(), *type, *space, *link_properties(), *properties, H5P_DEFAULT))};
}

Dataset H5File::create_growing(const std::string& name, const Handle& type, std::size_t columns,
                               std::uint64_t expected_rows) {
  const std::size_t row_bytes = H5Tget_size(*type) * std::max<std::size_t>(columns, 1);
  return create_chunked(name, type, columns, std::min(expected_rows, kChunkBytes / row_bytes) + 1);
}

Dataset H5File::create_chunked(const std::string& name, const Handle& type, std::size_t columns,
                               std::uint64_t chunk_rows) {
  const std::array<hsize_t, 2> empty{0, columns};
  const std::array<hsize_t, 2> largest{H5S_UNLIMITED, columns};
  const std::array<hsize_t, 2> chunk{chunk_rows, columns};
  const int dimensions = columns == 0 ? 1 : 2;
  const Handle properties = own(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_chunk(*properties, dimensions, chunk.data()));
  // Distances take few distinct values, which deflate finds only while their bytes lie together.
  if (H5Tget_class(*type) != H5T_FLOAT) check(H5Pset_shuffle(*properties));
  check(H5Pset_deflate(*properties, 1));
  check(H5Pset_fletcher32(*properties));
  return create(name, type, own(H5Screate_simple(dimensions, empty.data(), largest.data())), properties);
}

Dataset H5File::create_flat(const std::string& name, const Handle& type, std::uint64_t rows) {
  const hsize_t size = rows;
  const Handle properties = own(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_alloc_time(*properties, H5D_ALLOC_TIME_EARLY));
  check(H5Pset_fill_time(*properties, H5D_FILL_TIME_NEVER));
  return create(name, type, own(H5Screate_simple(1, &size, nullptr)), properties);
}

Dataset H5File::open(const std::string& name) const {
  return {*this, own(H5Dopen2(*handle_, name.c_str(), H5P_DEFAULT))};
}

bool H5File::has(const std::string& name) const { return H5Lexists(*handle_, name.c_str(), H5P_DEFAULT) > 0; }

Handle H5File::type_for(const std::vector<std::string>& strings) {
  std::size_t width = 0;
  for (const auto& text : strings) width = std::max(width, text.size());
  return string_type(width);
}

Handle H5File::make_group(const std::string& name) {
  return own(has(name) ? H5Gopen2(*handle_, name.c_str(), H5P_DEFAULT)
                       : H5Gcreate2(*handle_, name.c_str(), *link_properties(), H5P_DEFAULT, H5P_DEFAULT));
}

// Fixed-length strings lie under the metadata's checksums. Variable-length ones do not, and damage can hang a reader.
void H5File::set_attributes(const std::string& group, const Attributes& attributes) {
  const Handle owner = make_group(group);
  for (const auto& [name, value] : attributes) {
    const Handle type = string_type(value.size());
    const Handle attribute =
        own(H5Acreate2(*owner, name.c_str(), *type, *own(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT));
    check(H5Awrite(*attribute, *type, value.c_str()));
  }
}

void H5File::set_number(const std::string& group, const std::string& name, std::int64_t value) {
  const Handle attribute = own(H5Acreate2(*make_group(group), name.c_str(), H5T_NATIVE_INT64,
                                          *own(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(*attribute, H5T_NATIVE_INT64, &value));
}

H5File::Attributes H5File::attributes(const std::string& group) const {
  const Handle owner = own(H5Gopen2(*handle_, group.c_str(), H5P_DEFAULT));
  Attributes found;
  const auto add_name = [](hid_t /*owner*/, const char* name, const H5A_info_t* /*info*/, void* map) -> herr_t {
    static_cast<Attributes*>(map)->try_emplace(name);
    return 0;
  };
  check(H5Aiterate2(*owner, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, add_name, &found));
  for (auto& [name, value] : found) {
    const Handle attribute = own(H5Aopen(*owner, name.c_str(), H5P_DEFAULT));
    const Handle type = own(H5Aget_type(*attribute));
    if (H5Sget_simple_extent_npoints(*own(H5Aget_space(*attribute))) != 1) continue;
    if (H5Tget_class(*type) == H5T_INTEGER) {
      std::int64_t number = 0;
      check(H5Aread(*attribute, H5T_NATIVE_INT64, &number));
      value = std::to_string(number);
    } else if (H5Tget_class(*type) == H5T_STRING && H5Tis_variable_str(*type) == 0) {
      value.resize(H5Tget_size(*type));
      check(H5Aread(*attribute, *type, value.data()));
      value.erase(std::find(value.begin(), value.end(), '\0'), value.end());
    }
  }
  return found;
}

std::string hdf5_version() {
  start_library();
  std::array<unsigned, 3> version{};
  H5get_libversion(version.data(), &version[1], &version[2]);
  return fmt::format("{}.{}.{}", version[0], version[1], version[2]);
}

}  // namespace ncdseq::store
