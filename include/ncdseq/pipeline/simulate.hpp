#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace ncdseq::pipeline {

/// The genomes that queries are drawn from, and how many each gives.
struct CommunityOptions {
  std::vector<std::string> paths;
  std::string labels;
  std::string taxonomy;
  /// Genomes, by their names or any of their labels, or files that list such names.
  std::vector<std::string> only;
  std::vector<std::string> leave_out;

  /// The column whose classes share the queries. Empty for none, unless `shares` needs the first column.
  std::string rank;
  /// Of classes, by name. The other classes share the rest equally.
  std::map<std::string, double> shares;
  bool by_length = false;  ///< Within a class, a genome weighs its length instead of 1.
  double unevenness = 0;   ///< The sigma of a log-normal factor on each genome's weight.
};

struct SimulateOptions {
  CommunityOptions community;
  std::uint64_t count = 10'000;
  std::uint64_t seed = 1;

  std::size_t length = 126;
  std::size_t max_length = 0;  ///< Above `length`, lengths are uniform up to it.
  std::size_t insert = 0;      ///< The length of the piece whose two ends are read; 0 for single reads.
  bool both_strands = true;
  double substitution_rate = 0;
  double indel_rate = 0;

  std::string output;
  std::string mates;  ///< The second mates' file. Without it, pairs are interleaved.
  std::string truth;
};

/// Writes the queries, in random order, and their truth table. The genomes are held in memory.
void simulate(const SimulateOptions& options);

}  // namespace ncdseq::pipeline
