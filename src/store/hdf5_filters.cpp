// HDF5's shuffle, deflate and Fletcher-32 filters, as `H5File::create_chunked` sets them. The library would run them on
// its one thread.

#include "ncdseq/store/hdf5.hpp"
#include "ncdseq/support/deflate.hpp"

namespace ncdseq::store {
namespace {

/// The values' first bytes, then their second bytes, and so on.
Bytes shuffled(std::string_view values, std::size_t value_bytes) {
  const std::size_t count = values.size() / value_bytes;
  Bytes planes(values.size(), '\0');
  for (std::size_t byte = 0; byte < value_bytes; ++byte) {
    char* const plane = &planes[byte * count];
    for (std::size_t i = 0; i < count; ++i) plane[i] = values[i * value_bytes + byte];
  }
  return planes;
}

template <std::size_t kValueBytes>
void unshuffle(const char* __restrict planes, std::size_t count, char* __restrict values) {
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t byte = 0; byte < kValueBytes; ++byte) values[i * kValueBytes + byte] = planes[byte * count + i];
  }
}

Bytes unshuffled(std::string_view planes, std::size_t value_bytes) {
  const std::size_t count = planes.size() / value_bytes;
  Bytes values(planes.size(), '\0');
  // Numbers take vector instructions, given their width.
  if (value_bytes == 4 || value_bytes == 8) {
    (value_bytes == 4 ? unshuffle<4> : unshuffle<8>)(planes.data(), count, values.data());
    return values;
  }
  for (std::size_t byte = 0; byte < value_bytes; ++byte) {
    char* const column = &values[byte];
    for (std::size_t i = 0; i < count; ++i) column[i * value_bytes] = planes[byte * count + i];
  }
  return values;
}

/// Over big-endian 16-bit words, with sums that run from 1 to 65,535.
std::uint32_t fletcher32(const Bytes& bytes) {
  constexpr std::uint64_t kModulus = 65'535;
  constexpr std::size_t kBytesBetweenFolds = 1 << 16;
  const auto fold = [](std::uint64_t sum) { return sum == 0 ? 0 : (sum - 1) % kModulus + 1; };
  std::uint64_t words = 0;
  std::uint64_t sums = 0;
  for (std::size_t first = 0; first < bytes.size(); first += kBytesBetweenFolds) {
    // A string's closing NUL pads an odd byte.
    for (std::size_t i = first; i < std::min(bytes.size(), first + kBytesBetweenFolds); i += 2)
      sums += words += static_cast<std::uint8_t>(bytes[i]) << 8 | static_cast<std::uint8_t>(bytes[i + 1]);
    words = fold(words);
    sums = fold(sums);
  }
  return sums << 16 | words;
}

}  // namespace

Bytes encode_chunk(std::string_view values, std::size_t value_bytes, bool is_float) {
  Bytes chunk = is_float ? deflated(values) : deflated(shuffled(values, value_bytes));
  return std::move(chunk += pack(fletcher32(chunk)));
}

// The deflated stream has a checksum of its own, so Fletcher's is left out.
std::optional<Bytes> decode_chunk(std::string_view chunk, std::size_t size, std::size_t value_bytes, bool is_shuffled) {
  std::optional<Bytes> values = inflated(chunk, size);
  if (values && is_shuffled && value_bytes > 1) return unshuffled(*values, value_bytes);
  return values;
}

}  // namespace ncdseq::store
