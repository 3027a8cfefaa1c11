#include "engines/dna/translated_queries.hpp"

#include <limits>
#include <numeric>

namespace ncdseq::engines::dna {
namespace {

/// Each amino acid's mean score against a usual protein, in code length units.
constexpr auto kUsualScore = [] {
  std::array<int, kAminoAcids> scores{};
  for (int residue = 0; residue < kAminoAcids; ++residue) {
    double mean = 0;
    for (int other = 0; other < kAminoAcids; ++other) mean += kUsualShare[other] * kBlosum62[residue][other];
    scores[residue] = static_cast<int>(mean * kUnitsPerHalfBit);
  }
  return scores;
}();

/// A stretch rich in a few amino acids scores well against any other such stretch. So each residue is charged what it
/// would score against its own neighbours, beyond what it would against a usual protein.
void measure_bias(std::span<const std::uint8_t> residues, std::int32_t* bias) {
  constexpr std::uint32_t kRadius = 32;
  std::array<std::int16_t, 32> window_scores{};
  std::uint32_t window_begin = 0;
  std::uint32_t window_end = 0;
  const auto count = [&](std::uint32_t at, int sign) {
    const auto& scores = kPairScores[residues[at]];
    for (std::size_t i = 0; i < scores.size(); ++i) window_scores[i] += sign * scores[i];
  };
  for (std::uint32_t at = 0; at < residues.size(); ++at) {
    while (window_end < std::min<std::size_t>(residues.size(), at + kRadius + 1)) count(window_end++, 1);
    if (window_begin + kRadius < at) count(window_begin++, -1);
    const std::uint8_t residue = residues[at];
    const int neighbours = static_cast<int>(window_end - window_begin) - 1;
    const int mean = (window_scores[residue] - kPairScores[residue][residue]) * kUnitsPerHalfBit / neighbours;
    bias[at] = mean - kUsualScore[residue];
  }
}

/// How much likelier a frame is to be a gene than random bases, as log-odds in code length units.
int gene_odds(const Strands& query, const OpenFrame& frame) {
  // kUnitsPerBit * log2(kUsualShare / the amino acid's share of the 64 codons).
  constexpr std::array<int, kAminoAcids> kOdds = {7, -12, 6,  13, -19, 5,  18, 3,  -7, 5,
                                                  1, 14,  10, 5,  -7,  -8, -4, -8, -2, 2};
  int odds = 0;
  for (std::size_t i = 0; i < frame.codons; ++i) odds += kOdds[residue_at(&query[frame.strand][frame.start + 3 * i])];
  return odds;
}

/// Many frames of a short read are open by chance. Skipping the unlikely ones saves a third of the search.
void find_likely_frames(const Strands& query, std::vector<OpenFrame>& frames) {
  constexpr std::size_t kFewestCodons = 10;
  constexpr std::size_t kEnoughCodons = 45;
  constexpr std::size_t kCodonsBeyondDoubt = 75;
  constexpr int kEnoughOdds = -2 * kUnitsPerBit;
  find_open_frames(query, std::clamp(query[0].size() / 9, kFewestCodons, kEnoughCodons), frames);
  int best_odds = std::numeric_limits<int>::min();
  for (const OpenFrame& frame : frames) {
    best_odds = std::max(best_odds, gene_odds(query, frame));
    if (best_odds >= kEnoughOdds) break;
  }
  std::erase_if(frames, [&](const OpenFrame& frame) {
    return frame.codons < kCodonsBeyondDoubt && gene_odds(query, frame) < std::min(best_odds, kEnoughOdds);
  });
}

}  // namespace

void TranslatedQueries::assign(std::span<const Strands> queries) {
  each.clear();
  frames.clear();
  frame_starts.clear();
  residues.assign(2 * kResiduePadding, kStop);
  std::vector<OpenFrame> likely;
  for (const Strands& strands : queries) {
    Query& query = each.emplace_back();
    query.bases = strands[0].size();
    query.first_position = residues.size();
    query.first_frame = frames.size();
    find_likely_frames(strands, likely);
    for (const OpenFrame& frame : likely) {
      frames.push_back(frame);
      frame_starts.push_back(residues.size());
      translate(strands, frame, residues);
      residues.resize(residues.size() + kResiduePadding, kStop);
    }
    query.end_position = residues.size();
    query.end_frame = frames.size();
  }
  residues.resize(residues.size() + kResiduePadding, kStop);
  bias_before.assign(residues.size(), 0);
  for (std::size_t i = 0; i < frames.size(); ++i) {
    measure_bias(std::span(residues).subspan(frame_starts[i], frames[i].codons), &bias_before[frame_starts[i]]);
  }
  std::exclusive_scan(bias_before.begin(), bias_before.end(), bias_before.begin(), 0);
}

}  // namespace ncdseq::engines::dna
