#pragma once

// The sizes that the lanes do not model, one at a time.

#include <memory>
#include <string>

#include "engines/ncd/gzip/gzip_kernel.hpp"
#include "engines/ncd/gzip/serial_parser.hpp"

namespace ncdseq::engines::gzip {

class SerialSizer {
 public:
  /// Of a text, alone or behind a query. Faster while the query stays the same.
  std::uint32_t size(const std::string_view* query, std::string_view text);
  /// Of a text of capitals. It is full if there is a second.
  const BlockCounts& first_block(std::string_view text);

  [[nodiscard]] Detours detours() const { return detours_; }

 private:
  void parse(const std::string_view* query, std::string_view text);
  void resume_after(std::string_view query, std::string_view input);
  std::uint32_t size_by_zlib(const std::string_view* query, std::string_view text);

  // Each is made at its first use. Where a fork of zlib is linked, only the texts that need zlib are then refused.
  std::unique_ptr<SerialParser> parser_;
  std::unique_ptr<SerialParser> after_query_;
  std::unique_ptr<LibraryCompressor> zlib_;
  std::string input_;
  std::string parsed_query_;
  Detours detours_;
};

}  // namespace ncdseq::engines::gzip
