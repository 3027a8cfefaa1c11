#include "sequence/record_stream.hpp"

#include <utility>

#include "sequence/framing.hpp"

namespace ncdseq::sequence {
namespace {

constexpr std::size_t kSlabsAhead = 2;
constexpr std::size_t kMostSlabBytes = 2 << 20;
constexpr std::size_t kLargeRecordBytes = 8 << 20;

}  // namespace

RecordStream::RecordStream(const std::string& path, std::function<void()> on_large_record)
    : input_(path), on_large_record_(std::move(on_large_record)), slabs_(kSlabsAhead, [this] { return read_slab(); }) {}

std::optional<RecordStream::Slab> RecordStream::read_slab() {
  if (unread_.empty()) unread_ = input_.read();
  if (unread_.empty()) return std::nullopt;
  Slab slab{{}, {read_until_, input_.file_offset()}};
  read_until_ = slab.file_bytes.end;
  while (!unread_.empty() && input_.file_offset() == read_until_ && slab.text.size() < kMostSlabBytes) {
    slab.text += unread_;
    unread_ = input_.read();
  }
  return slab;
}

bool RecordStream::load() {
  const auto slab = slabs_.take(true);
  if (!slab) return false;
  text_.erase(0, taken_);
  start_ += std::exchange(taken_, 0);
  while (!marks_.empty() && marks_.front().text.end <= start_) marks_.pop_front();
  const std::uint64_t end = start_ + text_.size();
  marks_.push_back({{end, end + slab->text.size()}, slab->file_bytes});
  text_ += slab->text;
  return true;
}

// Framing starts over each time, so doubling keeps it linear.
bool RecordStream::load_as_much_again() {
  const std::size_t before = rest().size();
  if (before > kLargeRecordBytes) note_large_record();
  const std::size_t wanted =
      is_fastq_ || before > kLargeRecordBytes ? 2 * before : std::min(2 * before, kLargeRecordBytes);
  while (rest().size() <= wanted && load()) continue;
  return rest().size() > before;
}

void RecordStream::note_large_record() {
  if (on_large_record_) std::exchange(on_large_record_, nullptr)();
}

std::string_view RecordStream::take(const std::function<void(std::string_view)>& take_part) {
  std::size_t header = 0;
  if (offset() == 0) {
    while (!find_first_header(rest()) && load_as_much_again()) continue;
    header = find_first_header(rest()).value_or(rest().size());
    is_fastq_ = rest().substr(header).starts_with('@');
  }
  std::optional<std::size_t> size;
  std::size_t part_bytes = header + kLargeRecordBytes;
  while (!(size = record_size(rest().substr(header), is_fastq_))) {
    if (!is_fastq_ && rest().size() > part_bytes) {
      note_large_record();
      // The last byte stays, since it may be the line break before the next header.
      take_part(rest().substr(0, rest().size() - 1));
      taken_ = text_.size() - 1;
      header = 0;
      part_bytes = kMostSlabBytes / 4;
    }
    if (!load_as_much_again()) break;
  }
  const std::string_view record = size ? rest().substr(0, header + *size) : rest();
  taken_ += record.size();
  return record;
}

double RecordStream::file_offset() {
  while (marks_.front().text.end <= offset()) marks_.pop_front();
  const auto [text, file_bytes] = marks_.front();
  const double share = static_cast<double>(offset() - text.begin) / static_cast<double>(text.size());
  return static_cast<double>(file_bytes.begin) + share * static_cast<double>(file_bytes.size());
}

}  // namespace ncdseq::sequence
