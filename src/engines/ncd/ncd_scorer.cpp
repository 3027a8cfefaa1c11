#include "engines/ncd/ncd_scorer.hpp"

#include <algorithm>
#include <utility>

#include "ncdseq/sequence/bases.hpp"
#include "ncdseq/support/stopwatch.hpp"

namespace ncdseq::engines {
namespace {

// These bound the references that a thread holds unpacked.
constexpr std::uint64_t kMostLoadedReferences = 2048;
constexpr std::uint64_t kMostLoadedBases = 512 << 10;

// Division rounds correctly, so equal ratios are equal doubles on every machine, and ties are exact.
void normalize(const std::uint32_t* joined, const double* query_sizes, double reference_size, std::size_t count,
               double* distances) {
  for (std::size_t i = 0; i < count; ++i) {
    const double size = query_sizes[i];
    distances[i] =
        (static_cast<std::int32_t>(joined[i]) - std::min(size, reference_size)) / std::max(size, reference_size);
  }
}

}  // namespace

std::unique_ptr<engines::Compressor> make_compressor(database::Method method) {
  if (method == database::Method::kBzip2) return engines::make_bzip2();
  if (method == database::Method::kLzma) return engines::make_lzma();
  return engines::make_gzip();
}

std::uint64_t longest_fitting_end(Range references, std::uint64_t most, const std::function<bool(Range)>& fits) {
  std::uint64_t good = references.begin + 1;
  for (std::uint64_t bad = references.begin + std::min(references.size(), most) + 1; good + 1 < bad;) {
    const std::uint64_t middle = good + (bad - good) / 2;
    (fits({references.begin, middle}) ? good : bad) = middle;
  }
  // Two even runs rather than a full one and a sliver.
  if (good < references.end && references.end - good < good - references.begin)
    return references.end - references.size() / 2;
  return good;
}

void NcdScorer::score(std::span<const calls::PieceText> pieces, Range references,
                      const calls::EvidenceSpec& evidence_spec, calls::Evidence& evidence) {
  std::vector<Group> groups;
  for (std::size_t first = 0; first < pieces.size(); first += width())
    groups.push_back(prepare(pieces.subspan(first, std::min(width(), pieces.size() - first))));
  calls::Collector collector(evidence_spec, references_.segments(), pieces, evidence);
  for (; !references.empty(); references.begin = loaded_.end) {
    load({references.begin, longest_fitting_end(references, kMostLoadedReferences, [&](Range run) {
            return references_.bases_in(run) <= kMostLoadedBases;
          })});
    for (std::size_t group = 0; group < groups.size(); ++group) {
      score_group(groups[group]);
      collector.add({group * width(), std::min((group + 1) * width(), pieces.size())}, loaded_, scores_);
    }
  }
}

double NcdScorer::time(std::span<const calls::PieceText> pieces, Range references) {
  const Group group = prepare(pieces);
  load(references);
  const Stopwatch watch;
  score_group(group);
  return watch.seconds();
}

NcdScorer::Group NcdScorer::prepare(std::span<const calls::PieceText> pieces) {
  Group group;
  for (const auto& piece : pieces) {
    group.texts.push_back(piece.bases);
    if (strands_ == 2) group.reversed.push_back(sequence::reverse_complement(piece.bases));
  }
  group.texts.insert(group.texts.end(), group.reversed.begin(), group.reversed.end());
  sizes_.resize(group.texts.size());
  compressor_->sizes(group.texts, sizes_);
  group.sizes.assign(sizes_.begin(), sizes_.end());
  return group;
}

void NcdScorer::load(Range references) {
  if (std::exchange(loaded_, references) == references) return;
  references_.unpack(references, reference_texts_);
  const auto sizes = references_.sizes(references);
  reference_sizes_.assign(sizes.begin(), sizes.end());
  references_.release(references);
  compressor_->set_references(reference_texts_.each);
}

void NcdScorer::score_group(const Group& group) {
  const std::size_t count = group.texts.size() / strands_;
  sizes_.resize(group.texts.size() * loaded_.size());
  compressor_->joined_sizes(group.texts, sizes_);
  std::vector<double> reverse_row(count);
  scores_.distances.resize(count * loaded_.size());
  scores_.reversed.resize(scores_.distances.size());
  scores_.forward.clear();
  for (std::size_t reference = 0; reference < loaded_.size(); ++reference) {
    const std::uint32_t* joined = sizes_.data() + reference * group.texts.size();
    double* row = scores_.distances.data() + reference * count;
    normalize(joined, group.sizes.data(), reference_sizes_[reference], count, row);
    if (strands_ == 1) continue;
    if (keeps_forward_) scores_.forward.insert(scores_.forward.end(), row, row + count);
    double* reverse = reverse_row.data();
    std::uint8_t* reversed = scores_.reversed.data() + reference * count;
    normalize(joined + count, group.sizes.data() + count, reference_sizes_[reference], count, reverse);
    for (std::size_t i = 0; i < count; ++i) reversed[i] = reverse[i] < row[i];
    for (std::size_t i = 0; i < count; ++i) row[i] = std::min(row[i], reverse[i]);
  }
}

}  // namespace ncdseq::engines
