#include "ncdseq/sequence/verbatim_reader.hpp"

#include "ncdseq/support/text.hpp"

namespace ncdseq::sequence {

std::string_view VerbatimReader::Tap::read() {
  const std::string_view text = input.read();
  held.erase(0, query_from - held_from);
  held_from = query_from;
  held += text;
  if (!text.empty()) sum.add(text);
  return text;
}

VerbatimReader::VerbatimReader(const QueryFiles& files, std::size_t lane)
    : lane_(files, lane, tap_files(files.lane(lane))) {}

std::vector<Input::Text> VerbatimReader::tap_files(std::span<const Source> sources) {
  std::vector<Input::Text> texts;
  for (const Source& source : sources)
    texts.emplace_back([&tap = taps_.emplace_back(source.path)] { return tap.read(); });
  return texts;
}

bool VerbatimReader::next(Query& query) {
  for (std::size_t file = 0; file < taps_.size(); ++file) taps_[file].query_from = reader_of(file).record_bytes().end;
  if (!lane_.next(query)) return false;
  is_interleaved_ = query.mates.size() > taps_.size();
  return true;
}

std::string_view VerbatimReader::text_of(std::size_t mate) const {
  const Tap& tap = taps_[mate % taps_.size()];
  Range bytes = reader_of(mate).record_bytes();
  if (is_interleaved_ && mate == 0) bytes = {tap.query_from, bytes.begin};
  std::string_view text = std::string_view(tap.held).substr(bytes.begin - tap.held_from, bytes.size());
  const char marker = is_fastq(mate) ? '@' : '>';
  while (!text.starts_with(marker)) {
    const std::string_view line = trim(without_byte_order_mark(text.substr(0, text.find('\n'))));
    text.remove_prefix(line.starts_with(marker) ? line.data() - text.data() : text.find('\n') + 1);
  }
  return text;
}

std::array<TextSum, 2> VerbatimReader::sums() const {
  return {taps_[0].sum, taps_.size() > 1 ? taps_[1].sum : TextSum{}};
}

}  // namespace ncdseq::sequence
