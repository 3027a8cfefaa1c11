#pragma once

#include <cstdint>
#include <vector>

#include "ncdseq/cluster/tiler.hpp"
#include "ncdseq/neighbours/batch.hpp"

namespace ncdseq::cluster {

/// Pieces of like length, and the references that they have yet to meet.
struct OpenStrip {
  std::vector<std::uint32_t> pieces;
  Load load;
  std::vector<Range> waiting;
  std::vector<Range> handed_out;
  NCDSEQ_FIELDS(pieces, load, waiting, handed_out)
};

/// A batch with tiles still to score.
struct OpenBatch {
  Range queries;
  neighbours::Batch batch;
  std::vector<OpenStrip> strips;
  std::size_t next_strip = 0;  ///< None before it has references waiting.
  std::size_t tiles_out = 0;
  std::uint64_t bytes = 0;
  bool has_evidence = false;

  /// The first strip with references waiting, or null.
  OpenStrip* waiting_strip() {
    while (next_strip < strips.size() && strips[next_strip].waiting.empty()) ++next_strip;
    return next_strip < strips.size() ? &strips[next_strip] : nullptr;
  }
};

}  // namespace ncdseq::cluster
