// Packed links are their number, the links, and where each span's start.

#include "engines/dna/index/links.hpp"

#include <numeric>

namespace ncdseq::engines::dna {

Links::Links(std::string_view bytes) {
  std::uint64_t count = 0;
  bytes = unpack(bytes, count);
  links_ = values_in<Stored>(bytes).data();
  starts_ = values_in<std::uint32_t>(bytes.substr(count * sizeof(Stored)));
}

Bytes Links::pack(std::span<const Link> links) {
  const auto for_each_stored = [&](auto visit) {
    for (auto [leader, follower, length] : links) {
      for (std::uint64_t taken = 0; length > 0; length -= taken, leader += taken, follower = follower.after(taken)) {
        taken = std::min(length, kSpanBases - leader % kSpanBases);
        visit(leader / kSpanBases, Stored{follower.code(), leader % kSpanBases, taken});
      }
    }
  };
  std::vector<std::uint32_t> starts(2);
  for_each_stored([&](std::uint64_t span, Stored /*link*/) {
    starts.resize(std::max(starts.size(), span + 3));
    ++starts[span + 1];
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Stored> stored(starts.back());
  std::vector<std::uint32_t> next = starts;
  for_each_stored([&](std::uint64_t span, Stored link) { stored[next[span]++] = link; });
  return ncdseq::pack(stored).append(bytes_of<std::uint32_t>(starts));
}

std::uint64_t Links::packed_bytes(std::uint64_t stored_links, std::uint64_t end_position) {
  return (stored_links + 1) * sizeof(Stored) + (end_position / kSpanBases + 3) * sizeof(std::uint32_t);
}

}  // namespace ncdseq::engines::dna
