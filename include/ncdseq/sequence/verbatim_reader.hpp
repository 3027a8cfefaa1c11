#pragma once

#include <array>
#include <deque>

#include "ncdseq/sequence/extent.hpp"
#include "ncdseq/sequence/query_reader.hpp"

namespace ncdseq::sequence {

/// Streams the queries of one lane with their text as it stands: headers, qualities, letter case and all.
class VerbatimReader {
 public:
  VerbatimReader(const QueryFiles& files, std::size_t lane);

  bool next(Query& query);
  /// Of a mate of the last query, from its header on. It may lack its last line break.
  [[nodiscard]] std::string_view text_of(std::size_t mate) const;
  [[nodiscard]] bool is_fastq(std::size_t mate) const { return reader_of(mate).is_fastq(); }
  /// Of all that has been read from each file.
  [[nodiscard]] std::array<TextSum, 2> sums() const;

 private:
  struct Tap {
    explicit Tap(const std::string& path) : input(path) {}
    std::string_view read();

    Input input;
    std::string held;
    std::uint64_t held_from = 0;
    std::uint64_t query_from = 0;
    TextSum sum;
  };

  std::vector<Input::Text> tap_files(std::span<const Source> sources);
  [[nodiscard]] const Reader& reader_of(std::size_t mate) const { return lane_.readers()[mate % taps_.size()]; }

  std::deque<Tap> taps_;
  LaneReader lane_;
  bool is_interleaved_ = false;
};

}  // namespace ncdseq::sequence
