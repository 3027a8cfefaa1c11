#include "ncdseq/reference/assembly.hpp"

namespace ncdseq::reference {

// A segment keeps its offset within a byte, so that its bases are copied as bytes and never shifted.
Assembly::Assembly(const Stock& stock, const Draw& draw)
    : stock_(stock), picks_(draw.picks), catalogue_(stock.catalogue) {
  catalogue_.sampling = draw.sampling;
  const Record* previous = nullptr;
  for (const Pick& pick : picks_) {
    const Supply& supply = stock.supplies[pick.supply];
    const Record& record = catalogue_.records[supply.record];
    const bool joined = catalogue_.joins_genomes && previous != nullptr && previous->genome == record.genome &&
                        previous->label_row == record.label_row;
    const Range on_shelf = supply.on_shelf(pick.span());
    const std::uint64_t first_base = 4 * packed_bytes_ + on_shelf.begin % 4;
    const std::uint64_t identity =
        hash_bytes(catalogue_.genomes[record.genome].name, hash_bytes(record.id, record.digest));
    catalogue_.segments.push_back({catalogue_.reference_count() - (joined ? 1 : 0), first_base, identity, supply.record,
                                   pick.start, pick.length, pick.count});
    for (const OddRun& run : runs_in(stock.shelves[supply.shelf].odd, on_shelf)) {
      odd_.push_back({run.position - on_shelf.begin + first_base, run.length, run.letter});
    }
    packed_bytes_ = (first_base + on_shelf.size() + 3) / 4;
    previous = &record;
  }
}

void Assembly::copy_bases(const std::function<void(std::string_view)>& write) const {
  constexpr std::size_t kStepBytes = 4 << 20;
  std::optional<MappedFile> file;
  const Shelf* mapped = nullptr;
  const char* kept_from = nullptr;
  for (const Pick& pick : picks_) {
    const Supply& supply = stock_.supplies[pick.supply];
    const Shelf& shelf = stock_.shelves[supply.shelf];
    if (std::exchange(mapped, &shelf) != &shelf) kept_from = file.emplace(shelf.path).bytes().data();
    const std::string_view bytes =
        PackedBases{file->bytes().substr(shelf.offset), {}}.bytes_of(supply.on_shelf(pick.span()));
    for (std::size_t at = 0; at < bytes.size(); at += kStepBytes) {
      write(bytes.substr(at, kStepBytes));
      const char* reached = bytes.data() + at;
      if (reached >= kept_from + kStepBytes) file->release({std::exchange(kept_from, reached), reached});
    }
  }
}

std::optional<std::uint64_t> Assembly::earlier_reference(std::size_t segment) const {
  const Pick& pick = picks_[segment];
  const Supply& supply = stock_.supplies[pick.supply];
  if (!supply.first_reference) return std::nullopt;
  return *supply.first_reference + (pick.start - supply.span.begin) / pick.length;
}

}  // namespace ncdseq::reference
