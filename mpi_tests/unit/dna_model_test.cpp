#include "ncdseq/engines/dna/dna_model.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>

#include "dna_kit.hpp"
#include "engines/dna/context_model.hpp"
#include "engines/dna/extensions.hpp"
#include "engines/dna/masks.hpp"
#include "engines/dna/sketches.hpp"
#include "ncdseq/calls/posterior.hpp"

namespace ncdseq::engines::dna {
namespace {

std::string codon_text(std::size_t codon) { return {"ACGT"[codon / 16], "ACGT"[codon / 4 % 4], "ACGT"[codon % 4]}; }

/// Genes and spacers. Each `taste` prefers its own half of the codons.
std::string random_genome(std::mt19937& random, std::size_t length, unsigned taste) {
  const std::uint64_t preferred = std::mt19937_64(taste)();
  std::string genome;
  while (genome.size() < length) {
    for (int codons = 0; codons < 300;) {
      const std::size_t codon = random() % kCodons;
      if (kResidueOfCodon[codon] == kStop || ((preferred >> codon & 1) == 0 && random() % 3 != 0)) continue;
      genome += codon_text(codon);
      ++codons;
    }
    genome += "TAA" + random_bases(random, 60);
  }
  return genome.substr(0, length);
}

/// The same protein, with the last base of each codon changed wherever the genetic code allows.
std::string recode(std::string gene) {
  for (std::size_t at = 0; at + 3 <= gene.size(); at += 3) {
    std::size_t codon = 0;
    while (codon_text(codon) != gene.substr(at, 3)) ++codon;
    if (kResidueOfCodon[codon ^ 2] == kResidueOfCodon[codon]) gene.replace(at, 3, codon_text(codon ^ 2));
  }
  return gene;
}

std::vector<std::string_view> views(const Texts& texts) { return {texts.begin(), texts.end()}; }

struct Scores {
  std::vector<std::int64_t> units;
  std::vector<std::uint8_t> reversed;
  std::vector<Differences> differences;
  bool operator==(const Scores&) const = default;

  // For a single query:
  [[nodiscard]] std::size_t best() const { return std::min_element(units.begin(), units.end()) - units.begin(); }
  [[nodiscard]] double bits(std::size_t reference) const { return 1.0 * units[reference] / kUnitsPerBit; }
  [[nodiscard]] double lead_bits() const {
    std::vector<std::int64_t> sorted = units;
    std::sort(sorted.begin(), sorted.end());
    return 1.0 * (sorted[1] - sorted[0]) / kUnitsPerBit;
  }
};

void take(Coder& coder, const Texts& queries) {
  std::vector<Mates> single(queries.size());
  for (std::size_t i = 0; i < queries.size(); ++i) single[i][0] = queries[i];
  coder.take(single);
}

Scores score(Coder& coder, Range queries, bool both_strands) {
  const std::size_t pairs = coder.references() * queries.size();
  Scores scores{std::vector<std::int64_t>(pairs, -1), std::vector<std::uint8_t>(pairs),
                std::vector<Differences>(pairs)};
  for (const Match& match : coder.code_lengths(queries, both_strands, scores.units)) {
    const std::size_t place = match.reference * queries.size() + match.query - queries.begin;
    scores.reversed[place] = match.reversed_lead > 0 ? 1 : 0;
    scores.differences[place] = match.differences;
  }
  return scores;
}

Scores score(std::span<const std::byte> part, const Texts& queries, bool both_strands = true,
             std::size_t window_bases = kWindowBases) {
  Coder coder(window_bases);
  coder.load(part);
  take(coder, queries);
  return score(coder, {0, queries.size()}, both_strands);
}

template <class Check>
void on_each_instruction_set(Check check) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

/// Two large genomes, and enough small ones of several sizes to fill more than one tile.
class DnaModel : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    std::mt19937 random(1);
    genomes = {random_genome(random, 210'000, 0), random_genome(random, 205'000, 1)};
    for (unsigned i = 2; i < 80; ++i) genomes.push_back(random_genome(random, i < 8 ? 4000 * i : 1200 + 20 * i, i));
    part = train_part(views(genomes), ReferenceKind::kGenomes, 1);
  }

  Texts mixed_queries() {
    Texts queries = {"", "A", std::string(200, 'N'), std::string(90, 'G'), genomes[0].substr(1000, 9000)};
    for (std::size_t i = 0; i < 70; ++i) {
      std::string read = genomes[i % 10].substr(3 * (random() % 300), 30 + random() % 200);
      if (i % 3 == 0) read = recode(read);
      if (i % 2 == 0) read = reverse_complement(read);
      if (i % 5 == 0) read[random() % read.size()] = 'R';
      queries.push_back(read);
    }
    return queries;
  }

  static inline Texts genomes;
  static inline std::vector<std::byte> part;
  std::mt19937 random{2};
};

std::int32_t cheapest_path(const Part& part, const ContextTile& tile, std::size_t column,
                           std::span<const FrameWords> steps) {
  const auto entry_cost = [&](int state) {
    return (state < 6 ? tile.coding_entry_cost : tile.noncoding_entry_cost)[column];
  };
  std::array<std::int32_t, 7> totals{};
  for (int state = 0; state < 7; ++state) totals[state] = entry_cost(state);
  for (std::size_t step = 0; step < steps.size(); ++step) {
    const std::int32_t best = std::ranges::min(totals);
    for (int state = 0; state < 7; ++state) {
      if (step % kBlockSteps == 0) totals[state] = std::min(totals[state], best + kSwitchCost + entry_cost(state));
      const std::size_t row = state < 6 ? steps[step][state] % tile.words : tile.words + steps[step][1] % tile.words;
      totals[state] += part.context_rows[tile.first_row + row][column];
    }
  }
  return std::ranges::min(totals);
}

TEST_F(DnaModel, ContextKernelMatchesAPlainViterbi) {
  const Part arrays = view_part(part);
  for (const std::uint32_t length : {1, 14, 15, 1365}) {
    std::vector<FrameWords> steps(length + kStepsAhead);
    for (FrameWords& step : steps) std::ranges::generate(step, [&] { return random() % (1U << (2 * kWordBases)); });
    for (const ContextTile& tile : arrays.context_tiles) {
      std::vector<std::int32_t> expected;
      for (std::size_t column = 0; column < tile.columns; ++column)
        expected.push_back(cheapest_path(arrays, tile, column, std::span(steps).first(length)));
      on_each_instruction_set([&] {
        TileCosts slots;
        cost_of_steps(tile, arrays.context_rows.data(), steps.data(), std::vector<std::uint32_t>{0, length}, &slots);
        std::vector<std::int32_t> costs;
        for (std::size_t column = 0; column < tile.columns; ++column) costs.push_back(slots[slot_of(column)]);
        EXPECT_EQ(costs, expected);
      });
    }
  }
}

TEST_F(DnaModel, SketchKernelMatchesScoringTheGenesThemselves) {
  const Part arrays = view_part(part);
  Residues query(40);
  std::ranges::generate(query, [&] { return random() % (kAminoAcids + 1); });
  const auto entries = static_cast<std::uint32_t>(arrays.residue_seeds.entries.size());
  const std::vector<int> min_scores = {-60, 0, -3, -5};
  const std::vector<QuerySketch> probes = {
      {5, 0, min_scores[0]}, {9, 0, min_scores[1]}, {11, 0, min_scores[2]}, {20, 0, min_scores[3]}};
  const std::vector<LookUp> look_ups = {{0, 1, 3, 4}, {1, 3, 7, 3001}, {3, 4, entries - 999, entries}};

  using Hits = std::vector<std::pair<std::uint32_t, std::uint32_t>>;
  Hits expected;
  for (const LookUp& look_up : look_ups) {
    for (std::size_t probe = look_up.first_probe; probe < look_up.end_probe; ++probe) {
      for (std::uint32_t entry = look_up.first_entry; entry < look_up.end_entry; ++entry) {
        int total = 0;
        for (std::size_t i = 0; i < kSketchResidues; ++i) {
          const std::uint8_t own = query[probes[probe].position - kSketchLead + i];
          const std::uint8_t other = arrays.residues[arrays.residue_seeds.entries[entry] - kSketchLead + i];
          total += kLetterScores[own][kSketchLetter[other]] - kLetterScoreOffset;
        }
        if (total >= min_scores[probe]) expected.emplace_back(probes[probe].position, entry);
      }
    }
  }
  ASSERT_GT(expected.size(), 20U);
  on_each_instruction_set([&] {
    std::vector<SeedHit> hits;
    EXPECT_FALSE(screen_sketches(arrays, query.data(), probes, look_ups, expected.size() - 1, hits));
    hits.clear();
    EXPECT_TRUE(screen_sketches(arrays, query.data(), probes, look_ups, expected.size(), hits));
    std::ranges::stable_sort(hits, {}, &SeedHit::position);
    Hits found;
    for (const SeedHit hit : hits) found.emplace_back(hit.position, hit.source);
    EXPECT_EQ(found, expected);
  });
}

/// Step by step, as the textbook has it.
std::pair<int, int> best_length_and_score(const std::uint8_t* own, const std::uint8_t* gene, Side side, int& steps) {
  std::pair best{0, 0};
  int score = 0;
  for (steps = 1;; ++steps) {
    const int at = side == kRight ? steps - 1 : -steps;
    if (own[at] == kStop || gene[at] == kStop) return best;
    score += kBlosum62[own[at]][gene[at]];
    if (score > best.second) best = {steps, score};
    if (score <= best.second - kMaxProteinDrop) return best;
  }
}

TEST_F(DnaModel, ExtensionsMatchThePlainRecurrence) {
  constexpr std::uint32_t kMargin = ShortExtensions::kSteps;
  Residues own(3000, kStop);
  Residues gene = own;
  std::vector<SeedHit> hits;
  for (std::uint32_t at = kMargin; at < own.size() - kMargin; ++at) {
    own[at] = at > 2900 ? kResidueLetters.find('W') : random() % 60 == 0 ? kStop : random() % kAminoAcids;
    gene[at] = random() % 3000 < at ? own[at] : random() % (kAminoAcids + 1);
    hits.push_back({at, at});
  }
  on_each_instruction_set([&] {
    std::vector<ShortExtensions> brief(hits.size() / ShortExtensions::kHits + 1);
    extend_briefly(own.data(), gene.data(), hits, brief.data());
    const bool has_vectors = hwy::SupportedTargets() != HWY_SCALAR;
    for (std::size_t hit = 0; hit < hits.size(); ++hit) {
      for (const Side side : {kRight, kLeft}) {
        int steps = 0;
        const auto expected = best_length_and_score(&own[hit + kMargin], &gene[hit + kMargin], side, steps);
        const Extension whole = extend_protein(&own[hit + kMargin], &gene[hit + kMargin], side);
        ASSERT_EQ(std::pair(whole.length, whole.score), expected);
        const auto& [lengths, scores] = brief[hit / ShortExtensions::kHits];
        const std::pair<int, int> found{lengths[side][hit % ShortExtensions::kHits],
                                        scores[side][hit % ShortExtensions::kHits]};
        if (has_vectors && steps <= int{kMargin} && expected.second < ShortExtensions::kUnfinished) {
          ASSERT_EQ(found, expected);
        } else {
          ASSERT_EQ(found.second, ShortExtensions::kUnfinished);
        }
      }
    }
  });
}

TEST_F(DnaModel, IsTheSameForAnyThreadsBatchAndInstructionSet) {
  EXPECT_TRUE(train_part(views(genomes), ReferenceKind::kGenomes, 3) == part);
  const Texts queries = mixed_queries();
  const Scores together = score(part, queries);
  on_each_instruction_set([&] { EXPECT_TRUE(score(part, queries) == together); });
  for (const std::size_t window_bases : {1, 1000}) EXPECT_TRUE(score(part, queries, true, window_bases) == together);
  for (std::size_t query = 0; query < queries.size(); ++query) {
    const Scores alone = score(part, {queries[query]});
    for (std::size_t reference = 0; reference < genomes.size(); ++reference) {
      ASSERT_EQ(alone.units[reference], together.units[reference * queries.size() + query]);
      ASSERT_EQ(alone.reversed[reference], together.reversed[reference * queries.size() + query]);
    }
  }
}

TEST_F(DnaModel, TakenQueriesServeAnyPartInAnyOrder) {
  const auto other = train_part(views({genomes[3], genomes[1], genomes[9]}), ReferenceKind::kGenomes, 1);
  const Texts queries = mixed_queries();
  Coder scorer(8000);
  for (const auto* each : {&other, &std::as_const(part), &other}) {
    scorer.load(*each);
    take(scorer, queries);
    for (const Range some : {Range{40, queries.size()}, Range{0, 40}, Range{3, 6}}) {
      const Scores scores = score(scorer, some, true);
      EXPECT_TRUE(scores == score(*each, Texts(queries.begin() + some.begin, queries.begin() + some.end)));
    }
  }
  EXPECT_THROW(scorer.code_lengths(Range{0, queries.size() + 1}, true, {}), std::invalid_argument);
}

// Alone, a gene with many relatives has too many hits to keep. Among strangers it has not.
TEST_F(DnaModel, CrowdedHitsChangeNothing) {
  Texts family(40, genomes[0].substr(0, 900));
  for (std::string& gene : family) {
    for (int change = 0; change < 60; ++change) gene[random() % gene.size()] = "ACG"[random() % 3];
  }
  const auto crowded = train_part(views(family), ReferenceKind::kGenes, 1);
  const Scores alone = score(crowded, {genomes[0].substr(0, 900)});
  const Scores among = score(crowded, {genomes[0].substr(0, 900), genomes[1].substr(0, 60'000)});
  for (std::size_t gene = 0; gene < family.size(); ++gene) {
    EXPECT_EQ(alone.units[gene], among.units[2 * gene]);
    EXPECT_LT(alone.bits(gene), 1200);
  }
}

TEST_F(DnaModel, RecognisesCodonUsageOnEitherStrand) {
  for (const unsigned taste : {0, 1, 5}) {
    const std::string unseen = random_genome(random, 1500, taste);
    EXPECT_EQ(score(part, {unseen}).best(), taste);
    EXPECT_EQ(score(part, {reverse_complement(unseen)}).best(), taste);
  }
}

TEST_F(DnaModel, FindsCopiesOfBasesAndTheirStrand) {
  const Texts references = {random_bases(random, 20'000), random_bases(random, 20'000), random_bases(random, 20'000)};
  const auto noncoding = train_part(views(references), ReferenceKind::kGenomes, 1);
  std::string read = references[1].substr(7000, 126);
  for (const std::size_t at : {30, 70, 100}) read[at] = read[at] == 'A' ? 'C' : 'A';
  for (const bool reversed : {false, true}) {
    const Texts query = {reversed ? reverse_complement(read) : read};
    const Scores scores = score(noncoding, query);
    EXPECT_EQ(scores.best(), 1U);
    EXPECT_GT(scores.lead_bits(), 100);
    EXPECT_EQ(scores.reversed[1], reversed ? 1 : 0);
    EXPECT_EQ(score(noncoding, query, false).bits(1) > scores.bits(1) + 80, reversed);
  }
}

TEST_F(DnaModel, FindsCopiesOfProteinAndSumsThemAlongAContig) {
  // The same taste as the source's, so that only the copy tells them apart.
  const Texts references = {genomes[0], random_genome(random, genomes[0].size(), 0)};
  const auto twins = train_part(views(references), ReferenceKind::kGenomes, 1);
  const auto gene = [&](std::size_t index) { return recode(genomes[0].substr(963 * index + 90, 240)); };
  const Scores one = score(twins, {reverse_complement(gene(3))});
  EXPECT_EQ(one.best(), 0U);
  EXPECT_EQ(one.reversed[0], 1);
  EXPECT_GT(one.lead_bits(), 70);
  const Scores three = score(twins, {gene(3) + "TAA" + gene(90) + "TAA" + gene(40)});
  EXPECT_EQ(three.best(), 0U);
  EXPECT_GT(three.lead_bits(), 2 * one.lead_bits());
}

TEST_F(DnaModel, RanksGenesByLikenessAcrossGaps) {
  const std::string gene = genomes[0].substr(0, 900);
  std::string gapped = gene;
  for (const std::size_t at : {700, 450, 200}) gapped.erase(at, 2);
  const Texts genes = {genomes[1].substr(0, 900), recode(gene), gapped, gene};
  const Scores scores = score(train_part(views(genes), ReferenceKind::kGenes, 1), {gene});
  for (std::size_t i = 1; i < genes.size(); ++i) EXPECT_LT(scores.units[i], scores.units[i - 1]);
  EXPECT_LT(scores.bits(2), 100);
  EXPECT_GT(scores.bits(3), 0);
}

TEST_F(DnaModel, RepeatsAndRandomBasesFavourNoReference) {
  const auto repeat = [](const std::string& unit, std::size_t length) {
    std::string text;
    while (text.size() < length) text += unit;
    return text;
  };
  Texts references(genomes.begin(), genomes.begin() + 4);
  const Texts repeats = {repeat("G", 300), repeat("CA", 300), repeat("CAG", 300), repeat("TTAGGGC", 300)};
  for (const std::string& text : repeats) references[2] += text;
  const auto with_repeats = train_part(views(references), ReferenceKind::kGenomes, 1);
  for (const std::string& text : repeats) EXPECT_EQ(score(with_repeats, distilled({text})).lead_bits(), 0) << text;
  EXPECT_LT(score(with_repeats, {random_bases(random, 4000)}).lead_bits(), calls::temperature(4000));
}

TEST_F(DnaModel, UnknownBasesCostNothing) {
  for (const std::string& query : Texts{"", "RYKMSWBDHVN", std::string(10'000, 'N')})
    EXPECT_EQ(score(part, {query}).units, std::vector<std::int64_t>(genomes.size()));
  EXPECT_EQ(score(part, {"ACNGT"}).units, std::vector<std::int64_t>(genomes.size(), 4 * 2 * kUnitsPerBit));
}

TEST_F(DnaModel, CountsTheEditsThatWereMade) {
  const Texts references = {random_bases(random, 5000), random_bases(random, 50'000)};
  const auto noncoding = train_part(views(references), ReferenceKind::kGenomes, 1);
  Differences all_made;
  Differences all_found;
  for (int round = 0; round < 60; ++round) {
    std::string read = references[1].substr(round == 0 ? 0 : round == 1 ? 48'000 : random() % 48'000, 2000);
    Differences made;
    for (std::size_t at = 1950; at > 50; at -= 30 + random() % 20) {
      const std::size_t kind = random() % 3;
      if (kind == 0) read[at] = read[at] == 'A' ? 'C' : 'A';
      if (kind == 1) read.erase(at, 1 + random() % 5);
      if (kind == 2) read.insert(at, random_bases(random, 1 + random() % 5));
      ++(kind == 0 ? made.substitutions : made.gaps);
    }
    const Differences found = score(noncoding, {round % 2 == 0 ? read : reverse_complement(read)}).differences[1];
    ASSERT_EQ(found.aligned, std::ssize(read));
    all_made += made;
    all_found += found;
  }
  // The search is greedy, and now and then takes a gap late.
  EXPECT_NEAR(1.0 * all_found.gaps / all_made.gaps, 1, 0.03);
  EXPECT_NEAR(1.0 * all_found.substitutions / all_made.substitutions, 1, 0.1);
}

TEST_F(DnaModel, AlignsTheBasesUnderACopyOfProteinOnEitherStrand) {
  for (const bool is_reversed : {false, true}) {
    const auto one = train_part(views({genomes[9], is_reversed ? reverse_complement(genomes[2]) : genomes[2]}),
                                ReferenceKind::kGenomes, 1);
    const std::string gene = genomes[2].substr(963 + 90, 240);
    const std::string read = recode(gene);
    const auto changes =
        std::inner_product(gene.begin(), gene.end(), read.begin(), 0, std::plus(), std::not_equal_to());
    ASSERT_GT(changes, 70);  // No seed of bases is left.
    for (const std::string& query : {read, reverse_complement(read)}) {
      const Differences found = score(one, {query}).differences[1];
      EXPECT_NEAR(found.aligned, 240, 3);
      EXPECT_NEAR(found.substitutions, changes, 1);
    }
  }
}

TEST_F(DnaModel, FollowsAReadThatIsAFifthWrong) {
  const Texts references = {random_bases(random, 20'000)};
  std::string read;
  for (const char base : references[0].substr(5000, 4000)) {
    const std::size_t lot = random() % 100;
    read += lot < 7    ? ""
            : lot < 14 ? base + random_bases(random, 1)
            : lot < 22 ? random_bases(random, 1)
                       : std::string(1, base);
  }
  const Scores scores =
      score(train_part(views(references), ReferenceKind::kGenomes, 1), {read, random_bases(random, 4000)});
  EXPECT_GT(scores.differences[0].aligned, 3600);
  EXPECT_EQ(scores.differences[1].aligned, 0);
}

TEST_F(DnaModel, TellsChangesAtThirdBasesFromErrors) {
  const auto phased_rate = [&](std::size_t step) {
    std::string read = genomes[0].substr(0, 3000);
    for (int change = 0; change < 200; ++change) {
      char& base = read[random() % (3000 / step) * step];
      base = base == 'A' ? 'C' : 'A';
    }
    const Differences found = score(part, {read}).differences[0];
    return std::sqrt(std::max(0.0, 1.0 * found.phase_power / found.phase_scale));
  };
  EXPECT_NEAR(phased_rate(3), 0.06, 0.01);
  EXPECT_LT(phased_rate(1), 0.02);
}

TEST_F(DnaModel, ReferencesThatHoldTheSameSequenceTie) {
  const std::string plasmid = random_genome(random, 4000, 9);
  const auto holders =
      train_part(views({genomes[0] + plasmid, plasmid + genomes[5], plasmid}), ReferenceKind::kGenomes, 1);
  for (const std::size_t length : {60, 150, 3000}) {
    const auto units = score(holders, {plasmid.substr(500, length)}).units;
    EXPECT_EQ(units, std::vector(3, units[0])) << length;
  }
}

TEST_F(DnaModel, FindsGenesWhereTgaIsTryptophan) {
  const auto genome_with = [&](const std::string& rare_codon) {
    std::string genome;
    for (int codons = 1; genome.size() < 60'000; ++codons) {
      const std::string codon = {"AATTGC"[random() % 6], "AATTGC"[random() % 6], "AT"[random() % 2]};
      genome += codons % 400 == 0                  ? "TAA"
                : codon == "TAA" || codon == "TGA" ? "AAA"
                : codons % 70 == 0                 ? rare_codon
                                                   : codon;
    }
    Strands strands;
    encode_strands(genome, strands);
    return strands;
  };
  for (const std::string codon : {"TGG", "TGA"})
    EXPECT_EQ(std::ranges::count(find_genes(genome_with(codon)), 399U, &OpenFrame::codons), 50) << codon;
  // Under the standard code, a TGA between two genes ends the first.
  std::string standard = genomes[0];
  for (std::size_t stop = 900; stop < standard.size(); stop += 963) standard.replace(stop, 3, "TGA");
  Strands strands;
  encode_strands(standard, strands);
  for (const OpenFrame& gene : find_genes(strands)) {
    for (std::size_t i = 0; i < gene.codons; ++i)
      ASSERT_NE(residue_at(&strands[gene.strand][gene.start + 3 * i]), kStop);
  }
}

TEST_F(DnaModel, TakesEmptyAndTinyReferences) {
  const Texts references = {"", "A", "NNNNNNNNNNNNNNNNNNNN", "ATGGCA", genomes[0].substr(1000, 60)};
  const auto tiny = train_part(views(references), ReferenceKind::kGenes, 2);
  EXPECT_EQ(score(tiny, {references.back()}).best(), 4U);
  EXPECT_GE(std::ranges::min(score(tiny, mixed_queries()).units), 0);
  EXPECT_TRUE(score(train_part({}, ReferenceKind::kGenes, 1), {"ACGT"}).units.empty());
}

TEST_F(DnaModel, RefusesForeignPartsAndShortOutput) {
  Coder scorer;
  EXPECT_THROW(scorer.load({}), std::invalid_argument);
  EXPECT_THROW(scorer.load(std::span(part).first(part.size() - kRowBytes)), std::invalid_argument);
  EXPECT_THROW(scorer.load(std::vector<std::byte>(part.size())), std::invalid_argument);
  scorer.load(part);
  take(scorer, genomes);
  EXPECT_THROW(scorer.code_lengths({0, 1}, true, {}), std::invalid_argument);
}

TEST(DnaParts, AreCutByBasesAndByCount) {
  using Lengths = std::vector<std::uint64_t>;
  using Ends = std::vector<std::size_t>;
  EXPECT_EQ(part_ends({}), Ends{});
  EXPECT_EQ(part_ends(Lengths{3'000'000'000, 60'000'000, 40'000'000, 60'000'000}), (Ends{1, 3, 4}));
  EXPECT_EQ(part_ends(Lengths(20'000, 1000)), (Ends{16'384, 20'000}));
  EXPECT_EQ(reference_kind(Lengths{1500, 1500, 4000, 6000}), ReferenceKind::kGenes);
  EXPECT_EQ(reference_kind(Lengths{2000, 2000, 2000, 30'000}), ReferenceKind::kGenomes);
}

}  // namespace
}  // namespace ncdseq::engines::dna
