// Plain and BGZF files, whose text can be read from any offset. As in BGZF's own virtual offsets, that is the place of
// a block in the file, times 65,536, plus a place in the block's text. A plain file counts as blocks of that size.
#pragma once

#include "ncdseq/sequence/cutter.hpp"

namespace ncdseq::sequence {

/// Null unless the file is such, and its records can be found from anywhere.
std::unique_ptr<LaneCutter> open_offset_cutter(const std::string& path, std::size_t lane, Range file_bytes);

/// The text of a portion of such a file. It adds what it gives to `sum`.
Input::Text text_of(const std::string& path, const Portion& portion, TextSum& sum);

}  // namespace ncdseq::sequence
