#pragma once

#include <isa-l/igzip_lib.h>

#include <memory>
#include <string>
#include <string_view>

#include "ncdseq/support/file.hpp"

namespace ncdseq::sequence {

/// A file's bytes, inflated if they are gzip. libarchive ignores gzip's checksum, and both it and zlib's gzread take a
/// member with a damaged start for the end of the file. Here every byte must belong to a sound member.
class Gunzip {
 public:
  explicit Gunzip(File file) : file_(std::move(file)) {}

  /// The next bytes, valid until the next call; none at the end. The bytes before a fault come before its DamagedData.
  std::string_view read();

  [[nodiscard]] std::uint64_t bytes_read() const { return bytes_read_; }
  /// Where the member that gave the last bytes starts. Both count from where the file stood at first.
  [[nodiscard]] std::uint64_t member_offset() const { return member_offset_; }

  static constexpr std::size_t kBufferBytes = 128 << 10;

 private:
  enum class Stage { kUnread, kNotGzip, kBetweenMembers, kHeader, kBody };
  struct Buffers {
    inflate_state inflater;
    char packed[kBufferBytes];
    char inflated[2 * kBufferBytes];
  };

  bool fill();
  std::string_view inflate_some();

  File file_;
  std::unique_ptr<Buffers> buffers_{new Buffers};  // Not zeroed: a folder may hold many small files.
  isal_gzip_header header_{};
  Stage stage_ = Stage::kUnread;
  std::string_view unread_;
  std::string fault_;
  std::uint64_t bytes_read_ = 0;
  std::uint64_t member_offset_ = 0;
};

}  // namespace ncdseq::sequence
