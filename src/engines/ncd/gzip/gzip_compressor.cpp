// Compiles the kernel for each instruction set and picks one at run time.

// Other sets add nothing that the kernel uses, or have vectors without a size at compile time.
#define HWY_DISABLED_TARGETS (~(HWY_AVX3 | HWY_AVX2 | HWY_SSE4 | HWY_NEON | HWY_EMU128 | HWY_SCALAR))
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/ncd/gzip/gzip_compressor.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "engines/ncd/gzip/gzip_kernel.hpp"
#include "ncdseq/support/error.hpp"

#if HWY_TARGET != HWY_SCALAR
#include "engines/ncd/gzip/lane_kernel-inl.hpp"
#endif

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

Kernel* new_kernel() {
#if HWY_TARGET == HWY_SCALAR
  return nullptr;
#else
  return new LaneKernel;
#endif
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ncdseq::engines {
namespace gzip {

HWY_EXPORT(new_kernel);
HWY_EXPORT(target_name);

std::unique_ptr<Kernel> make_kernel() { return std::unique_ptr<Kernel>(HWY_DYNAMIC_DISPATCH(new_kernel)()); }

const char* chosen_target_name() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace gzip

std::unique_ptr<Compressor> make_gzip() {
  if (auto kernel = gzip::make_kernel()) return kernel;
  return make_zlib();
}

std::string instruction_set() { return gzip::chosen_target_name(); }

void use_instruction_set(std::string_view name) {
  const std::string best = instruction_set();
  for (auto rest = hwy::SupportedTargets(); rest != 0; rest &= rest - 1) {
    if (name == hwy::TargetName(rest & -rest)) hwy::DisableTargets((rest & -rest) - 1);
  }
  if (instruction_set() != name) refuse("there are no kernels for {} on this CPU, whose best are for {}", name, best);
}

}  // namespace ncdseq::engines
#endif
