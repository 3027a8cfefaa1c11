#pragma once

// Scratch files that end in their own checksum, so that a torn or damaged one is recomputed and never trusted.

#include <optional>
#include <string>
#include <string_view>

#include "ncdseq/support/file.hpp"

namespace ncdseq {

/// A file that replaces earlier work must reach the disk first. One that can be made again need not wait for it.
enum class Durability { kSynced, kRemade };

/// Writes a sealed file, which appears whole or not at all.
class SealedWriter {
 public:
  explicit SealedWriter(const std::string& path);
  void write(std::string_view bytes);
  [[nodiscard]] std::uint64_t size() const { return size_; }
  void seal(Durability durability);

 private:
  void flush();

  Draft draft_;
  File file_;
  std::string buffer_;
  std::uint64_t size_ = 0;
  std::uint64_t checksum_ = 0;
};

void write_sealed(const std::string& path, std::string_view bytes, Durability durability = Durability::kSynced);

/// Whether the file exists and matches its checksum.
bool is_sealed(const std::string& path);

/// What was written to a sealed file, without the checksum.
std::string_view sealed_content(const MappedFile& file);

/// The content, unless the file is missing or damaged.
std::optional<std::string> read_sealed(const std::string& path);

}  // namespace ncdseq
