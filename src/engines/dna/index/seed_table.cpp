// A section is where each bucket starts, then the check bytes, then the places at `place_bits` each.

#include "engines/dna/index/seed_table.hpp"

#include <numeric>
#include <vector>

namespace ncdseq::engines::dna {
namespace {

std::size_t start_bytes(const TableShape& shape) { return (shape.buckets_in_section() + 1) * sizeof(std::uint32_t); }

}  // namespace

std::uint64_t TableShape::fixed_bytes() const { return start_bytes(*this) + kCheckPaddingBytes + 1; }

SeedSection::SeedSection(const TableShape& shape, std::string_view bytes)
    : shape_(shape),
      bytes_(bytes),
      starts_(values_in<std::uint32_t>(bytes).data()),
      checks_(values_in<std::uint8_t>(bytes).data() + start_bytes(shape)),
      places_(checks_ + std::size_t{starts_[shape.buckets_in_section()]} * shape.check_bytes) {}

Bytes pack_section(const TableShape& shape, std::span<const std::string_view> runs, double kept_share) {
  const auto for_each_kept = [&, step = static_cast<std::uint64_t>(kept_share * 0x1p32)](auto visit) {
    std::uint64_t due = 0;
    for (const std::string_view run : runs) {
      for (std::size_t at = 0; at < run.size(); at += Seed::packed_bytes(shape.check_bytes)) {
        const Seed seed = Seed::read(run.data() + at);
        due = (due & UINT32_MAX) + step;
        if (due > UINT32_MAX && has_bits(seed.key, shape.bucket_bits)) visit(seed, shape.bucket_of(seed.key));
      }
    }
  };
  std::vector<std::uint32_t> starts(shape.buckets_in_section() + 1);
  for_each_kept([&](const Seed& /*seed*/, std::uint32_t bucket) { ++starts[bucket + 1]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  const std::uint64_t entries = starts.back();
  Bytes section(bytes_of<std::uint32_t>(starts));
  section.resize(shape.fixed_bytes() + entries * shape.check_bytes + entries * shape.place_bits / 8);
  char* const checks = section.data() + start_bytes(shape);
  char* const places = checks + entries * shape.check_bytes;
  std::vector<std::uint32_t> next_entries = starts;
  for_each_kept([&](const Seed& seed, std::uint32_t bucket) {
    const std::uint64_t entry = next_entries[bucket]++;
    const std::uint64_t first = starts[bucket];
    for (std::size_t row = 0; row < shape.check_bytes; ++row)
      checks[first * shape.check_bytes + row * (starts[bucket + 1] - first) + entry - first] = seed.check >> 8 * row;
    const std::uint64_t bit = entry * shape.place_bits;
    std::uint64_t word = 0;
    std::memcpy(&word, places + bit / 8, sizeof word);
    word |= seed.place.code() << bit % 8;
    std::memcpy(places + bit / 8, &word, sizeof word);
  });
  return section;
}

}  // namespace ncdseq::engines::dna
