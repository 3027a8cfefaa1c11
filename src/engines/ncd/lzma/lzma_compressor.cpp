// xz sizes at preset 6.
//
// liblzma spends its time on a short text clearing a 16 MB table, and on a pair parsing the query anew. So the size of
// a short text is worked out here by liblzma's own stages, without writing a bit, and a query is parsed once for all
// the references that follow it. Long texts go to the library.

#include <lzma.h>

#include <array>
#include <stdexcept>

#include "engines/ncd/lzma/parser.hpp"
#include "ncdseq/engines/ncd/compressor.hpp"

namespace ncdseq::engines {
namespace lzma {
namespace {

// Such a text has 16-bit positions, and is one chunk of LZMA2 even if it does not compress.
constexpr std::size_t kMaxModelledBytes = 50'000;

/// An encoder that keeps its memory from text to text. It has none until its first.
class Library {
 public:
  Library() = default;
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() { lzma_end(&stream_); }

  std::uint32_t size(std::string_view text) {
    constexpr std::uint32_t kPreset = 6;
    lzma_ret status = lzma_easy_encoder(&stream_, kPreset, LZMA_CHECK_CRC64);
    stream_.next_in = reinterpret_cast<const std::uint8_t*>(text.data());
    stream_.avail_in = text.size();
    while (status == LZMA_OK) {
      stream_.next_out = discarded_.data();
      stream_.avail_out = discarded_.size();
      status = lzma_code(&stream_, LZMA_FINISH);
    }
    if (status != LZMA_STREAM_END) throw std::runtime_error("liblzma failed with status " + std::to_string(status));
    return static_cast<std::uint32_t>(stream_.total_out);
  }

 private:
  lzma_stream stream_ = LZMA_STREAM_INIT;
  std::array<std::uint8_t, std::size_t{1} << 14> discarded_{};
};

/// An xz file of one block with one chunk, which holds the text itself if coding saves nothing.
std::uint32_t file_bytes(std::uint32_t text_bytes, std::uint32_t coded_bytes) {
  constexpr std::uint32_t kStreamFrame = 24;
  constexpr std::uint32_t kBlockFrame = 12 + 1 + 8;  // The header, the end of the chunks, and the check.
  constexpr std::uint32_t kIndexFrame = 6;
  const auto padded = [](std::uint32_t bytes) { return (bytes + 3) / 4 * 4; };
  const std::uint32_t block = kBlockFrame + (coded_bytes < text_bytes ? 6 + coded_bytes : 3 + text_bytes);
  return kStreamFrame + padded(block) + padded(kIndexFrame + lzma_vli_size(block) + lzma_vli_size(text_bytes));
}

/// How many of a query's positions are parsed alike whatever follows. No match takes in the join, so a step looks past
/// it only from the query's last word or from a match that runs up to it.
unsigned independent_positions(std::string_view query) {
  if (query.contains(kJoin)) return 0;
  std::size_t repeated = 3;
  for (std::size_t shift = 1; shift + repeated < query.size(); ++shift) {
    const auto source = query.rbegin() + static_cast<std::ptrdiff_t>(shift);
    repeated = std::max<std::size_t>(repeated, std::mismatch(source, query.rend(), query.rbegin()).first - source);
  }
  return query.size() - std::min(repeated, query.size());
}

class Lzma final : public LibraryCompressor {
 public:
  std::uint32_t size(std::string_view text) override {
    if (text.empty() || text.size() > kMaxModelledBytes) return library_.size(text);
    text_.assign(text);
    return resume_after({});
  }

  std::uint32_t joined_size(std::string_view query, std::string_view reference) override {
    text_.assign(query).append(1, kJoin).append(reference);
    return text_.size() > kMaxModelledBytes ? library_.size(text_) : resume_after(query);
  }

 private:
  // `query` is the part of `text_` before a join, or empty.
  std::uint32_t resume_after(std::string_view query) {
    const auto bytes = static_cast<unsigned>(text_.size());
    text_.append(kOverread, '\0');
    const Text text(reinterpret_cast<const std::uint8_t*>(text_.data()), bytes);
    if (query != query_) {
      query_ = query;
      finder_.clear();
      after_query_ = fresh_;
      after_query_.advance(text, independent_positions(query), finder_);
      finder_.mark();
    }
    finder_.return_to_mark();
    parser_ = after_query_;
    parser_.advance(text, bytes, finder_);
    return file_bytes(bytes, parser_.bytes());
  }

  Library library_;
  MatchFinder finder_;
  const Parser fresh_{};
  Parser after_query_;
  Parser parser_;
  std::string query_;
  std::string text_;
};

}  // namespace
}  // namespace lzma

std::unique_ptr<LibraryCompressor> make_lzma() { return std::make_unique<lzma::Lzma>(); }

}  // namespace ncdseq::engines
