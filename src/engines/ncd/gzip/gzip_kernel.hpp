#pragma once

#include <cstdint>
#include <memory>

#include "ncdseq/engines/ncd/compressor.hpp"

namespace ncdseq::engines::gzip {

/// The compressor of `make_gzip`, with what tests and benchmarks want to know about it.
class Kernel : public Compressor {
 public:
  /// How many of the sizes so far came from zlib itself.
  [[nodiscard]] virtual std::uint64_t zlib_calls() const = 0;
};

/// The kernel for the best instruction set of this CPU. Null if that has no vectors.
std::unique_ptr<Kernel> make_kernel();

}  // namespace ncdseq::engines::gzip
