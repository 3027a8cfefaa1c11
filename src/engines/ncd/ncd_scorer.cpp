#include "engines/ncd/ncd_scorer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ncdseq/sequence/bases.hpp"
#include "ncdseq/support/stopwatch.hpp"

namespace ncdseq::engines {
namespace {

// These bound the references that a thread holds unpacked.
constexpr std::uint64_t kMostLoadedReferences = 2048;
constexpr std::uint64_t kMostLoadedBases = 768 << 10;

// A heap's cutoff is read again whenever the references that it has seen have doubled, from so many.
constexpr std::uint64_t kFirstReferences = 32;

// The greatest C(xy) that may be within each cutoff.
void find_ceilings(const double* cutoffs, const double* query_sizes, double reference_size, std::size_t count,
                   std::uint32_t* ceilings) {
  constexpr double kOverRounding = 0.001;
  constexpr double kMost = INT32_MAX;
  for (std::size_t i = 0; i < count; ++i) {
    const double size = query_sizes[i];
    const double ceiling = cutoffs[i] * std::max(size, reference_size) + std::min(size, reference_size) + kOverRounding;
    ceilings[i] = static_cast<std::int32_t>(std::min(ceiling, kMost));
  }
}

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
  const std::uint64_t first_reference = references.begin;
  for (; !references.empty(); references.begin = loaded_.end) {
    load({references.begin, longest_fitting_end(references, kMostLoadedReferences, [&](Range run) {
            return references_.bases_in(run) <= kMostLoadedBases;
          })});
    for (std::size_t group = 0; group < groups.size(); ++group) {
      if (groups.size() > 1 || loaded_.begin == first_reference) take(groups[group]);
      const Range rows{group * width(), std::min((group + 1) * width(), pieces.size())};
      for (Range run{loaded_.begin, loaded_.begin}; run.end < loaded_.end;) {
        run = {run.end, std::min(loaded_.end, run.end + std::max(kFirstReferences, run.end - first_reference))};
        score_run(run, collector.cutoffs(rows));
        collector.add(rows, run, scores_);
      }
    }
  }
}

double NcdScorer::time(std::span<const calls::PieceText> pieces, Range references) {
  const Group group = prepare(pieces);
  load(references);
  const Stopwatch watch;
  take(group);
  score_run(references, std::vector<double>(pieces.size(), INFINITY));
  return watch.seconds();
}

NcdScorer::Group NcdScorer::prepare(std::span<const calls::PieceText> pieces) const {
  Group group;
  for (const auto& piece : pieces) {
    group.texts.push_back(piece.bases);
    if (strands_ == 2) group.reversed.push_back(sequence::reverse_complement(piece.bases));
  }
  group.texts.insert(group.texts.end(), group.reversed.begin(), group.reversed.end());
  return group;
}

void NcdScorer::take(const Group& group) {
  sizes_.resize(group.texts.size());
  compressor_->set_queries(group.texts, sizes_);
  query_sizes_.assign(sizes_.begin(), sizes_.end());
}

void NcdScorer::load(Range references) {
  if (std::exchange(loaded_, references) == references) return;
  references_.unpack(references, reference_texts_);
  const auto sizes = references_.sizes(references);
  reference_sizes_.assign(sizes.begin(), sizes.end());
  references_.release(references);
  compressor_->set_references(reference_texts_.each);
}

void NcdScorer::score_run(Range run, std::vector<double> cutoffs) {
  const std::size_t count = cutoffs.size();
  const std::size_t texts = count * strands_;
  if (strands_ == 2) cutoffs.append_range(std::vector(cutoffs));
  const double* reference_sizes = &reference_sizes_[run.begin - loaded_.begin];
  sizes_.resize(texts * run.size());
  for (std::size_t reference = 0; reference < run.size(); ++reference) {
    find_ceilings(cutoffs.data(), query_sizes_.data(), reference_sizes[reference], texts, &sizes_[reference * texts]);
  }
  compressor_->joined_sizes({run.begin - loaded_.begin, run.end - loaded_.begin}, sizes_);
  std::vector<double> reverse_row(count);
  scores_.distances.resize(count * run.size());
  scores_.reversed.resize(scores_.distances.size());
  scores_.forward.clear();
  for (std::size_t reference = 0; reference < run.size(); ++reference) {
    const std::uint32_t* joined = sizes_.data() + reference * texts;
    double* row = scores_.distances.data() + reference * count;
    normalize(joined, query_sizes_.data(), reference_sizes[reference], count, row);
    if (strands_ == 1) continue;
    if (keeps_forward_) scores_.forward.insert(scores_.forward.end(), row, row + count);
    double* reverse = reverse_row.data();
    std::uint8_t* reversed = scores_.reversed.data() + reference * count;
    normalize(joined + count, query_sizes_.data() + count, reference_sizes[reference], count, reverse);
    for (std::size_t i = 0; i < count; ++i) reversed[i] = reverse[i] < row[i];
    for (std::size_t i = 0; i < count; ++i) row[i] = std::min(row[i], reverse[i]);
  }
}

}  // namespace ncdseq::engines
