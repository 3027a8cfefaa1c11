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
// Bounds the distances that are held at once.
constexpr std::uint64_t kMostScores = 64 << 10;

// From rows of `width` texts to rows of their pieces.
template <class T>
void spread(std::vector<T>& rows, std::size_t width, std::span<const std::uint32_t> text_of_piece) {
  const std::size_t height = rows.size() / width;
  rows.resize(height * text_of_piece.size());
  T* const values = rows.data();
  // Backwards, since no value moves to an earlier place.
  for (std::size_t row = height; row-- > 0;) {
    for (std::size_t piece = text_of_piece.size(); piece-- > 0;)
      values[row * text_of_piece.size() + piece] = values[row * width + text_of_piece[piece]];
  }
}

// The greatest C(xy) that may be within each cutoff.
void find_ceilings(const double* cutoffs, const double* query_sizes, double reference_size, std::size_t count,
                   std::uint32_t* ceilings) {
  constexpr double kOverRounding = 0.001;
  constexpr double kMost = INT32_MAX;
  for (std::size_t i = 0; i < count; ++i) {
    const double size = query_sizes[i];
    const double ceiling = cutoffs[i] * std::max(size, reference_size) + std::min(size, reference_size) + kOverRounding;
    ceilings[i] = static_cast<std::int32_t>(std::clamp(ceiling, 0.0, kMost));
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
  for (std::size_t first = 0; first < pieces.size(); first = groups.back().pieces.end)
    groups.push_back(group_from(pieces, first));
  calls::Collector collector(evidence_spec, references_.segments(), pieces, evidence);
  const std::uint64_t first_reference = references.begin;
  for (; !references.empty(); references.begin = loaded_.end) {
    load({references.begin, longest_fitting_end(references, kMostLoadedReferences, [&](Range run) {
            return references_.bases_in(run) <= kMostLoadedBases;
          })});
    for (const Group& group : groups) {
      if (groups.size() > 1 || loaded_.begin == first_reference) take(group);
      for (Range run{loaded_.begin, loaded_.begin}; run.end < loaded_.end;) {
        const std::uint64_t size =
            std::max(kFirstReferences, std::min(run.end - first_reference, kMostScores / group.pieces.size()));
        run = {run.end, std::min(loaded_.end, run.end + size)};
        score_run(group, run, collector.cutoffs(group.pieces));
        collector.add(group.pieces, run, scores_);
      }
    }
  }
}

double NcdScorer::time(std::span<const calls::PieceText> pieces, Range references) {
  const Group group = group_from(pieces, 0);
  load(references);
  const Stopwatch watch;
  take(group);
  score_run(group, references, std::vector<double>(group.pieces.size(), INFINITY));
  return watch.seconds();
}

NcdScorer::Group NcdScorer::group_from(std::span<const calls::PieceText> pieces, std::size_t first) const {
  Group group;
  for (const calls::PieceText& piece : pieces.subspan(first)) {
    if (group.texts.empty() || piece.bases != group.texts.back()) {
      if (group.texts.size() == width()) break;
      group.texts.push_back(piece.bases);
      if (strands_ == 2) group.reversed.push_back(sequence::reverse_complement(piece.bases));
    }
    group.text_of_piece.push_back(group.texts.size() - 1);
  }
  group.pieces = {first, first + group.text_of_piece.size()};
  group.texts.append_range(group.reversed);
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

void NcdScorer::score_run(const Group& group, Range run, std::span<const double> cutoffs) {
  const std::size_t count = group.texts.size() / strands_;
  std::vector<double> text_cutoffs(group.texts.size(), -INFINITY);
  for (std::size_t piece = 0; piece < cutoffs.size(); ++piece) {
    for (std::size_t text = group.text_of_piece[piece]; text < text_cutoffs.size(); text += count)
      text_cutoffs[text] = std::max(text_cutoffs[text], cutoffs[piece]);
  }
  measure_texts(run, text_cutoffs);
  if (count == group.pieces.size()) return;
  spread(scores_.distances, count, group.text_of_piece);
  spread(scores_.reversed, count, group.text_of_piece);
  spread(scores_.forward, count, group.text_of_piece);
}

void NcdScorer::measure_texts(Range run, std::span<const double> cutoffs) {
  const std::size_t texts = cutoffs.size();
  const std::size_t count = texts / strands_;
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
