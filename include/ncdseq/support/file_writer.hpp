#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "ncdseq/support/file.hpp"

namespace ncdseq {

/// Takes bytes for a file.
class FileWriter {
 public:
  virtual ~FileWriter() = default;
  virtual void write(std::string_view bytes) = 0;
  virtual void finish() {}
};

/// It compresses as `name` says: .gz, .bz2, .xz or .zst.
std::unique_ptr<FileWriter> writer_by_suffix(File file, std::string_view name);

std::string_view without_compression_suffix(std::string_view name);

}  // namespace ncdseq
