#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace ncdseq::sequence {

/// Nothing in a build without it, which refuses BAM.
std::optional<std::string> htslib_version();

/// The reads of a BAM file as FASTQ text: each read once, as it was sequenced, and mates marked /1 and /2.
class BamText {
 public:
  /// What the inflated file starts with.
  static constexpr std::string_view kMagic = "BAM\1";

  explicit BamText(const std::string& path);
  ~BamText();

  /// The next records, valid until the next call; none at the end. Those before a fault come before its DamagedData.
  std::string_view read();
  [[nodiscard]] std::uint64_t file_offset() const { return file_offset_; }

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
  std::string text_;
  std::string fault_;
  std::uint64_t file_offset_ = 0;
};

}  // namespace ncdseq::sequence
