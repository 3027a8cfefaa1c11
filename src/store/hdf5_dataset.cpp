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

void Dataset::read_values(const Handle& type, Range rows, void* values) const {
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

void Dataset::flush() { file_->check(H5Dflush(*handle_)); }

Range Dataset::file_bytes() const {
  if (rows_ == 0) return {};
  const haddr_t offset = H5Dget_offset(*handle_);
  file_->require(offset != HADDR_UNDEF);
  return {offset, offset + rows_ * width() * value_bytes()};
}

}  // namespace ncdseq::store
