#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace ncdseq::sequence {

/// Whether every byte passes `test`, which must work on a vector of bytes as on one byte.
/// The last vector overlaps the one before it: on a short read a bytewise tail would cost as much as all the rest.
template <class Test>
bool all_bytes(std::string_view text, Test test) {
  using Vector = signed char __attribute__((vector_size(16)));
  using Halves = std::uint64_t __attribute__((vector_size(16)));
  if (text.size() < sizeof(Vector)) {
    for (const char byte : text) {
      if (!test(byte)) return false;
    }
    return true;
  }
  const auto test_at = [&](std::size_t offset) {
    Vector bytes;
    std::memcpy(&bytes, text.data() + offset, sizeof bytes);
    return test(bytes);
  };
  const std::size_t last = text.size() - sizeof(Vector);
  auto passed = test_at(last);
  for (std::size_t offset = 0; offset < last; offset += sizeof(Vector)) passed &= test_at(offset);
  const auto halves = reinterpret_cast<Halves>(passed);
  return (halves[0] & halves[1]) == UINT64_MAX;
}

}  // namespace ncdseq::sequence
