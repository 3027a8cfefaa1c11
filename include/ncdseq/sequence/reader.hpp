#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ncdseq/sequence/input.hpp"
#include "ncdseq/support/range.hpp"

namespace ncdseq::sequence {

inline constexpr std::size_t kMaxRecordBases = 900'000'000;
inline constexpr std::size_t kMaxIdBytes = 4096;
inline constexpr std::size_t kMaxHeaderBytes = 16 << 20;

struct Record {
  std::string id;           ///< The header's first word, byte for byte.
  std::string description;  ///< The rest of the header.
  std::string bases;        ///< Upper-case IUPAC codes, with T for U, N for X, and no gaps.
};

/// Streams FASTA, FASTQ or BAM. Anything else is an InputError that names the file, the record and the cause.
class Reader {
 public:
  explicit Reader(const Source& source) : name_(source.name), input_(source.path), lines_(input_) {}

  /// Of a part of the file `name` that starts with a record. Its messages count the records from there.
  Reader(std::string name, Input::Text text) : name_(std::move(name)), input_(std::move(text)), lines_(input_) {}

  /// Fills `record`, or returns false at the end.
  bool next(Record& record);

  /// From now on, a record's bases go to `take` whenever a megabyte has gathered, and the record keeps only the last.
  void divert_long_records(std::function<void(std::string_view)> take) { take_bases_ = std::move(take); }
  /// Refuses a longer record, as one that the memory limit has no room for.
  void limit_bases(std::size_t most) { most_bases_ = most; }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::uint64_t records_read() const { return records_read_; }
  /// Where the last record lies in the text, with any blank lines and comments before it.
  [[nodiscard]] Range record_bytes() const { return {record_offset_, lines_.offset()}; }
  [[nodiscard]] bool is_fastq() const { return marker_ == '@'; }

 private:
  bool read_header(Record& record);
  void read_fasta(Record& record);
  void read_fastq(Record& record);
  /// Takes at once the three lines that follow most headers: upper-case bases, a '+' and as many qualities.
  bool read_usual_fastq(Record& record);
  /// Returns how many letters and gaps the line had.
  std::size_t read_bases(Record& record);
  /// Keeps a long record within the limits as it grows.
  void make_room(Record& record);
  void enter_banner();
  std::size_t read_qualities(const Record& record);
  [[noreturn]] void fail(const Record& record, std::string_view cause);
  [[noreturn]] void refuse_record(const Record& record, std::string_view cause) const;

  std::string name_;
  Input input_;
  LineReader lines_;
  char marker_ = 0;
  bool in_banner_ = false;
  std::function<void(std::string_view)> take_bases_;
  std::size_t diverted_bases_ = 0;
  std::size_t most_bases_ = kMaxRecordBases;
  std::uint64_t records_read_ = 0;
  std::uint64_t record_offset_ = 0;
};

}  // namespace ncdseq::sequence
