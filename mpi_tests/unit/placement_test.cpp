#include "ncdseq/runtime/placement.hpp"

#include <gtest/gtest.h>

#include <numeric>

namespace ncdseq::runtime {
namespace {

using Threads = std::vector<std::size_t>;

/// A rank bound to `count` CPUs from `first`, on a node of 48 CPUs and 96 bytes.
Placement rank(const std::string& host, int first, int count) {
  Placement placement{host, std::vector<int>(count), 48, 0, 0, 96};
  std::iota(placement.cpus.begin(), placement.cpus.end(), first);
  return placement;
}

Allotment launch(const std::vector<Placement>& ranks) { return allot(ranks, true, std::nullopt, std::nullopt); }

TEST(Allot, UnboundRanksShareTheirNode) {
  const Allotment allotment = launch({rank("a", 0, 48), rank("a", 0, 48), rank("a", 0, 48), rank("b", 0, 48)});
  EXPECT_EQ(allotment.threads, (Threads{16, 16, 16, 48}));
  EXPECT_EQ(allotment.rank_memory_bytes, 32U);
  EXPECT_TRUE(allotment.warnings.empty());
}

TEST(Allot, RanksBoundToSocketsShareOnlyTheirs) {
  EXPECT_EQ(launch({rank("a", 0, 24), rank("a", 24, 24), rank("a", 0, 24)}).threads, (Threads{12, 24, 12}));
}

TEST(Allot, BindingToSingleCoresIsNamed) {
  const Allotment allotment = launch({rank("a", 0, 1), rank("a", 1, 1)});
  EXPECT_EQ(allotment.threads, (Threads{1, 1}));
  ASSERT_EQ(allotment.warnings.size(), 1U);
  EXPECT_NE(allotment.warnings[0].find("2 of the job's 48"), std::string::npos);
}

TEST(Allot, QuotasAndRequestsLowerTheThreads) {
  Placement limited = rank("a", 0, 48);
  limited.cpu_quota = 4;
  EXPECT_EQ(launch({limited, limited}).threads, (Threads{2, 2}));
  limited.asked_threads = 3;
  EXPECT_EQ(launch({limited}).threads, (Threads{3}));
  EXPECT_EQ(allot({limited}, true, 7, std::nullopt).threads, (Threads{7}));
}

TEST(Allot, AJobsSlotsAreSharedByAllOfItsRanks) {
  std::vector ranks{rank("a", 0, 48), rank("b", 0, 48)};
  for (Placement& each : ranks) each.job_slots = 16;
  EXPECT_EQ(launch(ranks).threads, (Threads{8, 8}));
}

}  // namespace
}  // namespace ncdseq::runtime
