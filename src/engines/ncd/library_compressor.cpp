#include "ncdseq/engines/ncd/compressor.hpp"

namespace ncdseq::engines {

std::uint32_t LibraryCompressor::joined_size(std::string_view query, std::string_view reference) {
  joined_.assign(query);
  joined_ += kJoin;
  joined_ += reference;
  return size(joined_);
}

void LibraryCompressor::sizes(std::span<const std::string_view> texts, std::span<std::uint32_t> out) {
  for (std::size_t i = 0; i < texts.size(); ++i) out[i] = size(texts[i]);
}

void LibraryCompressor::set_references(std::span<const std::string_view> references) {
  references_.assign(references.begin(), references.end());
}

void LibraryCompressor::joined_sizes(std::span<const std::string_view> queries, std::span<std::uint32_t> out) {
  for (std::size_t query = 0; query < queries.size(); ++query) {
    for (std::size_t reference = 0; reference < references_.size(); ++reference) {
      out[reference * queries.size() + query] = joined_size(queries[query], references_[reference]);
    }
  }
}

}  // namespace ncdseq::engines
