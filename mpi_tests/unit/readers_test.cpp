#include <gtest/gtest.h>
#include <zlib.h>

#include "fuzz/memory_file.hpp"
#include "ncdseq/labels/label_table.hpp"
#include "ncdseq/sequence/bases.hpp"
#include "ncdseq/sequence/reader.hpp"
#include "ncdseq/support/hash.hpp"
#include "sequence/gunzip.hpp"

namespace ncdseq {
namespace {

using Rows = std::vector<std::vector<std::string>>;
constexpr std::size_t kBufferBytes = sequence::Gunzip::kBufferBytes;

/// With a name and an extra field, as bgzip and gzip write between them.
std::string gzip_member(std::string text, int level) {
  z_stream stream{};
  deflateInit2(&stream, level, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
  std::string field = "BCxx.fa";
  gz_header header{};
  header.name = header.extra = reinterpret_cast<Bytef*>(field.data());
  header.extra_len = 4;
  deflateSetHeader(&stream, &header);
  std::string member(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(member.data());
  stream.avail_out = member.size();
  deflate(&stream, Z_FINISH);
  member.resize(stream.total_out);
  deflateEnd(&stream);
  return member;
}

std::string content_of(const std::string& bytes) {
  const MemoryFile file(bytes);
  sequence::Input input(file.path());
  std::string content;
  for (auto piece = input.read(); !piece.empty(); piece = input.read()) content += piece;
  return content;
}

Rows records_of(const std::string& bytes) {
  const MemoryFile file(bytes);
  sequence::Reader reader(file.path());
  Rows records;
  for (sequence::Record record; reader.next(record);) records.push_back({record.id, record.bases});
  return records;
}

Rows table_of(const std::string& bytes) {
  const MemoryFile file(bytes);
  labels::TableReader table(file.path());
  Rows rows{table.header()};
  for (std::vector<std::string> cells; table.next(cells);) rows.push_back(cells);
  return rows;
}

std::string random_bases(std::size_t length) {
  Random random(length);
  std::string bases(length, 'A');
  for (char& base : bases) base = "ACGT"[random.below(4)];
  return bases;
}

TEST(Gzip, MembersMayMeetAnywhereInABuffer) {
  const std::string tail = random_bases(60);
  for (std::size_t length = kBufferBytes - 160; length < kBufferBytes; ++length) {
    const std::string head(length, 'A');
    ASSERT_TRUE(content_of(gzip_member(head, 0) + gzip_member(tail, 9) + gzip_member("", 9)) == head + tail) << length;
  }
}

TEST(Gzip, InflatesFarMoreThanABuffer) {
  for (const std::size_t length : {2 * kBufferBytes, 20 * kBufferBytes + 1}) {
    for (const auto& text : {std::string(length, 'N'), random_bases(length)}) {
      EXPECT_TRUE(content_of(gzip_member(text, 1)) == text);
    }
  }
}

TEST(Gzip, NoCutAndNoFlippedBitChangesTheContentUnnoticed) {
  const std::string text = random_bases(500);
  const std::string first = gzip_member(text, 9);
  const std::string both = first + first;
  for (std::size_t size = 2; size < both.size(); ++size) {
    if (size == first.size()) continue;
    EXPECT_THROW(content_of(both.substr(0, size)), sequence::DamagedData) << size;
  }
  for (std::size_t bit = 16; bit < 8 * both.size(); ++bit) {
    std::string damaged = both;
    damaged[bit / 8] ^= static_cast<char>(1 << bit % 8);
    try {
      EXPECT_EQ(content_of(damaged), text + text) << bit;
    } catch (const sequence::DamagedData&) {
      continue;
    }
  }
  EXPECT_THROW(content_of(first + std::string(100, '\0')), sequence::DamagedData);
}

TEST(Reader, RecordsMayCrossABufferAnywhere) {
  const std::string bases = random_bases(20);
  const std::string qualities(20, '@');
  for (const char* end : {"\n", "\r\n"}) {
    const std::string record = fmt::format("@id text{0}{1}{0}+{0}{2}{0}", end, bases, qualities);
    for (std::size_t shift = 0; shift <= record.size(); ++shift) {
      const std::string file = fmt::format("#{}\n{}{}", std::string(kBufferBytes - shift - 2, ' '), record, record);
      ASSERT_EQ(records_of(file), (Rows{{"id", bases}, {"id", bases}})) << shift;
    }
  }
}

TEST(Bases, EveryOddByteIsSeenAtEveryPlace) {
  for (std::size_t length = 1; length < 50; ++length) {
    for (std::size_t place = 0; place < length; ++place) {
      std::string bases = random_bases(length);
      for (int byte = 0; byte < 256; ++byte) {
        bases[place] = static_cast<char>(byte);
        ASSERT_EQ(sequence::is_plain(bases), bases.find_first_not_of("ACGT") == std::string::npos);
      }
    }
  }
}

TEST(Table, FindsTheSeparatorWhereCellsHoldTheOthers) {
  const Rows expected{{"seq", "note"}, {"a", "1,5"}, {"b", "2,5"}};
  EXPECT_EQ(table_of("seq;note\na;1,5\nb;2,5\n"), expected);
  EXPECT_EQ(table_of("One, two\nThree, four\nseq\tnote\na\t1,5\nb\t2,5\n"), expected);
  EXPECT_EQ(table_of("seq,note\na,x;y;z\n"), (Rows{{"seq", "note"}, {"a", "x;y;z"}}));
}

TEST(Table, PassesOverATitleAsWideAsItself) {
  EXPECT_EQ(table_of("Labels, March\nid,genus\na,b\n"), (Rows{{"id", "genus"}, {"a", "b"}}));
}

TEST(Table, KeepsRowNamesThatAreIds) {
  EXPECT_EQ(table_of(",phylum,genus\n562,p,g\n"), (Rows{{"", "phylum", "genus"}, {"562", "p", "g"}}));
  EXPECT_EQ(table_of("\"\",\"gene\"\n\"a\",\"b\"\n"), (Rows{{"", "gene"}, {"a", "b"}}));
  EXPECT_EQ(table_of("\"gene\"\n\"a\"\t\"b \\\"c\\\"\"\n"), (Rows{{"", "gene"}, {"a", "b \"c\""}}));
}

TEST(Table, AStrayCellInTheOnlyRowIsNotARowName) { EXPECT_THROW(table_of("id,genus\nx,Morus, alba\n"), InputError); }

TEST(Table, CountsLinesBeyondThoseInspected) {
  std::string text = "title\n\nid,genus\n";
  for (int row = 0; row < 500; ++row) text += fmt::format("r{},g\n", row);
  EXPECT_EQ(table_of(text).size(), 501);
  try {
    table_of(text + "r,g,x\n");
    FAIL();
  } catch (const InputError& fault) {
    EXPECT_NE(std::string(fault.what()).find("line 504"), std::string::npos) << fault.what();
  }
}

TEST(Table, WholeNumbersAsStatisticsProgramsSaveThem) {
  for (const char* cell : {"100000", "1e+05", "100000.0"}) EXPECT_EQ(labels::whole_number(cell), 100000) << cell;
  for (const char* cell : {"", "1.000", "1,000", "1.5", "-1", "nan", "inf", "1e10"})
    EXPECT_FALSE(labels::whole_number(cell)) << cell;
}

TEST(Table, NamesInAHeaderlessLineageColumnStayNames) {
  const MemoryFile file("a\tBacteria\nb\tFungi\n");
  labels::LabelTable table(file.path(), nullptr);
  ASSERT_TRUE(table.next() && table.next());
  EXPECT_EQ(table.annotation(), (labels::Annotation{{"lineage", {"Fungi"}}}));
}

}  // namespace
}  // namespace ncdseq
