#include "ncdseq/reference/packed_references.hpp"

#include "ncdseq/support/error.hpp"

namespace ncdseq::reference {

PackedReferences::PackedReferences(const Layout& layout)
    : watch_("database", layout.path), file_(layout.path), model_parts_(layout.model_parts) {
  const auto part = [&](Range bytes) {
    if (bytes.end > file_.bytes().size()) refuse("{}: the database is truncated", layout.path);
    return file_.bytes().substr(bytes.begin, bytes.size());
  };
  if (part(layout.stamp) != pack(layout.digest)) {
    refuse("{}: the database was replaced during the run, or differs between nodes", layout.path);
  }
  segments_ = values_in<Segment>(part(layout.segments));
  bases_ = {part(layout.bases), values_in<OddRun>(part(layout.odd_runs))};
  sizes_ = values_in<std::uint32_t>(part(layout.sizes));
  model_ = part(layout.model);
  file_.prefer_huge_pages(model_);
}

std::size_t PackedReferences::first_segment(std::uint64_t reference) const {
  const auto before = [&](const Segment& segment) { return segment.first_reference + segment.count <= reference; };
  return std::partition_point(segments_.begin(), segments_.end(), before) - segments_.begin();
}

std::uint64_t PackedReferences::first_base(std::uint64_t reference) const {
  if (reference == count()) return segments_.back().bases_of(reference - 1).end;
  return segments_[first_segment(reference)].bases_of(reference).begin;
}

std::uint64_t PackedReferences::bases_in(Range references) const {
  return first_base(references.end) - first_base(references.begin);
}

void PackedReferences::unpack(Range references, Texts& texts) const {
  texts.letters.clear();
  texts.each.clear();
  // The views need the buffer to stay put: each record may add a joining N, and unpacking overshoots by a few bytes.
  std::size_t next = first_segment(references.begin);
  texts.letters.reserve(bases_in(references) + (first_segment(references.end) - next) + 16);
  for_each_reference(segments_, references, [&](std::uint64_t reference, std::size_t last) {
    const std::size_t start = texts.letters.size();
    for (; next < last; ++next) {
      if (segments_[next].first_reference != reference) continue;
      bases_.unpack(segments_[next].bases_of(reference), texts.letters);
      texts.letters += 'N';
    }
    bases_.unpack(segments_[last].bases_of(reference), texts.letters);
    texts.each.push_back(std::string_view(texts.letters).substr(start));
  });
}

void PackedReferences::release(Range references) const {
  file_.release(bases_.bytes_of({first_base(references.begin), first_base(references.end)}));
  if (!sizes_.empty()) file_.release(bytes_of(sizes_.subspan(references.begin, references.size())));
}

}  // namespace ncdseq::reference
