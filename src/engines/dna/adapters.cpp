#include <algorithm>
#include <bitset>
#include <unordered_map>

#include "engines/dna/masks.hpp"
#include "ncdseq/support/range.hpp"

namespace ncdseq::engines::dna {
namespace {

struct Adapter {
  std::string_view letters;
  std::size_t reach;  ///< The bases from its start that are not the organism's.
};

/// Once a short read has run off its fragment, nothing in it is the organism's. No such read is longer than this.
constexpr std::size_t kRestOfRead = 300;

// As their makers publish them.
constexpr std::array kAdapters{
    Adapter{"AGATCGGAAGAGCACACGTCTGAACTCCAGTCAC", kRestOfRead},          // Illumina TruSeq, read 1
    Adapter{"AGATCGGAAGAGCGTCGTGTAGGGAAAGAGTGT", kRestOfRead},           // and read 2
    Adapter{"CTGTCTCTTATACACATCTCCGAGCCCACGAGAC", kRestOfRead},          // Nextera, read 1
    Adapter{"CTGTCTCTTATACACATCTGACGCTGCCGACGA", kRestOfRead},           // and read 2
    Adapter{"TGGAATTCTCGGGTGCCAAGGAACTCCAGTCAC", kRestOfRead},           // TruSeq small RNA
    Adapter{"ATCTCGTATGCCGTCTTCTGCTTG", kRestOfRead},                    // P7
    Adapter{"GTGTAGATCTCGGTGGTCGCCGTATCATT", kRestOfRead},               // P5
    Adapter{"AAGTCGGAGGCCAAGCGGTCTTAGGAAGACAA", kRestOfRead},            // MGI, read 1
    Adapter{"AAGTCGGATCGTAGCCATGTCGTTCTGTGAGCCAAGGAGTTG", kRestOfRead},  // and read 2
    Adapter{"AATGTACTTCGTTCAGTTACGTATTGCT", 0},                          // Nanopore ligation
    Adapter{"GTTTTCGCATTTATCGTGAAACGCTTTCGCGTTTTTCGTGCGCCGCTTCA", 0},    // Nanopore rapid
    Adapter{"ATCTCTCTCTTTTCCTCCTCCTCCGTTGTTGTTGTTGAGAGAGAT", 0},         // PacBio SMRTbell
};

constexpr std::size_t kAdapterSeedBases = 12;
/// Chance gives so good a match about once in 500 million bases.
constexpr int kLeastAdapterBits = 38;

/// The adapters' words, on both strands.
class AdapterIndex {
 public:
  struct Place {
    std::size_t adapter;
    std::size_t strand;
    std::size_t end;
  };

  AdapterIndex() {
    for (std::size_t adapter = 0; adapter < kAdapters.size(); ++adapter) {
      encode_strands(kAdapters[adapter].letters, strands[adapter]);
      for (const std::size_t strand : {0, 1}) {
        RollingWord<kAdapterSeedBases> word;
        for (const std::uint8_t base : strands[adapter][strand]) {
          word.push(base);
          if (!word.known()) continue;
          filter_.set(word.forward % filter_.size());
          places_[word.forward].push_back({adapter, strand, word.known_bases});
        }
      }
    }
  }

  [[nodiscard]] std::span<const Place> find(std::uint32_t word) const {
    if (!filter_[word % filter_.size()]) return {};
    const auto found = places_.find(word);
    return found == places_.end() ? std::span<const Place>() : found->second;
  }

  std::array<Strands, kAdapters.size()> strands;

 private:
  std::bitset<1 << 18> filter_;
  std::unordered_map<std::uint32_t, std::vector<Place>> places_;
};

/// Whether the adapter lies at `start`, which may be outside the bases.
bool holds_adapter(std::span<const std::uint8_t> bases, std::ptrdiff_t start, const Bases& adapter) {
  int best = 0;
  int run = 0;
  int compared = 0;
  for (auto at = std::max<std::ptrdiff_t>(start, 0); at < std::min(start + std::ssize(adapter), std::ssize(bases));
       ++at, ++compared) {
    run = std::max(0, run + (bases[at] == adapter[at - start] ? kMatchScore : kMismatchScore));
    best = std::max(best, run);
  }
  // One that an end cuts short must be exact.
  return best >= std::min(kLeastAdapterBits, kMatchScore * compared);
}

}  // namespace

void hide_adapters(std::span<std::uint8_t> bases) {
  static const AdapterIndex index;
  std::vector<Range> found;
  RollingWord<kAdapterSeedBases> word;
  for (std::ptrdiff_t end = 1; end <= std::ssize(bases); ++end) {
    word.push(bases[end - 1]);
    if (!word.known()) continue;
    for (const auto& place : index.find(word.forward)) {
      const Bases& adapter = index.strands[place.adapter][place.strand];
      const std::ptrdiff_t start = end - static_cast<std::ptrdiff_t>(place.end);
      const auto reach = static_cast<std::ptrdiff_t>(std::max(kAdapters[place.adapter].reach, adapter.size()));
      const std::ptrdiff_t first = place.strand == 0 ? start : start + std::ssize(adapter) - reach;
      const Range hidden{static_cast<std::uint64_t>(std::max<std::ptrdiff_t>(first, 0)),
                         std::min<std::uint64_t>(first + reach, bases.size())};
      if ((found.empty() || found.back() != hidden) && holds_adapter(bases, start, adapter)) found.push_back(hidden);
    }
  }
  for (const Range range : found) std::fill_n(&bases[range.begin], range.size(), kUnknownBase);
}

}  // namespace ncdseq::engines::dna
