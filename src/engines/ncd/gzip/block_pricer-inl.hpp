// The size of a gzip file from its symbol counts, for all lanes at once.

#if defined(NCDSEQ_GZIP_BLOCK_PRICER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NCDSEQ_GZIP_BLOCK_PRICER_INL
#undef NCDSEQ_GZIP_BLOCK_PRICER_INL
#else
#define NCDSEQ_GZIP_BLOCK_PRICER_INL
#endif

#include "engines/ncd/gzip/block_header-inl.hpp"
#include "engines/ncd/gzip/huffman_tree-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace ncdseq::engines::gzip::HWY_NAMESPACE {

class BlockPricer {
 public:
  /// Writes the sizes in bytes, and returns the lanes where they may not be zlib's.
  HWY_NOINLINE LaneSet price(Block& block, ShortRow& sizes) {
    using SmallTree = HuffmanTree<std::int16_t>;
    const bool is_small =
        block.codes[0].size <= SmallTree::kMaxSymbols && lanes_over(block.tokens(), SmallTree::kMaxWeight) == 0;
    LaneSet unsure = 0;
    if (!is_small || !price_with(small_trees_, block, sizes, unsure)) price_with(large_trees_, block, sizes, unsure);
    // An empty block, with one symbol, makes no tree; it takes the fixed codes anyway.
    return unsure;
  }

 private:
  template <class T>
  static bool price_with(HuffmanTree<T> (&trees)[2], Block& block, ShortRow& sizes, LaneSet& unsure) {
    Row<T> found;
    found.fill(0);
    if (!HuffmanTree<T>::build_both(block.counts(), trees, block.codes, found)) return false;
    ShortRow header_bits;
    unsure = BlockHeader::price(block.codes, header_bits);
    for (std::size_t part = 0; part < Row<T>::kParts; ++part) {
      found.store(block.file_bytes<T>(found.load(part) + load_as<T>(header_bits, part), part), part);
    }
    for (std::size_t half = 0; half < 2; ++half) sizes.store(found.low_shorts(half), half);
    return true;
  }

  HuffmanTree<std::int16_t> small_trees_[2];
  HuffmanTree<std::int32_t> large_trees_[2];
};

}  // namespace ncdseq::engines::gzip::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
