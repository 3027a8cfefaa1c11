#include "ncdseq/database/assembly.hpp"

namespace ncdseq::database {

// A segment keeps its offset within a byte, so that its bases are copied as bytes and never shifted.
Assembly::Assembly(const RecordPool& pool, const Draw& draw)
    : pool_(pool), picks_(draw.picks), catalogue_(pool.catalogue) {
  catalogue_.sampling = draw.sampling;
  const Record* previous = nullptr;
  for (const Pick& pick : picks_) {
    const RecordSpan& record_span = pool.spans[pick.record_span];
    const Record& record = catalogue_.records[record_span.record];
    const bool joined = catalogue_.joins_genomes && previous != nullptr && previous->genome == record.genome &&
                        previous->label_row == record.label_row;
    const Range in_packed_file = record_span.in_packed_file(pick.span());
    const std::uint64_t first_base = 4 * packed_bytes_ + in_packed_file.begin % 4;
    const std::uint64_t identity =
        hash_bytes(catalogue_.genomes[record.genome].name, hash_bytes(record.id, record.digest));
    catalogue_.segments.push_back({catalogue_.reference_count() - (joined ? 1 : 0), first_base, identity,
                                   record_span.record, pick.start, pick.length, pick.count});
    for (const OddRun& run : runs_in(pool.packed_files[record_span.packed_file].odd, in_packed_file)) {
      odd_.push_back({run.position - in_packed_file.begin + first_base, run.length, run.letter});
    }
    packed_bytes_ = (first_base + in_packed_file.size() + 3) / 4;
    previous = &record;
  }
}

void Assembly::copy_bases(const std::function<void(std::string_view)>& write) const {
  constexpr std::size_t kStepBytes = 4 << 20;
  std::optional<MappedFile> file;
  const PackedFile* mapped = nullptr;
  const char* kept_from = nullptr;
  for (const Pick& pick : picks_) {
    const RecordSpan& record_span = pool_.spans[pick.record_span];
    const PackedFile& packed_file = pool_.packed_files[record_span.packed_file];
    if (std::exchange(mapped, &packed_file) != &packed_file) kept_from = file.emplace(packed_file.path).bytes().data();
    const std::string_view bytes = PackedBases{file.value().bytes().substr(packed_file.offset), {}}.bytes_of(
        record_span.in_packed_file(pick.span()));
    for (std::size_t at = 0; at < bytes.size(); at += kStepBytes) {
      write(bytes.substr(at, kStepBytes));
      const char* reached = bytes.data() + at;
      if (reached >= kept_from + kStepBytes) file.value().release({std::exchange(kept_from, reached), reached});
    }
  }
}

std::optional<std::uint64_t> Assembly::earlier_reference(std::size_t segment) const {
  const Pick& pick = picks_[segment];
  const RecordSpan& record_span = pool_.spans[pick.record_span];
  if (!record_span.first_reference) return std::nullopt;
  return *record_span.first_reference + (pick.start - record_span.span.begin) / pick.length;
}

}  // namespace ncdseq::database
