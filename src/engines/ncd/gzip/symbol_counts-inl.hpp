// How often each lane uses each symbol: all that the size of a block depends on.

#if defined(NCDSEQ_GZIP_SYMBOL_COUNTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_SYMBOL_COUNTS_INL
#undef NCDSEQ_GZIP_SYMBOL_COUNTS_INL
#else
#define NCDSEQ_GZIP_SYMBOL_COUNTS_INL
#endif

#include <bit>

#include "engines/ncd/gzip/deflate_format.hpp"
#include "engines/ncd/gzip/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

class SymbolCounts {
 public:
  /// Bit i stands for a tree's first symbol plus i.
  using SymbolSet = std::uint64_t;

  /// Outside these two sets every count is zero.
  [[nodiscard]] SymbolSet literals_and_lengths() const { return touched_[0]; }
  [[nodiscard]] SymbolSet distances() const { return touched_[1]; }

  const ShortRow& operator[](unsigned symbol) const { return rows_[symbol]; }

  ShortRow& edit(unsigned symbol) {
    touched_[symbol / kFirstDistanceSymbol] |= SymbolSet{1} << symbol % kFirstDistanceSymbol;
    return rows_[symbol];
  }

  /// For hot loops, which then tell `track` of all their symbols at once.
  ShortRow& untracked(unsigned symbol) { return rows_[symbol]; }
  void track(unsigned tree, SymbolSet symbols) { touched_[tree] |= symbols; }

  void add(unsigned symbol, Bytes counts) {
    ShortRow& row = edit(symbol);
    for (std::size_t half = 0; half < 2; ++half) row.add(half_of(counts, half), half);
  }

  void assign(const SymbolCounts& other) {
    for (unsigned tree = 0; tree < 2; ++tree) {
      for (SymbolSet rest = touched_[tree] | other.touched_[tree]; rest != 0; rest &= rest - 1) {
        const unsigned symbol = tree * kFirstDistanceSymbol + std::countr_zero(rest);
        for (std::size_t half = 0; half < 2; ++half) rows_[symbol].store(other.rows_[symbol].load(half), half);
      }
      touched_[tree] = other.touched_[tree];
    }
  }

  /// Gives every lane the counts of this one.
  void spread(std::size_t lane) {
    for (ShortRow& row : rows_) row.fill(row[lane]);
  }

  /// Leaves an empty block: its end and nothing else.
  void reset() {
    *this = {};
    edit(kEndSymbol).fill(1);
  }

 private:
  ShortRow rows_[kSymbolSlots]{};
  SymbolSet touched_[2]{};
};

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
