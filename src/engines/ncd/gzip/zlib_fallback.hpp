#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "ncdseq/engines/ncd/compressor.hpp"

namespace ncdseq::engines::gzip {

/// zlib for what the kernel does not model. It is made at its first use, so that where a fork of zlib is linked only
/// the texts that need it are refused.
class ZlibFallback {
 public:
  /// Of `text` after `lead`, which is empty or a query with its `kJoin`.
  std::uint32_t size(std::string_view lead, std::string_view text);
  std::uint32_t joined_size(std::string_view query, std::string_view reference);

  [[nodiscard]] std::uint64_t calls() const { return calls_; }

 private:
  LibraryCompressor& zlib(std::initializer_list<std::size_t> lengths);

  std::unique_ptr<LibraryCompressor> zlib_;
  std::uint64_t calls_ = 0;
};

}  // namespace ncdseq::engines::gzip
