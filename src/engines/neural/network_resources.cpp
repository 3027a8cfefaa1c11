#include "ncdseq/engines/neural/network_resources.hpp"

#include <algorithm>
#include <cmath>

#include "ncdseq/engines/neural/network.hpp"
#include "ncdseq/runtime/environment.hpp"
#include "ncdseq/support/error.hpp"

namespace ncdseq::engines {

int device_number(Device device) {
  const neural::Backend& backend = neural::backend();  // A missing libtorch is refused here, for a CPU too.
  if (device == Device::kCpu) return neural::kCpu;
  const int gpus = backend.gpu_count();
  if (gpus == 0) refuse("--device cuda: libtorch finds no GPU. It needs to be a CUDA build, on a node that has one");
  return static_cast<int>(runtime::rank_on_node() % gpus);
}

MemoryNeeds network_memory(const neural::Shape& shape, Device device, bool learns, std::uint64_t weight_copies) {
  constexpr std::uint64_t kLibraryBytes = 350 << 20;
  constexpr std::uint64_t kLeastPassBytes = 32 << 20;
  const neural::Sizes& sizes = shape.sizes;
  const std::uint64_t weight_bytes = sizeof(float) * neural::slots_of(shape).back().values.end;
  const std::uint64_t layer_bytes = sizeof(float) * sizes.tokens() * (20 * sizes.width + 4 * sizes.inner_width);
  const std::uint64_t pass_bytes = std::max(kLeastPassBytes, layer_bytes) * (learns ? 2 * sizes.layers : 1);
  return {kLibraryBytes + weight_bytes * weight_copies, pass_bytes + weight_bytes * (learns ? 4 : 1), 0,
          device == Device::kCuda ? 1 : SIZE_MAX};
}

std::size_t windows_in_pass(const neural::Shape& shape, Device device, double times) {
  constexpr double kCpuFlops = 2e10;
  constexpr double kGpuFlops = 5e12;
  constexpr double kLeastFlopsForToken = 2e5;  // A narrow network's time is not in its products.
  const double flops = std::max(shape.flops(), kLeastFlopsForToken * static_cast<double>(shape.sizes.tokens()));
  return static_cast<std::size_t>(
      std::min(std::ceil((device == Device::kCpu ? kCpuFlops : kGpuFlops) * times / flops), 4096.0));
}

}  // namespace ncdseq::engines
