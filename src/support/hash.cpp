#include "ncdseq/support/hash.hpp"

#include <isa-l/crc64.h>
#include <xxhash.h>

namespace ncdseq {

std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

RunningHash::RunningHash() : state_(XXH3_createState(), XXH3_freeState) {
  if (!state_) throw std::bad_alloc();
  XXH3_64bits_reset(static_cast<XXH3_state_t*>(state_.get()));
}

void RunningHash::add(std::string_view bytes) {
  XXH3_64bits_update(static_cast<XXH3_state_t*>(state_.get()), bytes.data(), bytes.size());
}

std::uint64_t RunningHash::finish() {
  auto* const state = static_cast<XXH3_state_t*>(state_.get());
  const std::uint64_t hash = XXH3_64bits_digest(state);
  XXH3_64bits_reset(state);
  return hash;
}

std::uint64_t crc_of(std::string_view bytes, std::uint64_t earlier) {
  return crc64_ecma_refl(earlier, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

}  // namespace ncdseq
