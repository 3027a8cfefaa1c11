// Finds where records end without parsing them. Nothing here judges a record: `Reader` does, wherever the cuts fell.
#pragma once

#include <optional>
#include <string_view>

namespace ncdseq::sequence {

/// About how much of a file's text is bases.
inline double share_of_bases(bool is_fastq) { return is_fastq ? 0.4 : 0.9; }

/// Where the first header of a file that starts with `text` lies, below blanks and comments; nothing if not in `text`.
std::optional<std::size_t> find_first_header(std::string_view text);

/// The size of the record that starts `text`, up to the next one. Nothing if `text` does not show that.
std::optional<std::size_t> record_size(std::string_view text, bool is_fastq);

/// Whether the line that starts `text` is surely a header, for a reader who comes from nowhere: in FASTQ, it heads two
/// records of four lines, or all that are left. Nothing if more text would have to tell.
std::optional<bool> starts_record(std::string_view text, bool is_fastq, bool is_all_that_is_left);

}  // namespace ncdseq::sequence
