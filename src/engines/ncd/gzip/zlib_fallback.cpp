#include "engines/ncd/gzip/zlib_fallback.hpp"

#include <fmt/ranges.h>

#include "ncdseq/support/error.hpp"

namespace ncdseq::engines::gzip {

std::uint32_t ZlibFallback::size(std::string_view text) { return zlib({text.size()}).size(text); }

std::uint32_t ZlibFallback::joined_size(std::string_view query, std::string_view reference) {
  return zlib({query.size(), reference.size()}).joined_size(query, reference);
}

LibraryCompressor& ZlibFallback::zlib(std::initializer_list<std::size_t> lengths) {
  try {
    if (!zlib_) zlib_ = make_zlib();
  } catch (const InputError& fault) {
    refuse("a {} of {} bases needs zlib itself, but {}", lengths.size() == 1 ? "sequence" : "pair",
           fmt::join(lengths.begin(), lengths.end(), " and "), fault.what());
  }
  return *zlib_;
}

}  // namespace ncdseq::engines::gzip
