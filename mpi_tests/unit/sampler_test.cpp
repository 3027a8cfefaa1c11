#include "ncdseq/engines/neural/sampler.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "ncdseq/sequence/bases.hpp"

namespace ncdseq::neural {
namespace {

TEST(Sampler, BalancesTheClassesAndKeepsHeldOutBasesFromTraining) {
  constexpr std::size_t kWindow = 40;
  database::Catalogue catalogue;
  labels::LabelsBuilder labels({"superkingdom"});
  std::string bases;
  Random random(1);
  for (const std::uint32_t length : {2000, 9000, 9000, 20'000}) {
    const auto record = static_cast<std::uint32_t>(catalogue.records.size());
    const std::uint32_t row = labels.add({{"superkingdom", {record == 0 ? "rare" : "common"}}});
    catalogue.records.push_back({"", 0, record, record, row, length, random.next()});
    catalogue.segments.push_back({record, bases.size(), 0, record, 0, length, 1});
    for (std::size_t i = 0; i < length; ++i) bases += "ACGT"[random.below(4)];
  }
  catalogue.labels = std::move(labels).finish();
  catalogue.sampling.rank = "superkingdom";
  std::vector<database::OddRun> odd;
  const std::string packed = database::pack_bases(bases, 0, odd);
  const Split split = split_references(catalogue, catalogue, {HeldOut::kWindows, 0.2}, kWindow, 1);

  const auto bases_drawn = [&](const Pool& pool) {
    constexpr int kDraws = 4000;
    std::set<std::size_t> covered;
    int rare = 0;
    int forward = 0;
    for (int draw = 0; draw < kDraws; ++draw) {
      const Pool::Window window = pool.draw({packed, odd}, kWindow, random);
      const std::size_t as_given = bases.find(window.bases);
      const std::size_t start = std::min(as_given, bases.find(sequence::reverse_complement(window.bases)));
      EXPECT_EQ(window.label_row, start < 2000 ? 0U : 1U);
      for (std::size_t i = 0; i < kWindow; ++i) covered.insert(start + i);
      rare += window.label_row == 0 ? 1 : 0;
      forward += as_given == start ? 1 : 0;
    }
    EXPECT_NEAR(rare, kDraws * 0.5, 120);
    EXPECT_NEAR(forward, kDraws * 0.5, 120);
    return covered;
  };
  const auto learnt = bases_drawn(split.training);
  const auto held_out = bases_drawn(split.validation);
  EXPECT_NEAR(held_out.size(), 0.2 * bases.size(), 0.02 * bases.size());
  EXPECT_TRUE(std::ranges::none_of(held_out, [&](std::size_t base) { return learnt.contains(base); }));
}

}  // namespace
}  // namespace ncdseq::neural
