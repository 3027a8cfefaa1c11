#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <string>
#include <string_view>

#include "ncdseq/support/error.hpp"

namespace ncdseq {

/// Bytes under a path, for the parsers, which read only files.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes) {
    if (::write(descriptor_, bytes.data(), bytes.size()) != std::ssize(bytes)) throw_system_error("cannot write");
  }
  MemoryFile(const MemoryFile&) = delete;
  ~MemoryFile() { ::close(descriptor_); }

  [[nodiscard]] std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

 private:
  int descriptor_ = ::memfd_create("input", MFD_CLOEXEC);
};

}  // namespace ncdseq
