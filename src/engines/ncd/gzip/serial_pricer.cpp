#include "engines/ncd/gzip/serial_pricer.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace ncdseq::engines::gzip {
namespace {

using Values = std::vector<unsigned>;

struct Node {
  unsigned weight;
  unsigned height;
  std::size_t id;  // A leaf's code, or a later number.

  [[nodiscard]] bool is_heavier(const Node& other) const {
    return std::pair(weight, height) > std::pair(other.weight, other.height);
  }
};

// On a tie the right child rises, and the node stays. The standard heap leaves that open.
void sift_down(std::vector<Node>& heap, std::size_t place) {
  for (std::size_t child = 2 * place + 1; child < heap.size(); place = child, child = 2 * child + 1) {
    if (child + 1 < heap.size() && !heap[child + 1].is_heavier(heap[child])) ++child;
    if (!heap[place].is_heavier(heap[child])) return;
    std::swap(heap[place], heap[child]);
  }
}

// The nodes in the order of their merging, so that the i-th inner node is the parent of the i-th pair.
std::vector<std::size_t> merging_order(const Values& weights) {
  std::vector<Node> heap;
  for (std::size_t code = 0; code < weights.size(); ++code) {
    if (weights[code] != 0) heap.push_back({weights[code], 0, code});
  }
  // A tree of under two codes is padded with the next code while that is under 3, and otherwise with 0.
  while (heap.size() < 2) heap.push_back({1, 0, heap.empty() || heap[0].id >= 2 ? 0 : heap[0].id + 1});
  for (std::size_t parent = heap.size() / 2; parent-- > 0;) sift_down(heap, parent);
  std::vector<std::size_t> order;
  while (heap.size() >= 2) {
    const Node lightest = std::exchange(heap[0], heap.back());
    heap.pop_back();
    sift_down(heap, 0);
    order.insert(order.end(), {lightest.id, heap[0].id});
    heap[0] = {lightest.weight + heap[0].weight, std::max(lightest.height, heap[0].height) + 1,
               weights.size() + order.size() / 2 - 1};
    sift_down(heap, 0);
  }
  return order;
}

Values code_lengths(const Values& weights, unsigned limit) {
  const std::vector<std::size_t> order = merging_order(weights);
  Values depths(weights.size() + order.size() / 2);
  std::array<unsigned, kMaxCodeBits + 1> leaves_at{};
  int too_deep = 0;
  for (std::size_t i = order.size(); i-- > 0;) {
    const unsigned depth = depths[order[i]] = depths[weights.size() + i / 2] + 1;
    too_deep += depth > limit ? 1 : 0;
    if (order[i] < weights.size()) ++leaves_at[std::min(depth, limit)];
  }
  depths.resize(weights.size());
  if (too_deep == 0) return depths;
  // Each step makes the deepest leaf above the limit the brother of one from below it. Then the lengths are dealt out
  // anew.
  for (; too_deep > 0; too_deep -= 2) {
    unsigned depth = limit - 1;
    while (leaves_at[depth] == 0) --depth;
    --leaves_at[depth];
    leaves_at[depth + 1] += 2;
    --leaves_at[limit];
  }
  for (unsigned depth = limit; const std::size_t id : order) {
    if (id >= weights.size()) continue;
    while (leaves_at[depth] == 0) --depth;
    --leaves_at[depths[id] = depth];
  }
  return depths;
}

unsigned coded_bits(const Values& weights, const Values& lengths) {
  return std::inner_product(weights.begin(), weights.end(), lengths.begin(), 0U);
}

enum : unsigned { kRepeatCode = 16, kShortZerosCode, kLongZerosCode, kHeaderCodes };

void count_header_codes(const Values& lengths, Values& counts) {
  const auto end = std::find_if(lengths.rbegin(), lengths.rend(), [](unsigned length) { return length != 0; }).base();
  for (auto next = lengths.begin(); next != end;) {
    const unsigned length = *next;
    const auto start = std::exchange(next, std::find_if(next, end, [&](unsigned other) { return other != length; }));
    std::size_t run = next - start;
    if (length != 0) {
      ++counts[length];
      --run;
    }
    for (; run >= 3; run -= std::min<std::size_t>(run, length != 0 ? 6 : 138)) {
      ++counts[length != 0 ? kRepeatCode : run <= 10 ? kShortZerosCode : kLongZerosCode];
    }
    counts[length] += run;
  }
}

}  // namespace

std::uint32_t block_bits(BlockCounts counts) {
  counts[kEndSymbol] = 1;
  Values weights[2] = {Values(286), Values(30)};
  unsigned extra = kBlockTypeBits;
  unsigned fixed = 0;
  for (unsigned symbol = 0; symbol < kSymbolSlots; ++symbol) {
    if (counts[symbol] == 0) continue;
    weights[symbol / kFirstDistanceSymbol][deflate_code(symbol)] = counts[symbol];
    extra += counts[symbol] * extra_bits(symbol);
    fixed += counts[symbol] * fixed_code_bits(symbol);
  }
  unsigned dynamic = kSizeFieldBits;
  Values header(kHeaderCodes);
  for (const Values& tree : weights) {
    const Values lengths = code_lengths(tree, kMaxCodeBits);
    dynamic += coded_bits(tree, lengths);
    count_header_codes(lengths, header);
  }
  unsigned listed = 0;
  for (unsigned length = 0; length <= kMaxCodeBits; ++length)
    listed = std::max(listed, header[length] != 0 ? kListedThrough[length] : 0);
  dynamic += 3 * listed + coded_bits(header, code_lengths(header, kMaxHeaderCodeBits)) + 2 * header[kRepeatCode] +
             3 * header[kShortZerosCode] + 7 * header[kLongZerosCode];
  // zlib compares them in whole bytes.
  return extra + (file_bytes(dynamic + extra) < file_bytes(fixed + extra) ? dynamic : fixed);
}

}  // namespace ncdseq::engines::gzip
