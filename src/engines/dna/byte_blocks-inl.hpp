// Vectors of bytes as blocks of 16, which is how far a byte shuffle reaches. Included once for each instruction set.

#if defined(NCDSEQ_DNA_BYTE_BLOCKS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_DNA_BYTE_BLOCKS_INL
#undef NCDSEQ_DNA_BYTE_BLOCKS_INL
#else
#define NCDSEQ_DNA_BYTE_BLOCKS_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::dna::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kBlockBytes = 16;

// Joining blocks into a vector needs its width at compile time.
using ByteLanes = hn::CappedTag<std::uint8_t, HWY_HAVE_SCALABLE ? kBlockBytes : 4 * kBlockBytes>;
constexpr std::size_t kLanes = hn::MaxLanes(ByteLanes());

/// Scalable vectors cannot be elements of an array. Compilers keep this in registers where they can.
struct SixteenVectors {
  HWY_ALIGN std::uint8_t bytes[16][std::max(kLanes, kBlockBytes)];
};

/// Each block comes from `address_of(its first lane)`.
template <class D, class AddressOf>
HWY_INLINE hn::Vec<D> load_blocks(D d, AddressOf address_of, std::size_t lane = 0) {
  if constexpr (hn::MaxLanes(D()) > kBlockBytes) {
    const hn::Half<D> half;
    // Unqualified, since the scalar target lacks it.
    return Combine(d, load_blocks(half, address_of, lane + hn::MaxLanes(half)), load_blocks(half, address_of, lane));
  } else {
    return hn::LoadU(d, address_of(lane));
  }
}

}  // namespace ncdseq::engines::dna::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
