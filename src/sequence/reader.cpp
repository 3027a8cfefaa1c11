#include "ncdseq/sequence/reader.hpp"

#include <algorithm>
#include <array>

#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"
#include "sequence/all_bytes.hpp"

namespace ncdseq::sequence {
namespace {

enum : char { kInvalid, kBlank, kGap };

constexpr std::size_t kLongRecordBases = 1 << 20;

constexpr auto kLetters = [] {
  std::array<char, 256> table{};
  const auto read_as = [&](char letter, char base) { table[letter] = table[letter - 'A' + 'a'] = base; };
  for (const char base : std::string_view("ACGTRYSWKMBDHVN")) read_as(base, base);
  read_as('U', 'T');
  read_as('X', 'N');
  table['-'] = table['.'] = kGap;
  table[' '] = table['\t'] = table['\r'] = kBlank;
  return table;
}();

std::string why_not_dna(unsigned char byte) {
  if (std::string_view("efijlopqz*").find(lower_case(std::string(1, static_cast<char>(byte)))) != std::string::npos) {
    return fmt::format("'{:c}' is not a DNA letter: this looks like protein", byte);
  }
  if (byte == '>' || byte == '@') return fmt::format("'{:c}' in a sequence: a line or a line break is missing", byte);
  return byte > ' ' && byte <= '~' ? fmt::format("'{:c}' is not a DNA letter", byte)
                                   : fmt::format("byte 0x{:02X} is not a DNA letter", byte);
}

std::string why_not_header(std::string_view line, char marker) {
  if (marker != 0) return fmt::format("a header should start with '{}' here: is this file cut or spliced?", marker);
  if (line.starts_with('<')) return "this is an HTML or XML page, not FASTA or FASTQ: did a download fail?";
  if (line.starts_with("CRAM")) return "this is CRAM: convert it with samtools fastq";
  if (line.contains('\0')) return "this is binary data or UTF-16 text, not FASTA or FASTQ";
  return "this is not FASTA or FASTQ: it starts with neither '>' nor '@'";
}

std::string_view first_word(std::string_view text) {
  text = text.substr(0, text.find(' '));
  return text.substr(0, text.find('\t'));
}

/// They need no translation.
bool are_usual_bases(std::string_view text) {
  return all_bytes(text, [](auto base) { return ((base | 2) == 'C') | (base == 'G') | (base == 'T') | (base == 'N'); });
}

bool are_qualities(std::string_view text) {
  return all_bytes(text, [](auto byte) { return (byte >= '!') & (byte <= '~'); });
}

}  // namespace

bool Reader::next(Record& record) {
  record.id.clear();
  record.bases.clear();
  diverted_bases_ = 0;
  record_offset_ = lines_.offset();
  try {
    if (!read_header(record)) return false;
    is_fastq() ? read_fastq(record) : read_fasta(record);
  } catch (const DamagedData& fault) {
    refuse_record(record, fault.what());
  }
  ++records_read_;
  return true;
}

bool Reader::read_header(Record& record) {
  std::string_view line;
  while (line.empty() || (marker_ == 0 && (line[0] == ';' || line[0] == '#'))) {
    if (lines_.peek() < 0) return false;
    line = trim(without_byte_order_mark(lines_.line(kMaxHeaderBytes)));
  }
  if (marker_ == 0 && (line[0] == '>' || line[0] == '@')) marker_ = line[0];
  if (marker_ == 0 || line[0] != marker_) fail(record, why_not_header(line, marker_));
  // One look spares the usual header three searches.
  const bool is_usual = all_bytes(line, [](auto byte) { return (byte & 0x60) != 0; });
  const auto holds = [&](char control) { return !is_usual && line.contains(control); };
  if (holds('\r')) fail(record, "lines end in CR alone: convert them with mac2unix");
  if (holds('\0')) fail(record, "the header holds a NUL byte: the file is corrupt");
  if (line.size() >= kMaxHeaderBytes) fail(record, "the header is over the limit of " + as_bytes(kMaxHeaderBytes));
  line = trim(line.substr(1));
  const std::string_view id = is_usual ? line.substr(0, line.find(' ')) : first_word(line);
  if (id.size() > kMaxIdBytes) fail(record, fmt::format("the id is over the limit of {} bytes", kMaxIdBytes));
  record.id = id;
  record.description = trim(line.substr(id.size()));
  return true;
}

void Reader::read_fasta(Record& record) {
  constexpr int kByteOrderMark = 0xEF;  // Opens a header where such files were concatenated.
  in_banner_ = false;
  for (int first = lines_.peek(); first >= 0 && first != '>' && first != kByteOrderMark; first = lines_.peek()) {
    if (in_banner_ || first == ';' || first == '#') {
      lines_.line_in_pieces([](std::string_view /*comment*/) {});
    } else {
      read_bases(record);
    }
  }
}

bool Reader::read_usual_fastq(Record& record) {
  const std::string_view text = lines_.buffered();
  const std::size_t length = text.find('\n');
  if (length == std::string_view::npos || text.size() < 2 * length + 4 || text[length + 1] != '+') return false;
  std::size_t plus_end = length + 2;
  if (text[plus_end] != '\n') {
    const std::string_view repeated = text.substr(plus_end, text.find('\n', plus_end) - plus_end);
    plus_end += repeated.size();
    if (repeated.substr(0, repeated.find(' ')) != record.id || record.id.empty() || text.size() < plus_end + length + 2)
      return false;
  }
  const std::string_view bases = text.substr(0, length);
  if (text[plus_end + length + 1] != '\n' || !are_usual_bases(bases) ||
      !are_qualities(text.substr(plus_end + 1, length)) || length > kLongRecordBases)
    return false;
  record.bases = bases;
  lines_.skip(plus_end + length + 2);
  return true;
}

void Reader::read_fastq(Record& record) {
  if (read_usual_fastq(record)) return;
  std::size_t letters = 0;
  while (lines_.peek() != '+') {
    if (lines_.peek() < 0) fail(record, "the file is truncated: it ends before the qualities");
    letters += read_bases(record);
  }
  const std::string_view repeated = first_word(trim(lines_.line(kMaxHeaderBytes).substr(1)));
  if (!repeated.empty() && repeated != record.id) fail(record, "the '+' line names another record");
  // Only the count tells a quality line that starts with '@' from a header.
  std::size_t qualities = 0;
  while (qualities < letters) {
    if (lines_.peek() < 0) fail(record, "the file is truncated: there are fewer qualities than bases");
    qualities += read_qualities(record);
  }
  if (qualities != letters) fail(record, fmt::format("the qualities do not match the {} bases in number", letters));
}

std::size_t Reader::read_bases(Record& record) {
  std::string& bases = record.bases;
  const std::size_t before = diverted_bases_ + bases.size();
  std::size_t gaps = 0;
  lines_.line_in_pieces([&](std::string_view piece) {
    if (in_banner_) return;
    std::size_t end = bases.size();
    bases += piece;
    if (!are_usual_bases(piece)) {
      for (const unsigned char byte : piece) {
        const char base = kLetters[byte];
        if (base == kInvalid) {
          if (byte != '/' || diverted_bases_ + end != before || gaps == 0 || is_fastq())
            fail(record, why_not_dna(byte));
          enter_banner();
          break;
        }
        bases[end] = base;
        end += base > kGap;
        gaps += base == kGap;
      }
      bases.resize(end);
    }
    if (diverted_bases_ + bases.size() > kLongRecordBases) make_room(record);
  });
  return diverted_bases_ + bases.size() - before + gaps;
}

void Reader::make_room(Record& record) {
  std::string& bases = record.bases;
  const std::size_t length = diverted_bases_ + bases.size();
  if (length > kMaxRecordBases)
    fail(record, fmt::format("it is over the limit of {} bases", with_commas(kMaxRecordBases)));
  if (length > most_bases_) {
    fail(record, fmt::format("the memory limit leaves room for a query of {} bases, and it has more: raise --memory or "
                             "the job's limit, or use fewer ranks a node",
                             with_commas(most_bases_)));
  }
  if (take_bases_ && bases.size() > kLongRecordBases) {
    take_bases_(bases);
    diverted_bases_ = length;
    bases.clear();
  }
  // A string is held twice while it grows, and untouched pages cost nothing. So a chromosome grows in two steps.
  if (bases.size() > 3 * kLongRecordBases && bases.capacity() < bases.size() + kLongRecordBases)
    bases.reserve(std::min(20 * bases.size(), kMaxRecordBases + 2 * kLongRecordBases));
}

// A script that joins files may leave "-----../folder/file" between them, as in the example of the method's authors.
void Reader::enter_banner() {
  log::warning("{}: a line holds dashes and a file's path: it is passed over, up to the next header", name_);
  in_banner_ = true;
}

std::size_t Reader::read_qualities(const Record& record) {
  std::size_t count = 0;
  lines_.line_in_pieces([&](std::string_view piece) {
    piece = trim(piece);
    if (!are_qualities(piece)) fail(record, "the qualities hold a blank or unprintable byte, or are too few");
    count += piece.size();
  });
  return count;
}

void Reader::fail(const Record& record, std::string_view cause) {
  input_.look_for_damage();
  refuse_record(record, cause);
}

void Reader::refuse_record(const Record& record, std::string_view cause) const {
  const std::string id = record.id.empty() ? "" : fmt::format(" ({:.80})", record.id);
  refuse("{}: record {}{}: {}", name_, records_read_ + 1, id, cause);
}

}  // namespace ncdseq::sequence
