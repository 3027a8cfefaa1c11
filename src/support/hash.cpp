#include "ncdseq/support/hash.hpp"

#include <isa-l/crc64.h>
#include <xxhash.h>

namespace ncdseq {

std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::uint64_t crc_of(std::string_view bytes, std::uint64_t earlier) {
  return crc64_ecma_refl(earlier, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

}  // namespace ncdseq
