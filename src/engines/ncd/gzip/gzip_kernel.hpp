#pragma once

#include <cstdint>
#include <memory>

#include "ncdseq/engines/ncd/compressor.hpp"

namespace ncdseq::engines::gzip {

/// How many sizes did not come from the lanes.
struct Detours {
  std::uint64_t serial = 0;  ///< Parsed one at a time.
  std::uint64_t zlib = 0;    ///< From zlib itself.
};

/// The compressor of `make_gzip`, with what tests and benchmarks want to know about it.
class Kernel : public Compressor {
 public:
  [[nodiscard]] virtual Detours detours() const = 0;
};

/// The kernel for the best instruction set of this CPU. Null if that has no vectors.
std::unique_ptr<Kernel> make_kernel();

}  // namespace ncdseq::engines::gzip
