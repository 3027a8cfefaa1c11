// A section is where each bucket starts, then the check bytes, then the places at `place_bits` each.

#include "engines/dna/index/seed_table.hpp"

#include <algorithm>
#include <numeric>

namespace ncdseq::engines::dna {
namespace {

std::size_t start_bytes(const TableShape& shape) { return (shape.buckets_in_section() + 1) * sizeof(std::uint32_t); }

struct Entry {
  Place place;
  std::uint64_t check;
};

class SectionWriter {
 public:
  SectionWriter(const TableShape& shape, std::span<const std::uint32_t> starts) : shape_(shape) {
    const std::uint64_t entries = starts.back();
    bytes_.resize(shape.fixed_bytes() + entries * shape.check_bytes + entries * shape.place_bits / 8);
    checks_ = std::ranges::copy(bytes_of(starts), bytes_.data()).out;
    places_ = checks_ + entries * shape.check_bytes;
  }

  void add_bucket(std::span<const Entry> entries) {
    char* checks = checks_;
    for (std::size_t row = 0; row < shape_.check_bytes; ++row)
      checks = std::ranges::transform(entries, checks, [=](Entry entry) {
                 return static_cast<char>(entry.check >> 8 * row);
               }).out;
    checks_ = checks;
    // In locals, since bytes that are written could be anything's.
    auto [places, word, bits] = std::tuple(places_, pending_, pending_bits_);
    for (const std::uint32_t place_bits = shape_.place_bits; const Entry entry : entries) {
      word |= entry.place.code() << bits;
      bits += place_bits;
      std::memcpy(places, &word, sizeof word);
      places += bits / 8;
      word >>= bits / 8 * 8;
      bits %= 8;
    }
    std::tie(places_, pending_, pending_bits_) = std::tuple(places, word, bits);
  }

  Bytes finish() && { return std::move(bytes_); }

 private:
  TableShape shape_;
  Bytes bytes_;
  char* checks_;
  char* places_;
  std::uint64_t pending_ = 0;  // The bits of the byte at `places_`.
  std::uint32_t pending_bits_ = 0;
};

}  // namespace

std::uint64_t TableShape::fixed_bytes() const { return start_bytes(*this) + kCheckPaddingBytes + 1; }

SeedSection::SeedSection(const TableShape& shape, std::string_view bytes)
    : shape_(shape),
      bytes_(bytes),
      starts_(values_in<std::uint32_t>(bytes).data()),
      checks_(values_in<std::uint8_t>(bytes).data() + start_bytes(shape)),
      places_(checks_ + std::size_t{starts_[shape.buckets_in_section()]} * shape.check_bytes) {}

Bytes pack_section(const TableShape& shape, std::span<const std::vector<std::string_view>> files, double kept_share) {
  const auto step = static_cast<std::uint64_t>(kept_share * 0x1p32);
  const auto for_each_kept = [&](std::span<const std::string_view> runs, auto visit) {
    const std::size_t seed_bytes = Seed::packed_bytes(shape.check_bytes);
    std::uint64_t due = 0;
    for (const std::string_view run : runs) {
      for (std::size_t at = 0; at < run.size(); at += seed_bytes) {
        const Seed seed = Seed::read(run.data() + at);
        due = (due & UINT32_MAX) + step;
        if (due > UINT32_MAX && has_bits(seed.key, shape.bucket_bits)) visit(seed, shape.bucket_of(seed.key));
      }
    }
  };
  std::vector<std::uint32_t> starts(shape.buckets_in_section() + 1);
  for (const auto& runs : files)
    for_each_kept(runs, [&](const Seed& /*seed*/, std::uint32_t bucket) { ++starts[bucket + 1]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  // A file's seeds are sorted by themselves, so that few cache lines are being filled at a time.
  SectionWriter writer(shape, starts);
  std::vector<std::uint32_t> next_entries = starts;
  std::vector<Entry> entries;
  const std::size_t buckets_in_file = shape.buckets_in_section() / files.size();
  for (std::size_t file = 0; file < files.size(); ++file) {
    const std::span<const std::uint32_t> own = std::span(starts).subspan(file * buckets_in_file, buckets_in_file + 1);
    entries.resize(std::max<std::size_t>(entries.size(), own.back() - own[0]));
    for_each_kept(files[file], [&](const Seed& seed, std::uint32_t bucket) {
      Entry& entry = entries[next_entries[bucket]++ - own[0]];
      entry = {seed.place, seed.check};
      prefetch(&entry + 4);
    });
    for (std::size_t bucket = 0; bucket < buckets_in_file; ++bucket)
      writer.add_bucket(std::span(entries).subspan(own[bucket] - own[0], own[bucket + 1] - own[bucket]));
  }
  return std::move(writer).finish();
}

}  // namespace ncdseq::engines::dna
