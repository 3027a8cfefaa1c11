#include "ncdseq/database/packed_references.hpp"

#include "ncdseq/support/error.hpp"

namespace ncdseq::database {

namespace {

constexpr std::size_t kBlockBytes = 1 << 20;

}  // namespace

PackedReferences::PackedReferences(const Layout& layout)
    : watch_("database", layout.path), file_(layout.path), model_parts_(layout.model_parts), path_(layout.path) {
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
  if (!model_.empty()) file_.prefer_huge_pages(bases_.bytes);
  for (const Range array : layout.checked_arrays()) {
    for (std::uint64_t at = 0; at < array.size(); at += kBlockBytes)
      blocks_.push_back(part(array).substr(at, kBlockBytes));
  }
  std::ranges::sort(blocks_, {}, [](std::string_view block) { return block.data(); });
  block_sums_ = values_in<std::uint64_t>(part(layout.block_sums));
  if (!block_sums_.empty() && block_sums_.size() != blocks_.size())
    refuse("{}: the file is truncated or damaged", path_);
  is_checked_ = std::vector<std::atomic<bool>>(block_sums_.size());
  checked(bytes_of(bases_.odd));
}

std::string_view PackedReferences::checked(std::string_view part) const {
  const auto end_of = [](std::string_view bytes) { return bytes.data() + bytes.size(); };
  std::size_t block = std::ranges::upper_bound(blocks_, part.data(), {}, end_of) - blocks_.begin();
  for (; !part.empty() && block < block_sums_.size() && blocks_[block].data() < end_of(part); ++block) {
    if (is_checked_[block]) continue;
    if (crc_of(blocks_[block]) != block_sums_[block]) refuse("{}: the file is truncated or damaged", path_);
    is_checked_[block] = true;
  }
  return part;
}

std::vector<std::uint64_t> PackedReferences::sum_blocks() const {
  std::vector<std::uint64_t> sums;
  for (const std::string_view block : blocks_) {
    sums.push_back(crc_of(block));
    file_.release(block);
  }
  return sums;
}

std::span<const std::uint32_t> PackedReferences::sizes(Range references) const {
  return values_in<std::uint32_t>(checked(bytes_of(sizes_.subspan(references.begin, references.size()))));
}

const PackedBases& PackedReferences::bases() const {
  for (std::size_t at = 0; at < bases_.bytes.size() && !block_sums_.empty(); at += kBlockBytes)
    file_.release(checked(bases_.bytes.substr(at, kBlockBytes)));
  return bases_;
}

std::string PackedReferences::bases_at(Range positions) const {
  std::string letters;
  const std::string_view bytes = checked(bases_.bytes_of(positions));
  bases_.unpack(positions, letters);
  file_.release(bytes);
  return letters;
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
  checked(bases_.bytes_of({first_base(references.begin), first_base(references.end)}));
  texts.letters.clear();
  texts.each.clear();
  if (references.empty()) return;
  std::size_t next = first_segment(references.begin);
  const auto touched = segments_.subspan(next, find_segment(segments_, references.end - 1) + 1 - next);
  if (std::ranges::adjacent_find(touched, {}, &Segment::first_reference) == touched.end()) {
    const Range all{first_base(references.begin), touched.back().bases_of(references.end - 1).end};
    bases_.unpack(all, texts.letters);
    return for_each_reference(segments_, references, [&](std::uint64_t reference, std::size_t segment) {
      const Range own = segments_[segment].bases_of(reference);
      texts.each.emplace_back(texts.letters.data() + (own.begin - all.begin), own.size());
    });
  }
  // The views need the buffer to stay put: each record may add a joining N, and unpacking overshoots by a few bytes.
  texts.letters.reserve(bases_in(references) + touched.size() + 16);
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

}  // namespace ncdseq::database
