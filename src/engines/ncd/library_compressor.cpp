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

void LibraryCompressor::set_queries(std::span<const std::string_view> queries, std::span<std::uint32_t> sizes) {
  queries_.assign(queries.begin(), queries.end());
  this->sizes(queries, sizes);
}

void LibraryCompressor::joined_sizes(Range references, std::span<std::uint32_t> sizes) {
  for (std::size_t query = 0; query < queries_.size(); ++query) {
    for (std::size_t i = 0; i < references.size(); ++i) {
      sizes[i * queries_.size() + query] = joined_size(queries_[query], references_[references.begin + i]);
    }
  }
}

}  // namespace ncdseq::engines
