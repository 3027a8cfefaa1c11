#include "ncdseq/calls/evidence.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "ncdseq/calls/confidence.hpp"
#include "ncdseq/calls/election.hpp"
#include "ncdseq/database/packed_bases.hpp"

namespace ncdseq {
namespace {

using calls::Hit;

TEST(Evidence, MergedHeapsHoldTheNearestHoweverHitsAreShared) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 200; ++round) {
    calls::EvidenceSpec evidence_spec;
    evidence_spec.k = 1 + random() % 64;
    std::vector<calls::Evidence> tiles(1 + random() % 5, {evidence_spec, 1, 1});
    std::vector<Hit> hits(evidence_spec.k + random() % 100);
    for (std::size_t i = 0; i < hits.size(); ++i) {
      hits[i] = {static_cast<double>(random() % 7), random() % 3, i, 0};
      tiles[random() % tiles.size()].offer(0, 0, hits[i]);
    }
    calls::Evidence all(evidence_spec, 1, 1);
    for (const auto& tile : tiles) all.merge(tile);
    std::vector<Hit> kept(all.heap(0, 0).begin(), all.heap(0, 0).end());
    std::sort(kept.begin(), kept.end());
    std::sort(hits.begin(), hits.end());
    for (std::size_t i = 0; i < kept.size(); ++i) ASSERT_EQ(+kept[i].reference, +hits[i].reference);
  }
}

TEST(Nearness, VisitsTheNearestCladesAndNoHiddenOne) {
  std::mt19937_64 random(2);
  for (int round = 0; round < 500; ++round) {
    std::vector<float> distances(random() % 700);
    for (float& distance : distances) distance = random() % 4 == 0 ? INFINITY : static_cast<float>(random() % 300);
    const std::size_t count = 1 + random() % 40;
    std::vector<float> visited;
    calls::for_each_near(distances, count, [&](std::size_t place) { visited.push_back(distances[place]); });
    std::erase(distances, INFINITY);
    std::ranges::sort(distances);
    std::ranges::sort(visited);
    ASSERT_GE(visited.size(), std::min(count, distances.size()));
    ASSERT_LE(visited.size(), distances.size());
    ASSERT_TRUE(std::equal(visited.begin(), visited.end(), distances.begin()));
  }
}

TEST(Mean, StaysExactBeyond64Bits) {
  calls::Mean many;
  many.add(1.25);
  many.add(-0.25);
  for (int doubling = 0; doubling < 40; ++doubling) many.merge(calls::Mean(many));
  EXPECT_EQ(many.count(), std::int64_t{1} << 41);
  EXPECT_EQ(many.value(), 0.5);
  calls::Mean slightly_more = many;
  slightly_more.add(0.5 + 0x1p-32);
  EXPECT_TRUE(many.below(slightly_more));
  EXPECT_FALSE(slightly_more.below(many));
}

TEST(Election, AMissingRankCanWinAndAnUnknownOneAbstains) {
  labels::LabelsBuilder builder({"order", "family"});
  const auto orderless = builder.add({{"family", {"F"}}});
  const auto stray = builder.add({{"order", {"O"}}, {"family", {"G"}}});
  const auto unknown = builder.add({});
  const labels::Labels& labels = builder.labels();
  const auto decide = [&](std::initializer_list<std::uint32_t> rows) {
    std::vector<calls::Voter> voters;
    for (const auto row : rows) voters.push_back({labels.row(row).data(), 1});
    std::array<labels::TaxonId, 2> calls{};
    std::array<double, 2> shares{};
    calls::Election(labels).decide(voters, calls, shares);
    return std::string(labels.name(calls[0])) + "/" + std::string(labels.name(calls[1]));
  };
  EXPECT_EQ(decide({stray, orderless, orderless}), "/F");
  EXPECT_EQ(decide({unknown, unknown, stray}), "O/G");
  EXPECT_EQ(decide({stray, orderless, orderless, stray}), "/F");
}

TEST(ConfidenceModel, RecoversAKnownChance) {
  std::mt19937_64 random(3);
  std::uniform_real_distribution<float> unit;
  const auto chance = [](float margin) { return 1 / (1 + std::exp(2 - 6 * margin)); };
  std::vector<calls::Trial> trials(100'000);
  for (auto& trial : trials) {
    for (float& feature : trial.features) feature = unit(random);
    trial = {trial.features, 1, unit(random) < chance(trial.features[calls::kMargin]) ? 1.0F : 0.0F};
  }
  const calls::ConfidenceModel model(trials);
  for (const auto& trial : std::span(trials).first(100)) {
    EXPECT_NEAR(model(trial.features), chance(trial.features[calls::kMargin]), 0.04);
  }
}

TEST(PackedBases, GiveBackAnyStretchOfAnyLetters) {
  std::mt19937_64 random(4);
  for (int round = 0; round < 300; ++round) {
    std::string bases;
    while (bases.size() < 3 * static_cast<std::size_t>(round) + 1)
      bases.append(1 + random() % 3, "ACGTACGTACGTNRY"[random() % 15]);
    std::vector<database::OddRun> odd;
    const std::string packed = database::pack_bases(bases, 0, odd);
    const std::size_t begin = random() % bases.size();
    const std::size_t end = begin + random() % (bases.size() - begin + 1);
    std::string letters = "kept";
    database::PackedBases{packed, odd}.unpack({begin, end}, letters);
    ASSERT_EQ(letters, "kept" + bases.substr(begin, end - begin));
  }
}

}  // namespace
}  // namespace ncdseq
