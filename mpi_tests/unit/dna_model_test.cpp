// What the `dna` compressor makes of queries, against every reference.

#include <cmath>
#include <numeric>

#include "dna_database.hpp"
#include "ncdseq/calls/posterior.hpp"

namespace ncdseq::engines::dna {
namespace {

/// At `[reference * queries + query]`.
struct Scores {
  std::vector<double> code_bits;
  std::vector<std::uint8_t> reversed;
  std::vector<Differences> differences;
  std::vector<float> phased;
  bool operator==(const Scores&) const = default;

  // For a single query:
  [[nodiscard]] std::size_t best() const { return std::ranges::min_element(code_bits) - code_bits.begin(); }
  [[nodiscard]] double bits(std::size_t reference) const { return code_bits[reference]; }
  [[nodiscard]] double lead_bits() const {
    std::vector<double> sorted = code_bits;
    std::ranges::sort(sorted);
    return sorted[1] - sorted[0];
  }
};

Scores score(const TestDatabase& database, const Texts& queries, bool both_strands = true,
             std::size_t window_bases = kUsualSearch.window_bases) {
  const auto references = static_cast<std::uint32_t>(database.index().references().size());
  const calls::Batch batch =
      weighed(database, queries, {.k = references, .every_reference = true}, {both_strands, window_bases, false});
  const std::size_t pairs = references * queries.size();
  Scores scores{std::vector<double>(pairs), std::vector<std::uint8_t>(pairs), std::vector<Differences>(pairs),
                std::vector<float>(pairs)};
  const auto bases_of = [&](std::size_t query) {
    return static_cast<double>(batch.queries()[query].evidence_length());
  };
  for (std::size_t query = 0; query < queries.size(); ++query) {
    for (const calls::Hit& hit : batch.evidence.heap(query, 0)) {
      scores.code_bits[hit.reference * queries.size() + query] = 2 * bases_of(query) * hit.distance;
      scores.reversed[hit.reference * queries.size() + query] = hit.reversed;
    }
  }
  for (const calls::Match& match : batch.evidence.matches) {
    const std::size_t place = match.reference * queries.size() + match.piece;
    const double aligned = match.likeness.aligned * bases_of(match.piece);
    scores.differences[place] = {std::lround(aligned), std::lround(aligned * match.likeness.substitutions),
                                 std::lround(aligned * match.likeness.gaps)};
    scores.phased[place] = match.likeness.phased;
  }
  return scores;
}

/// Two large genomes, and enough small ones of several sizes to fill more than one tile.
class DnaModel : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    std::mt19937 random(1);
    genomes = {random_genome(random, 210'000, 0), random_genome(random, 205'000, 1)};
    for (unsigned i = 2; i < 80; ++i) genomes.push_back(random_genome(random, i < 8 ? 4000 * i : 1200 + 20 * i, i));
    database = std::make_unique<TestDatabase>(genomes);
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
  static inline std::unique_ptr<TestDatabase> database;
  std::mt19937 random{2};
};

TEST_F(DnaModel, IsTheSameForAnyBatchAndInstructionSet) {
  const Texts queries = mixed_queries();
  const Scores together = score(*database, queries);
  on_each_instruction_set([&] { EXPECT_TRUE(score(*database, queries) == together); });
  for (const std::size_t window_bases : {1, 1000})
    EXPECT_TRUE(score(*database, queries, true, window_bases) == together);
  for (std::size_t query = 0; query < queries.size(); ++query) {
    const Scores alone = score(*database, {queries[query]});
    for (std::size_t reference = 0; reference < genomes.size(); ++reference) {
      ASSERT_EQ(alone.code_bits[reference], together.code_bits[reference * queries.size() + query]);
      ASSERT_EQ(alone.reversed[reference], together.reversed[reference * queries.size() + query]);
    }
  }
}

// Alone, a gene with many relatives has too many hits to keep. Among strangers it has not.
TEST_F(DnaModel, CrowdedHitsChangeNothing) {
  Texts family(40, genomes[0].substr(0, 900));
  for (std::string& gene : family) {
    for (int change = 0; change < 60; ++change) gene[random() % gene.size()] = "ACG"[random() % 3];
  }
  const TestDatabase crowded(family);
  const Scores alone = score(crowded, {genomes[0].substr(0, 900)});
  const Scores among = score(crowded, {genomes[0].substr(0, 900), genomes[1].substr(0, 60'000)});
  for (std::size_t gene = 0; gene < family.size(); ++gene) {
    EXPECT_EQ(alone.code_bits[gene], among.code_bits[2 * gene]);
    EXPECT_LT(alone.bits(gene), 1200);
  }
}

TEST_F(DnaModel, RecognisesCodonUsageOnEitherStrand) {
  for (const unsigned taste : {0, 1, 5}) {
    const std::string unseen = random_genome(random, 1500, taste);
    EXPECT_EQ(score(*database, {unseen}).best(), taste);
    EXPECT_EQ(score(*database, {reverse_complement(unseen)}).best(), taste);
  }
}

TEST_F(DnaModel, FindsCopiesOfBasesAndTheirStrand) {
  const Texts references = {random_bases(random, 20'000), random_bases(random, 20'000), random_bases(random, 20'000)};
  const TestDatabase noncoding(references);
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
  const TestDatabase twins(references);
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
  const Scores scores = score(TestDatabase(genes), {gene});
  for (std::size_t i = 1; i < genes.size(); ++i) EXPECT_LT(scores.code_bits[i], scores.code_bits[i - 1]);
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
  const TestDatabase with_repeats(references);
  for (const std::string& text : repeats) EXPECT_EQ(score(with_repeats, distilled({text})).lead_bits(), 0) << text;
  EXPECT_LT(score(with_repeats, {random_bases(random, 4000)}).lead_bits(), calls::temperature(4000));
}

TEST_F(DnaModel, UnknownBasesCostNothing) {
  for (const std::string& query : Texts{"", "RYKMSWBDHVN", std::string(10'000, 'N')})
    EXPECT_EQ(score(*database, {query}).code_bits, std::vector<double>(genomes.size()));
  EXPECT_EQ(score(*database, {"ACNGT"}).code_bits, std::vector<double>(genomes.size(), 4 * 2));
}

TEST_F(DnaModel, CountsTheEditsThatWereMade) {
  const Texts references = {random_bases(random, 5000), random_bases(random, 50'000)};
  const TestDatabase noncoding(references);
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
    const TestDatabase one({genomes[9], is_reversed ? reverse_complement(genomes[2]) : genomes[2]});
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
  const Scores scores = score(TestDatabase(references), {read, random_bases(random, 4000)});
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
    return score(*database, {read}).phased[0];
  };
  EXPECT_NEAR(phased_rate(3), 0.06, 0.01);
  EXPECT_LT(phased_rate(1), 0.02);
}

TEST_F(DnaModel, ReferencesThatHoldTheSameSequenceTie) {
  const std::string plasmid = random_genome(random, 4000, 9);
  const TestDatabase holders({genomes[0] + plasmid, plasmid + genomes[5], plasmid});
  for (const std::size_t length : {60, 150, 3000}) {
    const auto bits = score(holders, {plasmid.substr(500, length)}).code_bits;
    EXPECT_EQ(bits, std::vector(3, bits[0])) << length;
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

TEST_F(DnaModel, TakesTinyReferences) {
  const Texts references = {"A", "NNNNNNNNNNNNNNNNNNNN", "ATGGCA", genomes[0].substr(1000, 60)};
  const TestDatabase tiny(references);
  EXPECT_EQ(score(tiny, {references.back()}).best(), 3U);
  EXPECT_GE(std::ranges::min(score(tiny, mixed_queries()).code_bits), 0);
}

}  // namespace
}  // namespace ncdseq::engines::dna
