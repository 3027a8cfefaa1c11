#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "ncdseq/support/error.hpp"
#include "ncdseq/support/fields.hpp"

namespace ncdseq::sequence {

/// A user's input. `name` is what they typed; `path` differs from it where a pipe was copied to disk.
struct Source {
  std::string name;
  std::string path;

  Source() = default;
  Source(const std::string& typed) : name(typed), path(typed) {}  // NOLINT(google-explicit-constructor)
  NCDSEQ_FIELDS(name, path)
};

/// Data that ends early or fails its checksum. The reader above adds the file and the record.
class DamagedData : public InputError {
 public:
  explicit DamagedData(const std::string& cause) : InputError("the data is truncated or corrupt (" + cause + ")") {}
};

/// The bytes of a file or pipe, decompressed if its content is gzip, bzip2, xz or zstd. BAM comes as FASTQ.
class Input {
 public:
  enum class Kind { kPlain, kArchive };

  /// Gives the next bytes, valid until the next call; none at the end.
  using Text = std::function<std::string_view()>;

  explicit Input(const std::string& path, Kind kind = Kind::kPlain);
  /// Of text that needs no decompressing.
  explicit Input(Text text);
  ~Input();

  /// Moves to the next member of a tar or zip archive, and gives its name.
  std::optional<std::string> next_member();

  /// The next bytes, valid until the next call; none at the end.
  std::string_view read();

  /// Reads on a little and throws any DamagedData, since corrupt data is often garbled before its checksum fails.
  void look_for_damage();
  /// How much of the file itself has been read.
  [[nodiscard]] std::uint64_t file_offset() const;

 private:
  struct State;
  std::string_view read_block();

  std::unique_ptr<State> state_;
  Text text_;
};

/// Cuts an input into lines.
class LineReader {
 public:
  explicit LineReader(Input& input) : input_(input) {}

  /// The first byte of the next line, or -1 at the end.
  int peek() { return fill() ? static_cast<unsigned char>(rest_.front()) : -1; }

  /// The next line without its line feed, valid until the next call. A line over `limit` bytes is cut soon after it.
  std::string_view line(std::size_t limit) {
    const std::size_t end = rest_.find('\n');
    if (end == std::string_view::npos) return gather_line(limit);
    return std::exchange(rest_, rest_.substr(end + 1)).substr(0, end);
  }

  /// How many bytes have been taken.
  [[nodiscard]] std::uint64_t offset() const { return bytes_read_ - rest_.size(); }
  /// What is read but not yet taken: a parser may take a whole record from it at once, and `skip` that.
  [[nodiscard]] std::string_view buffered() const { return rest_; }
  void skip(std::size_t bytes) { rest_.remove_prefix(bytes); }

  /// Gives the next line to `take` in pieces, so that a chromosome on one line is never held twice.
  template <class Take>
  void line_in_pieces(Take take) {
    while (fill()) {
      const std::size_t end = rest_.find('\n');
      take(rest_.substr(0, end));
      rest_.remove_prefix(end == std::string_view::npos ? rest_.size() : end + 1);
      if (end != std::string_view::npos) return;
    }
  }

 private:
  bool fill() {
    if (rest_.empty()) bytes_read_ += (rest_ = input_.read()).size();
    return !rest_.empty();
  }
  std::string_view gather_line(std::size_t limit);

  Input& input_;
  std::string_view rest_;
  std::string line_;
  std::uint64_t bytes_read_ = 0;
};

}  // namespace ncdseq::sequence
