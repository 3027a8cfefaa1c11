#include <hdf5.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "ncdseq/store/hdf5.hpp"

namespace ncdseq::store {
namespace {

using Shape = std::array<hsize_t, 2>;

/// Strings pass through a buffer this large, as one long string makes every row wide.
constexpr std::size_t kStringBufferBytes = 1 << 20;

}  // namespace

Dataset::Dataset(const H5File& file, Handle handle) : file_(&file), handle_(std::move(handle)) {
  const Handle space = file.own(H5Dget_space(*handle_));
  file.require(H5Sget_simple_extent_ndims(*space) <= 2);
  Shape shape{};
  file.check(H5Sget_simple_extent_dims(*space, shape.data(), nullptr));
  rows_ = shape[0];
  columns_ = shape[1];
}

std::size_t Dataset::value_bytes() const { return H5Tget_size(*file_->own(H5Dget_type(*handle_))); }

std::pair<Handle, Handle> Dataset::select(Range rows) const {
  const Shape start{rows.begin, 0};
  const Shape count{rows.size(), columns_};
  Handle in_file = file_->own(H5Dget_space(*handle_));
  file_->check(H5Sselect_hyperslab(*in_file, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
  return {file_->own(H5Screate_simple(columns_ == 0 ? 1 : 2, count.data(), nullptr)), std::move(in_file)};
}

void Dataset::write_values(const Handle& type, std::uint64_t first_row, std::uint64_t count, const void* values) {
  if (count == 0) return;
  if (first_row + count > rows_) {
    rows_ = first_row + count;
    file_->check(H5Dset_extent(*handle_, Shape{rows_, columns_}.data()));
  }
  const auto [in_memory, in_file] = select({first_row, first_row + count});
  file_->check(H5Dwrite(*handle_, *type, *in_memory, *in_file, H5P_DEFAULT, values));
}

void Dataset::decode_own_chunks() {
  const Handle properties = file_->own(H5Dget_create_plist(*handle_));
  std::vector<H5Z_filter_t> filters(file_->check(H5Pget_nfilters(*properties)));
  for (unsigned i = 0; i < filters.size(); ++i)
    filters[i] = H5Pget_filter2(*properties, i, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
  is_shuffled_ = !filters.empty() && filters[0] == H5Z_FILTER_SHUFFLE;
  // A file that another tool has repacked is left to the library.
  if (!std::ranges::equal(std::span(filters).subspan(is_shuffled_ ? 1 : 0),
                          std::array{H5Z_FILTER_DEFLATE, H5Z_FILTER_FLETCHER32}))
    return;
  Shape chunk{};
  file_->check(H5Pget_chunk(*properties, chunk.size(), chunk.data()));
  if (chunk[1] != columns_) return;
  chunk_rows_ = chunk[0];
  stored_type_ = file_->own(H5Dget_type(*handle_));
}

void Dataset::load_chunk(std::uint64_t first_row) const {
  const Shape start{first_row, 0};
  const std::size_t size = chunk_rows_ * width() * value_bytes();
  hsize_t stored_bytes = 0;
  std::uint32_t skipped_filters = 0;
  file_->check(H5Dget_chunk_storage_size(*handle_, start.data(), &stored_bytes));
  Bytes chunk(stored_bytes, '\0');
#if H5_VERS_MAJOR >= 2
  std::size_t room = chunk.size();
  file_->check(H5Dread_chunk2(*handle_, H5P_DEFAULT, start.data(), &skipped_filters, chunk.data(), &room));
#else
  file_->check(H5Dread_chunk(*handle_, H5P_DEFAULT, start.data(), &skipped_filters, chunk.data()));
#endif
  if (auto values = skipped_filters == 0 ? decode_chunk(chunk, size, value_bytes(), is_shuffled_) : std::nullopt) {
    loaded_ = std::move(*values);
  } else {
    loaded_.resize(size);
    read_by_library(stored_type_, {first_row, std::min(first_row + chunk_rows_, rows_)}, loaded_.data());
  }
  loaded_from_ = first_row;
}

void Dataset::read_values(const Handle& type, Range rows, void* values) const {
  if (!stored_type_ || H5Tequal(*type, *stored_type_) <= 0) return read_by_library(type, rows, values);
  const std::size_t row_bytes = width() * value_bytes();
  for (auto* next = static_cast<char*>(values); !rows.empty();) {
    const std::uint64_t offset = rows.begin % chunk_rows_;
    if (rows.begin - offset != loaded_from_) load_chunk(rows.begin - offset);
    const std::uint64_t count = std::min(rows.size(), chunk_rows_ - offset);
    next += loaded_.copy(next, count * row_bytes, offset * row_bytes);
    rows.begin += count;
  }
}

void Dataset::read_by_library(const Handle& type, Range rows, void* values) const {
  if (rows.empty()) return;
  const auto [in_memory, in_file] = select(rows);
  file_->check(H5Dread(*handle_, *type, *in_memory, *in_file, H5P_DEFAULT, values));
}

void Dataset::append(const std::vector<std::string>& strings) {
  const std::size_t bytes = value_bytes();
  const std::size_t step = kStringBufferBytes / bytes + 1;
  std::string padded;
  for (std::size_t first = 0; first < strings.size(); first += step) {
    const std::size_t count = std::min(step, strings.size() - first);
    padded.assign(count * bytes, '\0');
    for (std::size_t i = 0; i < count; ++i) {
      file_->require(strings[first + i].size() <= bytes);
      strings[first + i].copy(&padded[i * bytes], bytes);
    }
    write_values(string_type(bytes), rows_, count, padded.data());
  }
}

void Dataset::read(Range rows, std::vector<std::string>& strings) const {
  file_->require(columns_ == 0);
  const std::size_t bytes = value_bytes();
  const std::size_t step = kStringBufferBytes / bytes + 1;
  strings.resize(rows.size());
  std::string padded;
  for (std::size_t first = 0; first < strings.size(); first += step) {
    const std::size_t count = std::min(step, strings.size() - first);
    padded.resize(count * bytes);
    read_values(string_type(bytes), {rows.begin + first, rows.begin + first + count}, padded.data());
    for (std::size_t i = 0; i < count; ++i)
      strings[first + i].assign(&padded[i * bytes], strnlen(&padded[i * bytes], bytes));
  }
}

void Dataset::append_chunk(std::uint64_t rows, std::string_view chunk) {
  const Shape start{std::exchange(rows_, rows_ + rows), 0};
  file_->check(H5Dset_extent(*handle_, Shape{rows_, columns_}.data()));
  file_->check(H5Dwrite_chunk(*handle_, H5P_DEFAULT, 0, start.data(), chunk.size(), chunk.data()));
}

std::uint64_t Dataset::append_whole_chunks(std::string_view values, bool is_float) {
  Shape chunk{};
  file_->check(H5Pget_chunk(*file_->own(H5Dget_create_plist(*handle_)), chunk.size(), chunk.data()));
  const std::size_t chunk_bytes = chunk[0] * width() * value_bytes();
  for (; values.size() >= chunk_bytes; values.remove_prefix(chunk_bytes))
    append_chunk(chunk[0], encode_chunk(values.substr(0, chunk_bytes), value_bytes(), is_float));
  return rows_;
}

void Dataset::flush() { file_->check(H5Dflush(*handle_)); }

Range Dataset::file_bytes() const {
  if (rows_ == 0) return {};
  const haddr_t offset = H5Dget_offset(*handle_);
  file_->require(offset != HADDR_UNDEF);
  return {offset, offset + rows_ * width() * value_bytes()};
}

}  // namespace ncdseq::store
