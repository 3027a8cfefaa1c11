#pragma once

// The little of HDF5 that ncdseq needs. Only one thread may use it. A failure to read is an InputError that names the
// file, and a failure to write is a runtime error; HDF5 itself prints nothing.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ncdseq/database/packed_bases.hpp"
#include "ncdseq/database/segment.hpp"
#include "ncdseq/support/bytes.hpp"

namespace ncdseq::store {

class H5File;

/// An open HDF5 object or type.
using Handle = std::shared_ptr<const std::int64_t>;

/// The HDF5 type of a number, a `database::Segment` or a `database::OddRun`.
template <class T>
Handle type_of();
template <>
Handle type_of<database::Segment>();
template <>
Handle type_of<database::OddRun>();
Handle string_type(std::size_t width);

/// A one- or two-dimensional array.
class Dataset {
 public:
  Dataset() = default;

  [[nodiscard]] std::uint64_t rows() const { return rows_; }
  /// Values in a row: 1 for a one-dimensional array.
  [[nodiscard]] std::size_t width() const { return columns_ == 0 ? 1 : columns_; }
  [[nodiscard]] std::size_t value_bytes() const;

  template <class T>
  void write(std::uint64_t first_row, std::span<const T> values) {
    write_values(type_of<T>(), first_row, values.size() / width(), values.data());
  }
  template <class T>
  void append(const std::vector<T>& values) {
    write<T>(rows_, values);
  }
  void append(const std::vector<std::string>& strings);
  /// Takes what `encode_chunk` made of the next chunk, which has so many `rows`.
  void append_chunk(std::uint64_t rows, std::string_view chunk);
  /// Encodes the chunks that the values fill, several times faster than the library. Returns their rows.
  std::uint64_t append_whole_chunks(std::string_view values, bool is_float);
  /// Call it after the last `append`: a dataset that closes cannot report that its last chunk found no room.
  void flush();

  template <class T>
  void read(Range rows, std::vector<T>& values) const {
    values.resize(rows.size() * width());
    read_values(type_of<T>(), rows, values.data());
  }
  void read(Range rows, std::vector<std::string>& strings) const;

  /// For reading a table of `create_chunked` from start to end, several times faster than HDF5's own filters do.
  void decode_own_chunks();

  /// Where an uncompressed array lies in its file.
  [[nodiscard]] Range file_bytes() const;

 private:
  friend class H5File;
  Dataset(const H5File& file, Handle handle);
  void write_values(const Handle& type, std::uint64_t first_row, std::uint64_t count, const void* values);
  void read_values(const Handle& type, Range rows, void* values) const;
  void read_by_library(const Handle& type, Range rows, void* values) const;
  void load_chunk(std::uint64_t first_row) const;
  [[nodiscard]] std::pair<Handle, Handle> select(Range rows) const;

  const H5File* file_ = nullptr;
  Handle handle_;
  std::uint64_t rows_ = 0;
  std::size_t columns_ = 0;

  // After `decode_own_chunks`:
  Handle stored_type_;
  std::uint64_t chunk_rows_ = 0;
  bool is_shuffled_ = false;
  mutable std::uint64_t loaded_from_ = UINT64_MAX;
  mutable Bytes loaded_;
};

class H5File {
 public:
  enum class Access { kRead, kCreate, kUpdate };
  using Attributes = std::map<std::string, std::string>;

  /// `name` is what messages call the file.
  H5File(const std::string& path, Access access, std::string name = {});
  H5File(const H5File&) = delete;

  /// Reports what closing finds, such as a full disk. Its datasets must be gone.
  void close();

  /// A compressed, checksummed array that grows by `append`. `columns` of 0 makes it one-dimensional.
  Dataset create_growing(const std::string& name, const Handle& type, std::size_t columns, std::uint64_t expected_rows);
  /// The same, with chunks of exactly so many rows.
  Dataset create_chunked(const std::string& name, const Handle& type, std::size_t columns, std::uint64_t chunk_rows);
  /// An uncompressed array in one aligned piece, which can be mapped.
  Dataset create_flat(const std::string& name, const Handle& type, std::uint64_t rows);
  [[nodiscard]] Dataset open(const std::string& name) const;
  [[nodiscard]] bool has(const std::string& name) const;

  template <class T>
  void write(const std::string& name, const std::vector<T>& values, std::size_t columns = 0) {
    Dataset dataset =
        create_growing(name, type_for(values), columns, values.size() / std::max<std::size_t>(columns, 1));
    if constexpr (std::is_same_v<T, std::string>) {
      dataset.append(values);
    } else {
      const std::uint64_t rows = dataset.append_whole_chunks(bytes_of<T>(values), std::is_floating_point_v<T>);
      dataset.write(rows, std::span(values).subspan(rows * dataset.width()));
    }
    dataset.flush();
  }
  template <class T>
  [[nodiscard]] std::vector<T> read(const std::string& name) const {
    std::vector<T> values;
    const Dataset dataset = open(name);
    dataset.read({0, dataset.rows()}, values);
    return values;
  }

  /// Makes the group if it is new.
  void set_attributes(const std::string& group, const Attributes& attributes);
  void set_number(const std::string& group, const std::string& name, std::int64_t value);
  /// Numbers are given as text.
  [[nodiscard]] Attributes attributes(const std::string& group) const;

  [[nodiscard]] const std::string& name() const { return name_; }
  /// For the calls that another format needs.
  [[nodiscard]] std::int64_t id() const { return *handle_; }
  /// Refuses the file as damaged unless `sound`.
  void require(bool sound) const;
  /// Passes a status or identifier of HDF5's through, unless it is a failure.
  std::int64_t check(std::int64_t status) const;  // NOLINT(modernize-use-nodiscard)
  [[nodiscard]] Handle own(std::int64_t id) const;

 private:
  template <class T>
  static Handle type_for(const std::vector<T>& /*values*/) {
    return type_of<T>();
  }
  static Handle type_for(const std::vector<std::string>& strings);
  Dataset create(const std::string& name, const Handle& type, const Handle& space, const Handle& properties);
  Handle make_group(const std::string& name);
  [[nodiscard]] Handle link_properties() const;

  std::string name_;
  Access access_;
  Handle handle_;
};

/// A whole chunk's `values` as such an array's filters would leave them. It needs no HDF5, so any thread may call it.
Bytes encode_chunk(std::string_view values, std::size_t value_bytes, bool is_float);

/// Its inverse, for values of so many bytes in all. Nothing if the chunk is damaged.
std::optional<Bytes> decode_chunk(std::string_view chunk, std::size_t size, std::size_t value_bytes, bool is_shuffled);

bool is_hdf5(const std::string& path);
std::string hdf5_version();

}  // namespace ncdseq::store
