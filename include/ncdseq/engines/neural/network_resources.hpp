// What running a network takes, for classifying and training alike.
#pragma once

#include "ncdseq/engines/engine.hpp"
#include "ncdseq/engines/neural/shape.hpp"

namespace ncdseq::engines {

/// For `neural::Backend::open`. The ranks of a node take its GPUs in turn. Refuses where libtorch or the GPU is
/// missing.
int device_number(Device device);

/// `weight_copies` are those that the rank holds beside its threads'.
MemoryNeeds network_memory(const neural::Shape& shape, Device device, bool learns, std::uint64_t weight_copies);

/// How many windows go through the network at once: a quarter of a second's work or so, `times` over.
std::size_t windows_in_pass(const neural::Shape& shape, Device device, double times = 1);

}  // namespace ncdseq::engines
