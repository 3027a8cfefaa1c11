// The kernel against zlib itself, on every instruction set that this machine can run.

#include "engines/ncd/gzip/gzip_kernel.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "engines/ncd/gzip/serial_sizer.hpp"

namespace ncdseq::engines::gzip {
namespace {

using Texts = std::vector<std::string>;
using Views = std::vector<std::string_view>;
using Sizes = std::vector<std::uint32_t>;

std::vector<std::unique_ptr<Kernel>> every_kernel(std::vector<std::string>& names) {
  std::vector<std::unique_ptr<Kernel>> kernels;
  for (auto rest = hwy::SupportedTargets(); rest != 0; rest &= rest - 1) {
    hwy::SetSupportedTargetsForTest(rest & -rest);
    auto kernel = make_kernel();
    if (!kernel || instruction_set() != hwy::TargetName(rest & -rest)) continue;
    names.push_back(instruction_set());
    kernels.push_back(std::move(kernel));
  }
  hwy::SetSupportedTargetsForTest(0);
  return kernels;
}

class GzipKernel : public testing::Test {
 protected:
  void SetUp() override {
    if (kernels_.empty()) GTEST_SKIP() << "this CPU has no vector kernel";
  }

  std::size_t between(std::size_t least, std::size_t most) { return least + random_() % (most - least + 1); }

  std::string text(std::size_t size, std::string_view alphabet = "ACGT") {
    std::string result(size, ' ');
    for (char& letter : result) letter = alphabet[random_() % alphabet.size()];
    return result;
  }

  std::string mutated(std::string original, std::size_t edits, std::string_view alphabet = "ACGT") {
    for (; edits > 0 && !original.empty(); --edits) {
      original.replace(random_() % original.size(), between(0, 1), text(between(0, 1), alphabet));
    }
    return original;
  }

  static std::string repeated(const std::string& unit, std::size_t size) {
    std::string result;
    while (result.size() < size) result += unit;
    return result.substr(0, size);
  }

  template <class Make>
  static Texts many(std::size_t count, Make make) {
    Texts texts(count);
    std::generate(texts.begin(), texts.end(), make);
    return texts;
  }

  // The sizes of the queries, then of the pairs by reference, then of the references. `sizes` has the pairs' ceilings.
  static Sizes all_sizes(Compressor& compressor, const Views& queries, const Views& references, Sizes sizes) {
    compressor.set_references(references);
    compressor.sizes(references, std::span(sizes).last(references.size()));
    for (std::size_t first = 0; first < queries.size(); first += compressor.lanes()) {
      const std::size_t count = std::min(compressor.lanes(), queries.size() - first);
      compressor.set_queries(std::span(queries).subspan(first, count), std::span(sizes).subspan(first, count));
      for (const Range some : {Range{0, references.size() / 4}, Range{references.size() / 4, references.size()}}) {
        Sizes joined(count * some.size());
        const auto place = [&](std::size_t i) {
          return (1 + some.begin + i / count) * queries.size() + first + i % count;
        };
        for (std::size_t i = 0; i < joined.size(); ++i) joined[i] = sizes[place(i)];
        compressor.joined_sizes(some, joined);
        for (std::size_t i = 0; i < joined.size(); ++i) sizes[place(i)] = joined[i];
      }
    }
    return sizes;
  }

  // Checks every pair and every text alone. Returns the largest share of them that a kernel did not score in its lanes.
  double expect_zlib_sizes(const Texts& query_texts, const Texts& reference_texts) {
    const Views queries(query_texts.begin(), query_texts.end());
    const Views references(reference_texts.begin(), reference_texts.end());
    const Sizes no_ceilings((queries.size() + 1) * (references.size() + 1) - 1, kNoCeiling);
    const Sizes expected = all_sizes(*zlib_, queries, references, no_ceilings);
    const auto share = [&](std::uint64_t count) {
      return static_cast<double>(count) / static_cast<double>(std::max<std::size_t>(expected.size(), 1));
    };
    double detour_share = 0;
    zlib_share_ = 0;
    for (std::size_t i = 0; i < kernels_.size(); ++i) {
      const Detours earlier = kernels_[i]->detours();
      const Sizes sizes = all_sizes(*kernels_[i], queries, references, no_ceilings);
      const auto [found, wanted] = std::ranges::mismatch(sizes, expected);
      EXPECT_TRUE(found == sizes.end()) << names_[i] << ": size " << found - sizes.begin() << " is " << *found
                                        << ", not " << *wanted;
      zlib_share_ = std::max(zlib_share_, share(kernels_[i]->detours().zlib - earlier.zlib));
      detour_share = std::max({detour_share, zlib_share_, share(kernels_[i]->detours().serial - earlier.serial)});
      expect_floors(i, queries, references, expected);
    }
    return detour_share;
  }

  // Under ceilings of zero every floor shows. A size that just meets its ceiling must be exact.
  void expect_floors(std::size_t kernel, const Views& queries, const Views& references, const Sizes& expected) {
    Sizes ceilings = expected;
    for (std::uint32_t& ceiling : ceilings) ceiling = between(0, 4) == 0 ? ceiling : 0;
    const Sizes sizes = all_sizes(*kernels_[kernel], queries, references, ceilings);
    double shortfall = 0;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      ASSERT_TRUE(ceilings[i] == 0 ? sizes[i] > 0 && sizes[i] <= expected[i] : sizes[i] == expected[i])
          << names_[kernel] << ": size " << i << " is " << sizes[i] << " for " << expected[i];
      shortfall += expected[i] - sizes[i];
    }
    mean_shortfall_ = shortfall / static_cast<double>(sizes.size());
  }

  template <class Make>
  double expect_zlib_sizes(std::size_t queries, std::size_t references, Make make) {
    const Texts query_texts = many(queries, make);
    return expect_zlib_sizes(query_texts, many(references, make));
  }

  static constexpr double kRarely = 0.002;

  // Of the last check.
  double zlib_share_ = 0;
  double mean_shortfall_ = 0;

  std::mt19937 random_{1};
  std::unique_ptr<LibraryCompressor> zlib_ = make_zlib();
  std::vector<std::string> names_;
  std::vector<std::unique_ptr<Kernel>> kernels_ = every_kernel(names_);
};

TEST_F(GzipKernel, ScoresReadsWithoutZlib) {
  EXPECT_EQ(expect_zlib_sizes(130, 200, [&] { return text(126); }), 0);
  EXPECT_LT(expect_zlib_sizes(70, 100, [&] { return text(300, "AACGTT"); }), kRarely);
  EXPECT_LT(expect_zlib_sizes(70, 100, [&] { return mutated(text(between(75, 250)), between(0, 6), "N"); }), kRarely);
}

TEST_F(GzipKernel, HasFloorsWithinAByteOfTheSizes) {
  for (const std::size_t size : {126, 1000}) {
    expect_zlib_sizes(64, 50, [&] { return text(size); });
    EXPECT_GT(mean_shortfall_, 0);
    EXPECT_LT(mean_shortfall_, size == 126 ? 1 : 3);
  }
}

TEST_F(GzipKernel, ScoresGenesOfMixedLengthsWithoutZlib) {
  const auto gene = [&] { return mutated(text(between(5, between(5, 4000))), between(0, 9), "NNRYKMSWBDHV"); };
  EXPECT_LT(expect_zlib_sizes(70, 30, gene), kRarely);
  EXPECT_EQ(expect_zlib_sizes({text(19000), text(8192), text(8191), text(5)}, {text(19000), text(700), text(5)}), 0);
}

TEST_F(GzipKernel, ScoresHomologuesWithoutZlib) {
  for (const std::size_t size : {40, 126, 400, 1500}) {
    const std::string ancestor = mutated(text(size), 4, "N");
    EXPECT_LT(expect_zlib_sizes(66, 20, [&] { return mutated(ancestor, between(0, between(0, size / 5))); }), kRarely);
  }
}

TEST_F(GzipKernel, TakesAnyNumberOfQueriesAndReferences) {
  for (const std::size_t queries : {0, 1, 2, 3, 5, 17, 33, 65}) {
    for (const std::size_t references : {0, 1, 70}) {
      for (const std::size_t longest : {120, 250, 600}) {
        EXPECT_LT(expect_zlib_sizes(queries, references, [&] { return text(between(0, longest), "AACCGGTTN"); }), 0.02);
      }
    }
  }
}

TEST_F(GzipKernel, HandlesEmptyAndTinyTexts) {
  for (const char* alphabet : {"A", "AC", "ACGT", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"}) {
    EXPECT_EQ(expect_zlib_sizes(70, 70, [&] { return text(between(0, between(0, 40)), alphabet); }), 0);
  }
}

TEST_F(GzipKernel, HandlesOtherAlphabets) {
  for (const char* alphabet : {"AT", "AAAAAAAC", "ACGTN", "NNNNNNA", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "AAAAAABBBCDEFZ"}) {
    expect_zlib_sizes(40, 30, [&] { return text(between(0, 200), alphabet); });
    expect_zlib_sizes(10, 10, [&] { return text(between(0, 2000), alphabet); });
  }
}

TEST_F(GzipKernel, LeavesOtherBytesToZlib) {
  const std::string strangers("a @[-\0\1\xC1\xFF", 9);
  const double share = expect_zlib_sizes(40, 40, [&] { return mutated(text(100), between(0, 1), strangers); });
  EXPECT_GT(share, 0.1);
  EXPECT_LT(share, 0.9);
}

TEST_F(GzipKernel, HandlesRepeats) {
  for (const std::size_t scale : {20, 100, 700}) {
    const Texts units = many(5, [&] { return text(between(1, between(1, scale / 2)), "AACCGGTTN"); });
    const auto patchwork = [&] {
      std::string result;
      for (std::size_t pieces = between(1, 4); pieces > 0; --pieces) {
        result += text(between(0, 9)) + repeated(units[random_() % units.size()], between(1, scale));
      }
      return mutated(result, between(0, 3));
    };
    expect_zlib_sizes(66, 40, patchwork);
    expect_zlib_sizes(2, 200, patchwork);
  }
}

TEST_F(GzipKernel, TakesTheNearestOfMatchesAtTheLengthLimits) {
  for (const std::size_t limit : {31, 255, 258, 516}) {
    const std::string shared = text(limit + 4);
    const auto copy = [&] {
      return shared.substr(between(0, 2), between(limit - 2, limit + 2)) + text(between(0, 99));
    };
    EXPECT_LT(expect_zlib_sizes(30, 30, [&] { return between(0, 1) == 0 ? copy() : copy() + copy() + copy(); }), 0.02);
  }
}

TEST_F(GzipKernel, HandlesJoinedSizesAroundTheNarrowKeys) {
  for (std::size_t size = 1020; size < 1028; ++size) {
    const std::string word = text(12);
    EXPECT_EQ(expect_zlib_sizes(many(9, [&] { return 'A' + word + text(499); }), {text(size - 525) + word}), 0);
    EXPECT_EQ(expect_zlib_sizes(many(9, [&] { return text(size); }), {"", "ACG", word}), 0);
  }
}

TEST_F(GzipKernel, DropsShortMatchesFromFarBack) {
  Texts queries;
  for (std::size_t gap = 4060; gap < 4100; ++gap) queries.push_back("ATTTAKYRAGTGAWSWAGGTABDHA" + text(gap - 20, "AC"));
  EXPECT_EQ(expect_zlib_sizes(queries, {"CTTTCKYRCGTGCWSWCGGTCBDHC", "TTT", "KYR"}), 0);
}

TEST_F(GzipKernel, NoticesTheSearchLimits) {
  // The best match lies behind many places that start with the same three bases.
  const std::string wanted = repeated("A", 3) + text(150, "CGT");
  const std::string lure = 'T' + wanted.substr(0, 40);
  const Texts references{'T' + wanted, 'G' + wanted};
  const auto hidden_behind = [&](std::size_t decoys) { return "CC" + wanted + repeated("AAAC", 4 * decoys) + lure; };
  const auto with_own_match = [&](const std::string& query) { return query + "CT" + wanted; };
  for (const std::size_t decoys : {1000, 1019, 1021, 1023, 1025, 4090, 4093, 4095, 4097, 4200}) {
    Texts queries{hidden_behind(decoys), with_own_match(hidden_behind(decoys))};
    expect_zlib_sizes(queries, references);
    expect_zlib_sizes({"ACGT", ""}, {queries[1]});
    queries.resize(16);  // enough to take the lanes
    expect_zlib_sizes(queries, references);
  }
  expect_zlib_sizes(3, 3, [&] { return text(between(3000, 6000), "AAAAAAAAAAAAAAAAAAAC"); });
}

TEST_F(GzipKernel, KeepsAQueryWithALongRepeatInTheLanes) {
  const Texts queries = many(16, [&] { return text(50) + mutated(repeated(text(between(1, 2)), 3500), 60); });
  EXPECT_LT(expect_zlib_sizes(queries, many(30, [&] { return text(300); })), 0.1);
}

TEST_F(GzipKernel, NoticesTheEndOfABlock) {
  const std::string letters = text(32000, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  Texts references;
  for (std::size_t size = 2000; size < 24000; size += 1000) references.push_back(letters.substr(8000, size));
  const double share = expect_zlib_sizes({letters.substr(0, 8000)}, references);
  EXPECT_GT(share, 0);
  EXPECT_LT(share, 0.5);
}

TEST_F(GzipKernel, ForgetsWhatLeavesTheWindow) {
  EXPECT_EQ(expect_zlib_sizes({text(32506), text(8000), "ACGT"}, {text(32506), text(25000), text(300)}), 0);
  expect_zlib_sizes({text(32507), text(70000), "ACGT"}, {text(32507), text(300)});
}

TEST_F(GzipKernel, ScoresLongTextsWithoutZlib) {
  const std::string genome = text(40000);
  const Texts relatives{mutated(genome, 400, "ACGTN"), mutated(genome, 20) + repeated("N", 5000) + text(3000)};
  expect_zlib_sizes({genome, text(150000, "AACGTT"), repeated("AATGG", 30000) + mutated(repeated("CA", 20000), 3000)},
                    relatives);
  EXPECT_EQ(zlib_share_, 0);
}

TEST_F(GzipKernel, SizesAnyTextSeriallyToo) {
  SerialSizer sizer;
  for (const char* alphabet : {"A", "AC", "ACGT", "AAAAAAAC", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "AAAAAABBBCDEFZ"}) {
    for (const std::size_t longest : {10, 300, 6000}) {
      const std::string query = text(between(longest / 2, longest), alphabet);
      const std::string_view lead = query;
      for (int i = 0; i < (longest < 1000 ? 300 : 8); ++i) {
        const std::string other =
            text(between(0, longest), alphabet) + query.substr(0, between(0, 1) * query.size() / 2);
        ASSERT_EQ(sizer.size(nullptr, other), zlib_->size(other)) << other;
        ASSERT_EQ(sizer.size(&lead, other), zlib_->joined_size(query, other)) << query << ' ' << other;
      }
    }
  }
  EXPECT_EQ(sizer.detours().zlib, 0);
}

TEST_F(GzipKernel, EndsABlockWhereZlibDoes) {
  // Few matches, so the first block is full within these lengths: by a last literal, a last match, or one before.
  const std::string letters = text(24000, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  std::size_t full = 16383;
  for (std::size_t step = 4096; step > 0; step /= 2) {
    if (expect_zlib_sizes({letters.substr(0, full + step)}, {}) == 0) full += step;
  }
  Texts texts;
  for (std::size_t size = full - 4; size < full + 8; ++size) {
    for (const std::size_t copied : {0, 9}) texts.push_back(letters.substr(0, size) + letters.substr(100, copied));
  }
  const double share = expect_zlib_sizes(texts, {});
  EXPECT_GT(share, 0);
  EXPECT_LT(share, 1);
  EXPECT_EQ(zlib_share_, 0);
}

TEST_F(GzipKernel, NoticesMatchesAtTheEdgeOfTheWindow) {
  // At the edge zlib finds the first of these, whose three letters occur nowhere nearer, but not the second.
  for (const std::string& word : {text(60, "KYRMSWBDHV"), text(60)}) {
    const std::string query = text(1) + word + text(16000);
    Texts references;
    for (std::size_t distance = 32504; distance <= 32508; ++distance) {
      references.push_back(text(distance - query.size()) + word);
    }
    EXPECT_LT(expect_zlib_sizes({query}, references), 0.1);
  }
}

TEST_F(GzipKernel, HandlesDeepTrees) {
  // Counts that grow like Fibonacci's numbers make the deepest trees; rare letters are seldom part of a match.
  const auto skewed = [&](std::size_t size) {
    std::string alphabet = text(between(0, 300), "ABCDEFGHIJKLM");
    std::size_t count = 1;
    for (char letter = 'N'; letter <= 'Z'; ++letter, count += (count * between(4, 9) + 9) / 10) {
      alphabet.append(count, letter);
    }
    return text(between(size / 2, size), alphabet);
  };
  expect_zlib_sizes(64, 60, [&] { return skewed(200); });
  expect_zlib_sizes(30, 20, [&] { return skewed(4000); });
}

TEST_F(GzipKernel, NoticesCodesOverTheLimit) {
  // Letters with no match over three bytes, then copies of twelve lengths in counts like Fibonacci's numbers.
  const auto with_skewed_copies = [&] {
    constexpr std::size_t kLetters = 14000;
    std::string result = "ABC";
    for (std::set<std::string> words; result.size() < kLetters;) {
      result += static_cast<char>(between('A', 'Z'));
      if (!words.insert(result.substr(result.size() - 4)).second) result.pop_back();
    }
    std::size_t copies = 1;
    std::size_t next_copies = 2;
    for (const std::size_t length : {122, 106, 90, 74, 62, 54, 46, 38, 33, 29, 25, 21}) {
      for (std::size_t i = 0; i < copies; ++i) result += result.substr(between(1, kLetters - length), length);
      next_copies += std::exchange(copies, next_copies);
    }
    return result;
  };
  EXPECT_GT(expect_zlib_sizes(20, 1, with_skewed_copies), 0.1);
  EXPECT_EQ(zlib_share_, 0);
}

}  // namespace
}  // namespace ncdseq::engines::gzip
