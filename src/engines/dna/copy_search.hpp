#pragma once

// The search of the shards for what queries copy. It has two rounds: near copies by the seeds of bases alone, and, for
// a query that none of those explains, distant ones by protein as well. An exhaustive search is a distant
// one without a shortlist.

#include "engines/dna/base_copies.hpp"
#include "engines/dna/protein_copies.hpp"

namespace ncdseq::engines::dna {

enum class Round : std::uint8_t { kNear, kDistant, kExhaustive };

struct SearchOptions {
  bool both_strands = true;
  /// Queries are searched a window at a time. A shard is read once for each.
  std::size_t window_bases = 0;
  bool streams = false;  ///< What has been read of a shard then leaves memory.
};

/// One for each thread.
class CopySearch {
 public:
  /// The index must outlive it.
  CopySearch(const Index& index, const SearchOptions& options)
      : index_(index), options_(options), shortlist_(index.references()) {}

  /// Appends the matches of the `chosen` pieces. Those in one shard depend only on the piece and that shard.
  void run(Round round, std::span<const calls::PieceText> pieces, std::span<const std::uint32_t> chosen, Range shards,
           const calls::EvidenceSpec& evidence_spec, std::vector<calls::Match>& matches);

 private:
  struct Stretch {
    std::string_view text;
    std::uint32_t piece;
    bool is_first_mate;
    bool ends_piece;
  };
  /// What the stretches of a piece so far copy from a reference.
  struct Tally {
    std::uint32_t reference;
    std::int64_t saving = 0;
    std::int64_t reversed_lead = 0;  ///< What the first mate's copies save on the reverse strand, less on the forward.
    std::int64_t explained_bases = 0;
    Differences differences{};
  };
  struct OpenPiece {
    std::int64_t known_bases = 0;
    std::vector<Tally> tallies;
  };

  void take(Round round, std::span<const Stretch> window);
  void add_stretch(Round round, const OpenShard& shard, std::size_t place, bool is_first_mate, OpenPiece& open);
  void close(Round round, std::uint32_t piece, OpenPiece& open, std::vector<calls::Match>& matches);

  const Index& index_;
  SearchOptions options_;
  std::vector<Stretch> stretches_;
  std::vector<Strands> strands_;  // Of the window, and perhaps more.
  BaseCopyFinder base_finder_;
  ProteinCopyFinder protein_finder_;
  Shortlist shortlist_;
  Chainer chainer_;
  std::vector<Copy> copies_;
  std::vector<OpenPiece> open_pieces_;       // For each shard: a piece may go on in the next window.
  std::vector<std::uint32_t> tally_places_;  // Of each reference, plus one.
  std::vector<Shortlist::Entry> entries_;
};

}  // namespace ncdseq::engines::dna
