#pragma once

#include <deque>

#include "ncdseq/sequence/input.hpp"
#include "ncdseq/support/prefetcher.hpp"
#include "ncdseq/support/range.hpp"

namespace ncdseq::sequence {

/// The text of a file's records, one at a time. A thread of its own reads and decompresses the file.
class RecordStream {
 public:
  /// `on_large_record` is called once, before a record of many megabytes is gathered.
  RecordStream(const std::string& path, std::function<void()> on_large_record);

  /// The next record, valid until the next call of anything; empty at the end. Of a FASTA record of many megabytes it
  /// is only the end, and `take_part` gets the parts before that.
  std::string_view take(const std::function<void(std::string_view)>& take_part);
  [[nodiscard]] bool is_at_end() { return rest().empty() && !load(); }
  [[nodiscard]] bool is_fastq() const { return is_fastq_; }
  /// Of the next record, in the text.
  [[nodiscard]] std::uint64_t offset() const { return start_ + taken_; }
  /// The same in the file as it lies on disk, by interpolation. The stream must not be at its end.
  [[nodiscard]] double file_offset();

 private:
  /// The text that some bytes of the file gave.
  struct Slab {
    std::string text;
    Range file_bytes;
  };
  struct Mark {
    Range text;
    Range file_bytes;
  };

  std::optional<Slab> read_slab();
  bool load();
  bool load_as_much_again();
  void note_large_record();
  [[nodiscard]] std::string_view rest() const { return std::string_view(text_).substr(taken_); }

  // The reading thread's.
  Input input_;
  std::string_view unread_;
  std::uint64_t read_until_ = 0;

  std::function<void()> on_large_record_;
  std::string text_;
  std::uint64_t start_ = 0;
  std::size_t taken_ = 0;
  std::deque<Mark> marks_;
  bool is_fastq_ = false;
  Prefetcher<Slab> slabs_;
};

}  // namespace ncdseq::sequence
