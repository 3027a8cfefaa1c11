#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ncdseq/labels/labels.hpp"
#include "ncdseq/pipeline/simulate.hpp"

namespace ncdseq::pipeline {

/// The genomes of a simulation.
struct Community {
  /// A run of A, C, G and T that is long enough for a query.
  struct Stretch {
    std::string record;
    std::size_t start = 0;
    std::string bases;
    std::uint32_t label_row = 0;
    std::uint64_t places_before = 0;  ///< At which a query can start, in the genome's earlier stretches.
  };

  struct Genome {
    std::string name;
    std::vector<Stretch> stretches;
    std::uint64_t places = 0;
    std::uint64_t length = 0;
  };

  labels::Labels labels;
  std::vector<Genome> genomes;  ///< By name.
};

/// Reads the chosen genomes that have room for a query of `span` bases.
Community read_community(const CommunityOptions& options, std::size_t span);

/// How many of `count` queries each genome gives.
std::vector<std::uint64_t> share_queries(const Community& community, const CommunityOptions& options,
                                         std::uint64_t count, std::uint64_t seed);

}  // namespace ncdseq::pipeline
