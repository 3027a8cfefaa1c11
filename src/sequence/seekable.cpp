#include "sequence/seekable.hpp"

#include <algorithm>
#include <deque>

#include "sequence/framing.hpp"
#include "sequence/gunzip.hpp"

namespace ncdseq::sequence {
namespace {

using Form = Portion::Form;

constexpr std::uint64_t kBlockBytes = 1 << 16;
constexpr std::uint64_t kEnd = Extent::kEndOfLane;
constexpr std::size_t kGlanceBytes = 8 << 10;
constexpr std::size_t kBgzfHeaderBytes = 16;

bool is_bgzf_header(std::string_view bytes) {
  return bytes.size() >= kBgzfHeaderBytes && bytes.starts_with("\x1F\x8B\x08\x04") &&
         bytes.substr(10, 6) == std::string_view("\x06\0BC\x02\0", 6);
}

std::string read_at(File& file, std::uint64_t offset, std::size_t size) {
  std::string bytes(size, '\0');
  file.seek(offset);
  bytes.resize(file.read(bytes.data(), size));
  return bytes;
}

/// Some text of one block. A BGZF file may hold other gzip members too, whose text goes on past `kBlockBytes`.
struct Stretch {
  std::uint64_t block = 0;
  std::uint64_t within = 0;
  std::string_view text;
};

/// Reads the text at some offsets, in stretches.
class Cursor {
 public:
  Cursor(const std::string& path, Form form, Range offsets, std::size_t read_bytes)
      : file_(File::input(path)), first_block_(offsets.begin / kBlockBytes), offsets_(offsets) {
    last_.block = first_block_;
    if (form == Form::kBgzfFile) {
      file_.seek(first_block_);
      gunzip_.emplace(std::move(file_));
    } else {
      last_.within = offsets.begin % kBlockBytes;
      file_.seek(first_block_ + last_.within);
      buffer_.resize(read_bytes);
    }
  }

  /// Without text at the end.
  Stretch next() {
    while (!ended_) {
      Stretch stretch = gunzip_ ? inflate(*gunzip_) : read();
      const std::uint64_t last_block = offsets_.end / kBlockBytes;
      if (stretch.block >= last_block) {
        const std::uint64_t end = stretch.block == last_block ? offsets_.end % kBlockBytes : 0;
        stretch.text = stretch.text.substr(0, end - std::min(end, stretch.within));
        ended_ = stretch.within + stretch.text.size() >= end;
      }
      if (stretch.text.empty()) break;
      if (const std::uint64_t begin = offsets_.begin % kBlockBytes; stretch.block == first_block_) {
        const std::size_t early = std::min<std::uint64_t>(begin - std::min(begin, stretch.within), stretch.text.size());
        stretch = {stretch.block, stretch.within + early, stretch.text.substr(early)};
      }
      if (!stretch.text.empty()) return stretch;
    }
    ended_ = true;
    return {};
  }

 private:
  Stretch read() {
    last_.within += last_.text.size();
    if (last_.within == kBlockBytes) last_ = {last_.block + kBlockBytes, 0, {}};
    const std::size_t size = file_.read(buffer_.data(), std::min(buffer_.size(), kBlockBytes - last_.within));
    last_.text = std::string_view(buffer_).substr(0, size);
    return last_;
  }

  Stretch inflate(Gunzip& gunzip) {
    const std::string_view text = gunzip.read();
    const std::uint64_t block = first_block_ + gunzip.member_offset();
    return last_ = {block, block == last_.block ? last_.within + last_.text.size() : 0, text};
  }

  File file_;
  std::optional<Gunzip> gunzip_;
  std::string buffer_;
  std::uint64_t first_block_;
  Range offsets_;
  Stretch last_;
  bool ended_ = false;
};

/// The text from an offset on, for as far as it takes to find something.
class TextWindow {
 public:
  TextWindow(const std::string& path, Form form, std::uint64_t offset)
      : cursor_(path, form, {offset, kEnd}, kGlanceBytes) {}

  [[nodiscard]] std::string_view text() const { return std::string_view(text_).substr(dropped_); }
  [[nodiscard]] bool is_at_end() const { return is_at_end_; }
  void drop(std::size_t bytes) { dropped_ += bytes; }

  /// Doubles the text.
  void grow() {
    text_.erase(0, dropped_);
    start_ += std::exchange(dropped_, 0);
    for (const std::size_t wanted = std::max(2 * text_.size(), kGlanceBytes); text_.size() < wanted && !is_at_end_;) {
      const Stretch stretch = cursor_.next();
      is_at_end_ = stretch.text.empty();
      marks_.push_back({start_ + text_.size(), stretch.block, stretch.within});
      text_ += stretch.text;
    }
    while (marks_.size() > 1 && marks_[1].start <= start_) marks_.pop_front();
  }

  /// Of the text's first byte, if that has one.
  [[nodiscard]] std::optional<std::uint64_t> offset() const {
    const Mark& mark = *std::prev(std::ranges::upper_bound(marks_, start_ + dropped_, {}, &Mark::start));
    const std::uint64_t within = mark.within + (start_ + dropped_ - mark.start);
    return within < kBlockBytes ? std::optional(mark.block * kBlockBytes + within) : std::nullopt;
  }

 private:
  struct Mark {
    std::uint64_t start;
    std::uint64_t block;
    std::uint64_t within;
  };
  Cursor cursor_;
  std::string text_;
  std::uint64_t start_ = 0;
  std::size_t dropped_ = 0;
  std::deque<Mark> marks_;
  bool is_at_end_ = false;
};

class OffsetCutter final : public LaneCutter {
 public:
  OffsetCutter(const std::string& path, Portion model, Range file_bytes)
      : path_(path), file_(File::input(path)), next_(std::move(model)) {
    offset_ = file_bytes.begin == 0 ? 0 : find_record(file_bytes.begin);
    end_ = find_record(file_bytes.end);
  }

  std::uint64_t offset() override { return offset_; }
  bool is_done() override { return offset_ >= end_; }
  double file_offset() override {
    if (offset_ == kEnd) return static_cast<double>(next_.stamp.size);
    const std::uint64_t place = offset_ / kBlockBytes + (is_bgzf() ? 0 : offset_ % kBlockBytes);
    return static_cast<double>(place);
  }

  Portion cut(Allowance& allowance, std::uint64_t limit) override {
    const Allowance density = measure_density();
    const double bytes = std::min(allowance.queries / density.queries, allowance.bases / density.bases);
    const double begin = file_offset();
    const auto target = static_cast<std::uint64_t>(std::min<double>(begin + 1 + bytes, next_.stamp.size));
    Portion portion = advance_to(std::min({find_record(target), limit, end_}));
    allowance.queries -= density.queries * (file_offset() - begin);
    allowance.bases -= density.bases * (file_offset() - begin);
    return portion;
  }

  void skip_to(std::uint64_t offset) override { offset_ = offset; }

  Extent sum_to(std::uint64_t offset) override {
    Portion portion = advance_to(offset);
    const Input::Text text = text_of(path_, portion, portion.extent.sums[0]);
    while (!text().empty()) continue;
    return portion.extent;
  }

 private:
  [[nodiscard]] bool is_bgzf() const { return next_.form == Form::kBgzfFile; }

  Portion advance_to(std::uint64_t end) {
    next_.extent.offsets = {std::exchange(offset_, end), end};
    return next_;
  }

  /// The queries and bases in a byte of the file, near the offset.
  Allowance measure_density() {
    TextWindow window(path_, next_.form, offset_);
    window.grow();
    std::string_view text = window.text();
    const auto text_bytes = static_cast<double>(text.size() + 1);
    double records = 1;
    while (const auto size = record_size(text, next_.is_fastq[0])) {
      text.remove_prefix(*size);
      ++records;
    }
    constexpr double kUsualInflation = 4;  // Of FASTA and FASTQ under gzip.
    const double inflation = is_bgzf() ? kUsualInflation : 1;
    return {inflation * records / text_bytes, inflation * share_of_bases(next_.is_fastq[0])};
  }

  /// The first record after the first line break from there on.
  std::uint64_t find_record(std::uint64_t file_offset) {
    const std::uint64_t from = offset_at(file_offset);
    if (from == kEnd) return kEnd;
    TextWindow window(path_, next_.form, from);
    for (;;) {
      std::size_t line_break = 0;
      while ((line_break = window.text().find('\n')) == std::string_view::npos) {
        if (window.is_at_end()) return kEnd;
        window.drop(window.text().size());
        window.grow();
      }
      window.drop(line_break + 1);
      std::optional<bool> is_header;
      while (!(is_header = starts_record(window.text(), next_.is_fastq[0], window.is_at_end()))) window.grow();
      if (const auto offset = *is_header ? window.offset() : std::nullopt) return *offset;
    }
  }

  /// In a BGZF file, that of the next block. Its header's ten fixed bytes do not arise by chance.
  std::uint64_t offset_at(std::uint64_t file_offset) {
    if (file_offset >= next_.stamp.size) return kEnd;
    if (!is_bgzf()) return file_offset / kBlockBytes * kBlockBytes * kBlockBytes + file_offset % kBlockBytes;
    for (; file_offset < next_.stamp.size; file_offset += kGlanceBytes) {
      const std::string bytes = read_at(file_, file_offset, kGlanceBytes + kBgzfHeaderBytes);
      for (std::size_t at = 0; (at = bytes.find('\x1F', at)) < kGlanceBytes; ++at) {
        if (is_bgzf_header(std::string_view(bytes).substr(at))) return (file_offset + at) * kBlockBytes;
      }
    }
    return kEnd;
  }

  std::string path_;
  File file_;
  Portion next_;
  std::uint64_t offset_ = 0;
  std::uint64_t end_ = kEnd;
};

}  // namespace

std::unique_ptr<LaneCutter> open_offset_cutter(const std::string& path, std::size_t lane, Range file_bytes) {
  Portion model{Form::kPlainFile, {lane, {}}, {}, {}, FileStamp::of(path)};
  File file = File::input(path);
  if (is_bgzf_header(read_at(file, 0, kBgzfHeaderBytes))) {
    // Without BGZF's empty last block, ordinary gzip may have been appended.
    constexpr std::uint64_t kLastBlockBytes = 28;
    const std::uint64_t last = model.stamp.size - std::min(model.stamp.size, kLastBlockBytes);
    if (!is_bgzf_header(read_at(file, last, kBgzfHeaderBytes))) return nullptr;
    model.form = Form::kBgzfFile;
  }
  TextWindow window(path, model.form, 0);
  window.grow();
  model.is_fastq[0] = window.text().starts_with('@');
  constexpr std::size_t kMostInspected = 16 << 20;
  std::optional<bool> is_header;
  while (!(is_header = starts_record(window.text(), model.is_fastq[0], window.is_at_end())) &&
         window.text().size() < kMostInspected)
    window.grow();
  if (!is_header.value_or(false)) return nullptr;
  return std::make_unique<OffsetCutter>(path, std::move(model), file_bytes);
}

Input::Text text_of(const std::string& path, const Portion& portion, TextSum& sum) {
  return [cursor = std::make_shared<Cursor>(path, portion.form, portion.extent.offsets, kBlockBytes), &sum] {
    const std::string_view text = cursor->next().text;
    sum.add(text);
    return text;
  };
}

}  // namespace ncdseq::sequence
