#pragma once

// Each target defines `parse`. It may refuse its input; any other exception, or a broken promise, is a finding.

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "memory_file.hpp"

namespace ncdseq {

void parse(std::string_view bytes);

inline void promise(bool kept) {
  if (!kept) std::abort();
}

}  // namespace ncdseq

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    ncdseq::parse({reinterpret_cast<const char*>(data), size});
  } catch (const ncdseq::InputError&) {
    return 0;
  }
  return 0;
}
