#pragma once

#include <algorithm>
#include <random>
#include <string>
#include <vector>

#include "engines/dna/masks.hpp"

namespace ncdseq::engines::dna {

using Texts = std::vector<std::string>;

inline std::string random_bases(std::mt19937& random, std::size_t length) {
  std::string bases(length, 'A');
  for (char& base : bases) base = "ACGT"[random() % 4];
  return bases;
}

inline std::string reverse_complement(std::string bases) {
  std::reverse(bases.begin(), bases.end());
  for (char& base : bases) base = "TGCA"[std::string_view("ACGT").find(base)];
  return bases;
}

inline Texts distilled(Texts mates) {
  distil_query(mates);
  return mates;
}

}  // namespace ncdseq::engines::dna
