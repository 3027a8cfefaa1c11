#pragma once

#include "engines/dna/code_lengths.hpp"
#include "ncdseq/calls/evidence.hpp"

namespace ncdseq::engines::dna {

/// Calls `visit(text, whether it is of the first mate)` for each of the even stretches that a piece is coded in.
template <class Visit>
void for_each_stretch(const calls::PieceText& piece, Visit visit) {
  for (const bool is_first : {true, false}) {
    std::string_view rest = is_first ? piece.bases : piece.second_mate;
    for (std::size_t left = (rest.size() + kMaxStretchBases - 1) / kMaxStretchBases; left > 0; --left) {
      const std::size_t length = rest.size() / left;
      visit(rest.substr(0, length), is_first);
      rest.remove_prefix(length);
    }
  }
}

}  // namespace ncdseq::engines::dna
