// A packed part is a header (a tag, then each array's size in bytes) and the arrays, each padded to whole cache lines.

#include "engines/dna/part.hpp"

#include <cstring>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>

namespace ncdseq::engines::dna {
namespace {

// Raise the low digits whenever the layout or a setting of training changes. The other byte order fails to match too.
constexpr std::uint64_t kFormatTag = 0x6e6364'646e61'0002;

template <class Arrays>
auto arrays_of(Arrays& part) {
  return std::tie(part.kind, part.lengths, part.context_tiles, part.context_rows, part.packed_bases, part.base_starts,
                  part.base_seeds.starts, part.base_seeds.entries, part.residues, part.residue_starts,
                  part.residue_seeds.starts, part.residue_seeds.entries, part.sketches, part.gene_residues,
                  part.gene_bases);
}

template <class Arrays, class Visit>
void for_each_array(Arrays& part, Visit visit) {
  std::size_t index = 0;
  std::apply([&](auto&... arrays) { (visit(arrays, index++), ...); }, arrays_of(part));
}

struct Header {
  std::uint64_t tag;
  std::array<std::uint64_t, std::tuple_size_v<decltype(arrays_of(std::declval<Part&>()))>> array_bytes;
};

// Earlier parts have two arrays fewer. The padding of their header reads as two empty ones.
static_assert(sizeof(Header) == 2 * kRowBytes);

constexpr std::size_t padded(std::size_t bytes) { return (bytes + kRowBytes - 1) / kRowBytes * kRowBytes; }

void require(bool valid) {
  if (!valid) throw std::invalid_argument("the DNA model is damaged, or was built by another version");
}

}  // namespace

template <class Block>
Block pack_part(PartDraft draft) {
  Header header{kFormatTag, {}};
  std::size_t total_bytes = padded(sizeof header);
  for_each_array(draft, [&](const auto& array, std::size_t index) {
    header.array_bytes[index] = std::span(array).size_bytes();
    total_bytes += padded(header.array_bytes[index]);
  });

  Block bytes;
  bytes.reserve(total_bytes);
  const auto append = [&](std::span<const std::byte> more) {
    const auto* const first = reinterpret_cast<const typename Block::value_type*>(more.data());
    bytes.insert(bytes.end(), first, first + more.size());
    bytes.resize(padded(bytes.size()));
  };
  append(std::as_bytes(std::span(&header, 1)));
  for_each_array(draft, [&](auto& array, std::size_t) {
    append(std::as_bytes(std::span(array)));
    array = std::decay_t<decltype(array)>();
  });
  return bytes;
}

template std::string pack_part(PartDraft);
template std::vector<std::byte> pack_part(PartDraft);

Part view_part(std::span<const std::byte> bytes) {
  Header header{};
  std::size_t offset = padded(sizeof header);
  require(bytes.size() >= offset && bytes.size() % kRowBytes == 0);
  std::memcpy(&header, bytes.data(), sizeof header);
  require(header.tag == kFormatTag);

  Part part;
  for_each_array(part, [&]<class T>(std::span<const T>& array, std::size_t index) {
    const std::uint64_t array_bytes = header.array_bytes[index];
    require(array_bytes <= bytes.size() - offset);
    array = {reinterpret_cast<const T*>(bytes.data() + offset), array_bytes / sizeof(T)};
    offset += padded(array_bytes);
  });
  require(offset == bytes.size() && part.kind.size() == 1);
  return part;
}

}  // namespace ncdseq::engines::dna
