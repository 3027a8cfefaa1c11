#include "engines/neural/torch/gelu_kernel.hpp"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/neural/torch/gelu_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// After highway.h.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace ncdseq::neural::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// GELU(x) = x sigmoid(ax + bx³).
constexpr float kLinear = M_SQRT2 * M_2_SQRTPI;
constexpr float kCubic = kLinear * 0.044715F;
constexpr float kLargestExponent = 60;

template <class D>
HWY_INLINE hn::Vec<D> gate(D d, hn::Vec<D> x) {
  const auto exponent = hn::Mul(x, hn::MulAdd(hn::Mul(x, x), hn::Set(d, -kCubic), hn::Set(d, -kLinear)));
  const auto bounded = hn::Min(hn::Max(exponent, hn::Set(d, -kLargestExponent)), hn::Set(d, kLargestExponent));
  return hn::Div(hn::Set(d, 1), hn::Add(hn::Set(d, 1), hn::Exp(d, bounded)));
}

template <class D>
HWY_INLINE std::size_t values_from(D d, std::size_t at, const float* inputs, std::size_t count, float* outputs) {
  for (; at + hn::Lanes(d) <= count; at += hn::Lanes(d)) {
    const auto x = hn::LoadU(d, inputs + at);
    hn::StoreU(hn::Mul(x, gate(d, x)), d, outputs + at);
  }
  return at;
}

template <class D>
HWY_INLINE std::size_t gradients_from(D d, std::size_t at, const float* inputs, const float* by_outputs,
                                      std::size_t count, float* by_inputs) {
  for (; at + hn::Lanes(d) <= count; at += hn::Lanes(d)) {
    const auto x = hn::LoadU(d, inputs + at);
    const auto opening = gate(d, x);
    const auto steepness = hn::Mul(x, hn::MulAdd(hn::Mul(x, x), hn::Set(d, 3 * kCubic), hn::Set(d, kLinear)));
    const auto slope = hn::MulAdd(steepness, hn::NegMulAdd(opening, opening, opening), opening);
    hn::StoreU(hn::Mul(slope, hn::LoadU(d, by_outputs + at)), d, by_inputs + at);
  }
  return at;
}

void values(const float* inputs, std::size_t count, float* outputs) {
  const std::size_t done = values_from(hn::ScalableTag<float>(), 0, inputs, count, outputs);
  values_from(hn::CappedTag<float, 1>(), done, inputs, count, outputs);
}

void gradients(const float* inputs, const float* by_outputs, std::size_t count, float* by_inputs) {
  const std::size_t done = gradients_from(hn::ScalableTag<float>(), 0, inputs, by_outputs, count, by_inputs);
  gradients_from(hn::CappedTag<float, 1>(), done, inputs, by_outputs, count, by_inputs);
}

}  // namespace ncdseq::neural::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ncdseq::neural {

HWY_EXPORT(values);
HWY_EXPORT(gradients);

void gelu_values(const float* inputs, std::size_t count, float* outputs) {
  HWY_DYNAMIC_DISPATCH(values)(inputs, count, outputs);
}

void gelu_gradients(const float* inputs, const float* by_outputs, std::size_t count, float* by_inputs) {
  HWY_DYNAMIC_DISPATCH(gradients)(inputs, by_outputs, count, by_inputs);
}

}  // namespace ncdseq::neural
#endif
