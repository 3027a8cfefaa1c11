// What keeps a search bounded, and the index small, without changing what is found.

#include <map>

#include "dna_database.hpp"
#include "engines/dna/index/clade_choice.hpp"

namespace ncdseq::engines::dna {
namespace {

std::string with_substitutions(std::string bases, std::size_t one_in, std::mt19937& random) {
  for (char& base : bases) {
    if (random() % one_in == 0) base = base == 'A' ? 'G' : 'A';
  }
  return bases;
}

/// Each query's hits.
std::vector<std::map<std::uint64_t, double>> hits_of(const calls::Batch& batch, std::size_t view = 0) {
  std::vector<std::map<std::uint64_t, double>> hits(batch.pieces().size());
  for (std::size_t piece = 0; piece < hits.size(); ++piece) {
    for (const calls::Hit& hit : batch.evidence.heap(piece, view)) {
      if (hit.found()) hits[piece][hit.reference] = hit.distance;
    }
  }
  return hits;
}

/// A genome, a strain of it, a strain of that on the other strand, and a sister species with an insertion.
Texts genus_of(std::mt19937& random) {
  const std::string first = random_genome(random, 210'000, 0);
  const std::string second = with_substitutions(first, 100, random);
  return {first, second, reverse_complement(with_substitutions(second, 200, random)),
          with_substitutions(first, 25, random).insert(90'000, random_genome(random, 3001, 1))};
}

TEST(DnaIndex, LinkedGenomesAreSmallAndFoundAsIfEachWereIndexed) {
  std::mt19937 random(1);
  const Texts genomes = genus_of(random);
  Texts reads;
  for (std::size_t i = 0; i < 400; ++i) {
    reads.push_back(genomes[i % 4].substr(random() % 209'000, 150));
    if (random() % 2 == 0) reads.back() = reverse_complement(reads.back());
  }
  for (const bool is_compact : {false, true}) {
    const TestDatabase apart(genomes, {false, is_compact});
    const TestDatabase linked(genomes, {true, is_compact});
    const std::size_t first_bytes = TestDatabase({genomes[0]}, {true, is_compact}).seed_bytes;
    EXPECT_LT(linked.seed_bytes - first_bytes, (apart.seed_bytes - first_bytes) / 5);
    const auto expected = hits_of(weighed(apart, reads, {.k = 4}));
    const auto found = hits_of(weighed(linked, reads, {.k = 4}));
    for (std::size_t read = 0; read < reads.size(); ++read) {
      ASSERT_TRUE(expected[read].contains(read % 4));
      for (const auto& [reference, distance] : expected[read]) ASSERT_NEAR(found[read].at(reference), distance, 0.02);
    }
  }
}

// Composition alone gives these a distance over 0.9.
TEST(DnaIndex, AProteinIsFoundInAFollowerWhoseLeaderIsHidden) {
  std::mt19937 random(2);
  const Texts genomes = genus_of(random);
  const TestDatabase linked(genomes, {.is_one_genus = true});
  const Texts read{recode(genomes[0].substr(963 * 7 + 90, 240))};
  const auto hits = hits_of(weighed(linked, read, {.k = 4, .view_keys = {{0, 0, 1, 1}}}))[0];
  ASSERT_EQ(hits.size(), 2U);
  EXPECT_LT(hits.at(2), 0.85);
  EXPECT_LT(hits.at(3), 0.85);
}

TEST(DnaIndex, ANearCopyEndsTheSearchOnlyInTheViewsThatSeeIt) {
  std::mt19937 random(3);
  const std::string genome = random_genome(random, 20'000, 0);
  const TestDatabase database({genome, recode(genome.substr(0, 19'260))});
  const Texts read{genome.substr(963 + 90, 240)};
  const calls::Batch alone = weighed(database, read, {.k = 2});
  EXPECT_EQ(std::ranges::count(alone.evidence.matches, calls::Match::kDistant, &calls::Match::kind), 0);
  const calls::Batch both = weighed(database, read, {.k = 2, .view_keys = {{}, {0, 1}}});
  EXPECT_EQ(hits_of(both, 0), hits_of(alone));
  EXPECT_EQ(hits_of(both, 0)[0].size(), 1U);
  EXPECT_LT(hits_of(both, 1)[0].at(1), 0.85);
}

TEST(DnaIndex, TilesOfShardsGiveTheSameInAnyOrder) {
  std::mt19937 random(4);
  Texts genomes;
  Texts reads;
  for (unsigned i = 0; i < 6; ++i) {
    genomes.push_back(i < 3 ? random_genome(random, 19'260, i) : recode(genomes[i - 3]));
    reads.insert(reads.end(),
                 {genomes[i].substr(1053, 150), with_substitutions(genomes[i].substr(0, 9000), 7, random)});
  }
  const TestDatabase database(genomes, {.shard_bases = 40'000});
  ASSERT_EQ(database.index().outline().shards.size(), 3U);
  const auto expected = hits_of(weighed(database, reads, {.k = 6}));
  EXPECT_EQ(hits_of(weighed(database, reads, {.k = 6}, {true, 5000, true}, {{5, 6}, {1, 4}, {4, 5}, {0, 1}})),
            expected);
}

TEST(DnaIndex, AThousandCopiesOfAGeneLeaveAShortlistWithTheNearest) {
  std::mt19937 random(5);
  const std::string gene = random_genome(random, 900, 0);
  Texts family(1000);
  for (std::string& each : family) each = with_substitutions(gene, 40, random);
  const TestDatabase database(family);
  const Texts reads(family.begin(), family.begin() + 20);
  const calls::Batch batch = weighed(database, reads, {.k = 1});
  EXPECT_LE(batch.evidence.matches.size(), 64 * reads.size());
  for (std::size_t read = 0; read < reads.size(); ++read) EXPECT_EQ(batch.evidence.heap(read, 0)[0].reference, read);
}

TEST(DnaIndex, CladesKeepToTheirBudgetAndToTheTaxonomy) {
  std::mt19937 random(6);
  database::Catalogue catalogue;
  catalogue.labels.columns = {"phylum", "genus"};
  std::vector<std::uint32_t> order;
  for (std::uint32_t i = 0, phylum = 0, genus = 0; i < 5000; ++i) {
    genus += random() % 4 == 0 ? 1 : 0;
    phylum += i > 4000 && random() % 20 == 0 ? 1 : 0;
    catalogue.labels.cells.insert(catalogue.labels.cells.end(),
                                  {static_cast<labels::TaxonId>(phylum), static_cast<labels::TaxonId>(genus)});
    catalogue.records.push_back({.id = "", .label_row = i});
    catalogue.segments.push_back({i, std::uint64_t{i} << 20, i, i, 0, 1 << 20, 1});
    order.push_back(i);
  }
  const calls::Clades clades =
      choose_clades(catalogue.labels, ReferenceMap(catalogue), order, ReferenceKind::kGenomes, kCompactDensity);
  ASSERT_EQ(clades.representatives.size(), kCompactDensity.most_large_clades);
  for (const std::uint32_t reference : order)
    ASSERT_EQ(catalogue.labels.row(reference)[0],
              catalogue.labels.row(clades.representatives[clades.of_reference[reference]])[0]);
  // The large phylum has most of them.
  EXPECT_GT(clades.of_reference[4000], kCompactDensity.most_large_clades / 2);
}

}  // namespace
}  // namespace ncdseq::engines::dna
