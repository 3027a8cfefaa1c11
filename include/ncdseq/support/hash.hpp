#pragma once

// These hashes choose samples and break ties, so changing them changes results.

#include <cstdint>
#include <memory>
#include <string_view>

namespace ncdseq {

/// XXH3, 64 bits.
std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed = 0);

/// `hash_bytes` of bytes that come in parts.
class RunningHash {
 public:
  RunningHash();
  void add(std::string_view bytes);
  /// Of all that was added since the last call.
  std::uint64_t finish();

 private:
  std::shared_ptr<void> state_;
};

/// CRC-64, which runs at the speed of memory. `earlier` is that of the bytes before.
std::uint64_t crc_of(std::string_view bytes, std::uint64_t earlier = 0);

/// One hash of two numbers, by SplitMix64's mixing steps. For a fixed `a` no two values of `b` collide.
constexpr std::uint64_t hash_pair(std::uint64_t a, std::uint64_t b) {
  const auto mix = [](std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
    return x ^ (x >> 31);
  };
  return mix(mix(a + 0x9E3779B97F4A7C15) ^ b);
}

/// Seeded random numbers that are the same with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : seed_(seed) {}
  std::uint64_t next() { return hash_pair(seed_, drawn_++); }
  std::uint64_t below(std::uint64_t limit) { return next() % limit; }
  double unit() { return static_cast<double>(next() >> 11) * 0x1p-53; }

 private:
  std::uint64_t seed_;
  std::uint64_t drawn_ = 0;
};

}  // namespace ncdseq
