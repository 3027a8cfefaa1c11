#include "engines/ncd/gzip/serial_sizer.hpp"

#include "engines/ncd/gzip/text_profile.hpp"
#include "ncdseq/support/error.hpp"

namespace ncdseq::engines::gzip {

std::uint32_t SerialSizer::size(const std::string_view* query, std::string_view text) {
  ++detours_.serial;
  if (!has_only_capitals(text) || (query != nullptr && !has_only_capitals(*query))) return size_by_zlib(query, text);
  parse(query, text);
  if (parser_->touched_edge()) return size_by_zlib(query, text);
  std::uint64_t bits = 0;
  for (const BlockCounts& counts : parser_->blocks()) bits += block_bits(counts);
  return file_bytes(bits);
}

const BlockCounts& SerialSizer::first_block(std::string_view text) {
  parse(nullptr, text);
  return parser_->blocks().front();
}

void SerialSizer::parse(const std::string_view* query, std::string_view text) {
  input_.clear();
  if (query != nullptr) input_.append(*query).push_back(kJoin);
  input_.append(text).append(SerialParser::kLookAhead, '\0');
  const std::string_view input(input_.data(), input_.size() - SerialParser::kLookAhead);

  // Copying a parser takes about as long as parsing so many bytes.
  constexpr std::size_t kShortestKept = 1000;
  if (!parser_) parser_ = std::make_unique<SerialParser>();
  if (query != nullptr && query->size() >= kShortestKept) {
    resume_after(*query, input);
  } else {
    parser_->restart();
  }
  parser_->parse(input, input.size());
}

void SerialSizer::resume_after(std::string_view query, std::string_view input) {
  if (!after_query_) after_query_ = std::make_unique<SerialParser>();
  if (query != parsed_query_) {
    after_query_->restart();
    after_query_->parse(input, query.size() - SerialParser::kLookAhead);
    parsed_query_ = query;
  }
  *parser_ = *after_query_;
}

std::uint32_t SerialSizer::size_by_zlib(const std::string_view* query, std::string_view text) {
  ++detours_.zlib;
  try {
    if (!zlib_) zlib_ = make_zlib();
  } catch (const InputError& fault) {
    if (query == nullptr) refuse("a sequence of {} bases needs zlib itself, but {}", text.size(), fault.what());
    refuse("a pair of {} and {} bases needs zlib itself, but {}", query->size(), text.size(), fault.what());
  }
  return query != nullptr ? zlib_->joined_size(*query, text) : zlib_->size(text);
}

}  // namespace ncdseq::engines::gzip
