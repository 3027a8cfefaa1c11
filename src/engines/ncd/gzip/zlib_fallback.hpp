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
  std::uint32_t size(std::string_view text);
  std::uint32_t joined_size(std::string_view query, std::string_view reference);

 private:
  LibraryCompressor& zlib(std::initializer_list<std::size_t> lengths);

  std::unique_ptr<LibraryCompressor> zlib_;
};

}  // namespace ncdseq::engines::gzip
