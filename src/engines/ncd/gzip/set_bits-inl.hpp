// Visits the set bits of a list of masks in one flat loop. A loop over each mask would mispredict at nearly every one.

#if defined(NCDSEQ_GZIP_SET_BITS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_SET_BITS_INL
#undef NCDSEQ_GZIP_SET_BITS_INL
#else
#define NCDSEQ_GZIP_SET_BITS_INL
#endif

#include <bit>
#include <cstdint>
#include <span>

#include "engines/ncd/gzip/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

/// Up to `kCapacity` masks, each with a `Note` that says what its bits stand for.
template <class Note, std::size_t kCapacity>
class SetBits {
 public:
  /// Returns the new size, which the caller keeps in a register. An empty mask takes no room.
  [[nodiscard]] HWY_INLINE std::size_t add(std::size_t size, std::uint64_t mask, Note note) {
    masks_[size] = mask;
    notes_[size] = note;
    return size + (mask != 0 ? 1 : 0);
  }

  /// Calls `visit(note, bit)` in order.
  template <class Visit>
  HWY_INLINE void for_each(std::size_t size, Visit visit) const {
    std::uint64_t rest = masks_[0];
    for (std::size_t i = 0; i < size;) {
      visit(notes_[i], static_cast<unsigned>(std::countr_zero(rest)));
      rest &= rest - 1;
      const std::uint64_t is_spent = rest == 0 ? 1 : 0;
      rest |= masks_[i + 1] & -is_spent;
      i += is_spent;
    }
  }

 private:
  std::uint64_t masks_[kCapacity + 1]{};
  Note notes_[kCapacity + 1];
};

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
