#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace ncdseq::store {

struct BiomTable {
  struct Observation {
    std::string id;
    std::vector<std::string> taxonomy;            ///< Of one length in all observations.
    std::map<std::size_t, std::uint64_t> counts;  ///< By sample; none is zero.
  };

  std::vector<std::string> samples;
  std::vector<Observation> observations;  ///< At least one.
};

/// Whether an HDF5 file is a sound BIOM table.
bool is_biom(const std::string& path);

/// The samples and the counts of a BIOM 2 table, which must be whole numbers.
BiomTable read_biom(const std::string& path);

/// Writes BIOM 2.1. The file appears whole or not at all.
void write_biom(const BiomTable& table, const std::string& path, const std::string& program);

}  // namespace ncdseq::store
