// The compressors against one-shot calls of their libraries.

#include <bzlib.h>
#include <gtest/gtest.h>
#include <lzma.h>
#include <zlib.h>

#include <random>
#include <string>
#include <vector>

#include "ncdseq/engines/ncd/compressor.hpp"

namespace ncdseq::engines {
namespace {

std::size_t one_shot_gzip(const std::string& text) {
  std::vector<Bytef> out(compressBound(text.size()));
  uLongf bytes = out.size();
  EXPECT_EQ(compress2(out.data(), &bytes, reinterpret_cast<const Bytef*>(text.data()), text.size(), 9), Z_OK);
  constexpr std::size_t kZlibFrameBytes = 6;
  return bytes - kZlibFrameBytes + 18;
}

std::size_t one_shot_bzip2(std::string text) {
  std::string out(2 * text.size() + 1000, '\0');
  auto bytes = static_cast<unsigned>(out.size());
  EXPECT_EQ(BZ2_bzBuffToBuffCompress(out.data(), &bytes, text.data(), text.size(), 9, 0, 0), BZ_OK);
  return bytes;
}

// As Python's lzma.compress: a stream, whose block header leaves out the sizes.
std::size_t one_shot_lzma(const std::string& text) {
  std::vector<std::uint8_t> out(2 * text.size() + 1000);
  lzma_stream stream = LZMA_STREAM_INIT;
  EXPECT_EQ(lzma_easy_encoder(&stream, 6, LZMA_CHECK_CRC64), LZMA_OK);
  stream.next_in = reinterpret_cast<const std::uint8_t*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = out.data();
  stream.avail_out = out.size();
  EXPECT_EQ(lzma_code(&stream, LZMA_FINISH), LZMA_STREAM_END);
  lzma_end(&stream);
  return out.size() - stream.avail_out;
}

// Random texts, runs and exact repeats over several alphabets, and a few long texts.
std::vector<std::string> varied_texts(std::size_t count) {
  std::mt19937 random(1);
  std::vector<std::string> alphabets{"A", "AC", "ACGT", "AAAAAAAAAAAACGT", "AAAACCCCGGGGTTTTNRYKM ", "", ""};
  for (int byte = 0; byte < 256; ++byte) alphabets[5] += static_cast<char>(byte);
  alphabets[6] = alphabets[5].substr(100, 62);
  const auto letters = [&](std::size_t size, const std::string& alphabet) {
    std::string text(size, ' ');
    for (char& letter : text) letter = alphabet[random() % alphabet.size()];
    return text;
  };

  std::vector<std::string> texts{"", "A", "AAAA", std::string(255, 'A'), std::string(256, 'A'), std::string(259, 'A')};
  for (const std::size_t size : {25'000, 25'001, 50'000, 50'001}) texts.push_back(letters(size, "ACGT"));
  while (texts.size() < count) {
    const std::string& alphabet = alphabets[random() % alphabets.size()];
    std::string text;
    for (auto pieces = 1 + random() % 3; pieces > 0; --pieces) {
      const std::size_t longest = std::size_t{2} << random() % 11;
      const std::string unit = letters(1 + random() % longest, alphabet);
      for (auto copies = random() % 2 == 0 ? 1 : 1 + random() % (2048 / longest); copies > 0; --copies) text += unit;
    }
    texts.push_back(text);
  }
  return texts;
}

TEST(Compressors, ZlibGivesTheSizesOfGzipFiles) {
  const auto zlib = make_zlib();
  for (const auto& text : varied_texts(200)) ASSERT_EQ(zlib->size(text), one_shot_gzip(text)) << text.size();
}

TEST(Compressors, Bzip2GivesTheLibrarysSizes) {
  const auto bzip2 = make_bzip2();
  for (const auto& text : varied_texts(5000)) ASSERT_EQ(bzip2->size(text), one_shot_bzip2(text)) << text.size();
}

TEST(Compressors, LzmaGivesTheLibrarysSizes) {
  const auto lzma = make_lzma();
  for (const auto& text : varied_texts(400)) ASSERT_EQ(lzma->size(text), one_shot_lzma(text)) << text.size();
}

// Each query is parsed once, up to where its own repeats or its relatives among the references begin to matter.
TEST(Compressors, LzmaGivesTheLibrarysSizesForEachReferenceAfterAQuery) {
  const auto lzma = make_lzma();
  std::mt19937 random(2);
  const auto texts = varied_texts(130);
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const std::string& query = texts[i];
    if (query.size() > 10'000) continue;
    std::string relative = query.substr(random() % (query.size() + 1)) + query;
    for (char& letter : relative) letter = random() % 40 == 0 ? 'C' : letter;
    for (const auto& reference : {relative, texts[texts.size() - 1 - i % 100], query, std::string("A")}) {
      ASSERT_EQ(lzma->joined_size(query, reference), one_shot_lzma(std::string(query).append(" ").append(reference)))
          << i;
    }
  }
}

TEST(Compressors, JoinTheQueryBeforeTheReference) {
  const std::vector<std::string_view> queries{"ACGTTGCAAGGCTTAACCGGATC", "TTTTTTTTTT"};
  const std::vector<std::string_view> references{"GGCTTAACCGGATCA", "", "CATCATCATGGA"};
  const auto gzip = make_gzip();
  std::vector<std::uint32_t> sizes(queries.size());
  gzip->set_references(references);
  gzip->set_queries(queries, sizes);
  sizes.assign(queries.size() * references.size(), kNoCeiling);
  gzip->joined_sizes({0, references.size()}, sizes);
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const auto joined = std::string(queries[i % queries.size()]).append(" ").append(references[i / queries.size()]);
    EXPECT_EQ(sizes[i], one_shot_gzip(joined)) << joined;
  }
}

}  // namespace
}  // namespace ncdseq::engines
