#include <fmt/format.h>
#include <gtest/gtest.h>

#include "dna_kit.hpp"

namespace ncdseq::engines::dna {
namespace {

TEST(Masks, LeaveNoLongWordTwiceAndPlainSequenceAlone) {
  std::mt19937 random(3);
  int touched = 0;
  for (int round = 0; round < 1000; ++round) {
    const std::string plain = random_bases(random, 150);
    touched += distilled({plain, random_bases(random, 150)})[0] != plain ? 1 : 0;

    const std::string unit = random_bases(random, 13 + random() % 300);
    const std::string copy =
        round % 2 == 0 ? fmt::format("{0}{0}{0}", unit) : random_bases(random, 9) + reverse_complement(unit);
    const std::string left = distilled({fmt::format("{}{}{}", plain, unit, copy)})[0];
    for (std::size_t at = 0; at + 24 <= left.size(); at += 5) {
      const std::string word = left.substr(at, 24);
      if (word.find('N') != std::string::npos) continue;
      ASSERT_EQ(left.find(word, at + 1), std::string::npos);
      ASSERT_EQ(left.find(reverse_complement(word), at + 24), std::string::npos);
    }
    ASSERT_GT(left.size() - std::ranges::count(left, 'N'), plain.size() + unit.size() - 40);
  }
  EXPECT_LE(touched, 3);

  // Short words recur all the time in a long AT-rich contig, but a repeat in it ends where it ends.
  std::string contig(1'000'000, 'A');
  for (char& base : contig) base = "AAAATTTTGC"[random() % 10];
  contig.replace(900'000, 1000, contig, 850'000, 1000);
  const std::string left = distilled({contig})[0];
  EXPECT_EQ(left.substr(900'000, 1000), std::string(1000, 'N'));
  EXPECT_LT(std::ranges::count(left, 'N'), 50'000);
}

TEST(Masks, MergeMatesIntoTheirFragment) {
  std::mt19937 random(4);
  for (std::size_t length = 30; length <= 330; ++length) {
    const std::string fragment = random_bases(random, length);
    const Texts mates = {(fragment + random_bases(random, 150)).substr(0, 150),
                         (reverse_complement(fragment) + random_bases(random, 150)).substr(0, 150)};
    Texts misread = mates;
    misread[1][std::min<std::size_t>(length, 150) - 2] ^= 'A' ^ 'C';
    if (length <= 280) {
      ASSERT_EQ(distilled(misread), Texts{fragment}) << length;
    } else if (length > 290) {
      ASSERT_EQ(distilled(mates), mates) << length;
    }
  }
}

TEST(Masks, HideAnAdapterAndTheRestOfItsRead) {
  std::mt19937 random(5);
  const std::string tail =
      "AGATCGGAAGAGCACACGTCTGAACTCCAGTCACTTAGGCATCTCGTATGCCGTCTTCTGCTTGAAAAAAAAAA" + std::string(90, 'G');
  for (std::size_t length = 0; length <= 138; ++length) {
    const std::string insert = random_bases(random, length);
    const std::string read = (insert + tail).substr(0, 150);
    const std::string unknown(150 - length, 'N');
    ASSERT_EQ(distilled({read})[0], insert + unknown);
    ASSERT_EQ(distilled({reverse_complement(read)})[0], unknown + reverse_complement(insert));
  }
  Strands contig;
  const std::string genome = random_bases(random, 1000);
  encode_reference(genome + tail, contig);
  EXPECT_EQ(letters_of(contig[0]), genome + std::string(tail.size(), 'N'));
}

}  // namespace
}  // namespace ncdseq::engines::dna
