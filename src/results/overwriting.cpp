#include "ncdseq/results/overwriting.hpp"

#include <filesystem>

#include "ncdseq/sequence/input.hpp"
#include "ncdseq/store/biom.hpp"
#include "ncdseq/store/header.hpp"
#include "ncdseq/support/error.hpp"
#include "ncdseq/support/file.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::results {
namespace {

constexpr std::size_t kBytesInspected = 1 << 16;

/// Below any blank lines and comments.
std::string_view first_line(std::string_view text) {
  for (const auto line : split(without_byte_order_mark(text), '\n')) {
    if (!trim(line).empty() && line[0] != '#' && line[0] != ';') return trim(line);
  }
  return {};
}

/// As simulate names its first query: "q1 RECORD:START-END:STRAND".
bool is_simulated(std::string_view header) {
  const auto words = split(header.substr(1), ' ');
  return words.size() == 2 && (words[0] == "q1" || words[0] == "q1/1" || words[0] == "q1/2") &&
         (words[1].ends_with(":+") || words[1].ends_with(":-"));
}

Content content_of_text(std::string_view text) {
  const std::string_view line = first_line(text);
  if (line.starts_with("@Version:") || line.starts_with("@SampleID:")) return Content::kReplaceable;
  if (line.starts_with('>') || line.starts_with('@'))
    return is_simulated(line) ? Content::kSimulatedReads : Content::kSequences;
  if (line.starts_with("LOCUS ") || line.starts_with("ID   ")) return Content::kSequences;
  const bool is_dump = line.ends_with('|') && parse_number<std::uint64_t>(trim(line.substr(0, line.find('|'))));
  return is_dump ? Content::kTaxdump : Content::kReplaceable;
}

}  // namespace

void keep_from_overwriting(const std::string& path, const std::string& output) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(output, ignored)) return;
  if (std::filesystem::equivalent(path, output, ignored)) refuse("{}: the output would overwrite the input", output);
  const store::H5File file(path, store::H5File::Access::kRead);
  store::read_kind(file);
  for (const store::InputFile& input : store::read_provenance(file).inputs) {
    if (!is_stream(input.path) && std::filesystem::equivalent(input.path, output, ignored))
      refuse("{}: the output would overwrite the {} input of {}", output, input.role, path);
  }
}

Content content_of(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return Content::kReplaceable;
  if (store::is_hdf5(path)) return store::is_biom(path) ? Content::kReplaceable : Content::kHdf5;
  std::string start;
  try {
    sequence::Input input(path);
    for (std::string_view text; start.size() < kBytesInspected && !(text = input.read()).empty();)
      start += text.substr(0, kBytesInspected);
  } catch (const InputError&) {
    return Content::kBinary;
  }
  return start.contains('\0') ? Content::kBinary : content_of_text(start);
}

std::string describe(Content content) {
  if (content == Content::kHdf5) return "an ncdseq file, or other HDF5 data";
  if (content == Content::kTaxdump) return "part of a taxdump";
  if (content == Content::kBinary) return "an archive or other binary data";
  return content == Content::kReplaceable ? "a table or a page" : "sequences";
}

}  // namespace ncdseq::results
