#include "ncdseq/sequence/extent.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

namespace ncdseq::sequence {

void TextSum::add(std::string_view text) {
  const auto* data = reinterpret_cast<const unsigned char*>(text.data());
  crc = crc32_gzip_refl(crc, data, text.size());
  adler = isal_adler32(adler, data, text.size());
  bytes += text.size();
}

void TextSum::append(const TextSum& next) {
  crc = crc32_combine(crc, next.crc, static_cast<z_off_t>(next.bytes));
  adler = adler32_combine(adler, next.adler, static_cast<z_off_t>(next.bytes));
  bytes += next.bytes;
}

void append_extent(std::vector<Extent>& extents, const Extent& next) {
  if (extents.empty() || extents.back().lane != next.lane || extents.back().offsets.end != next.offsets.begin)
    return extents.push_back(next);
  extents.back().offsets.end = next.offsets.end;
  for (std::size_t file = 0; file < next.sums.size(); ++file) extents.back().sums[file].append(next.sums[file]);
}

}  // namespace ncdseq::sequence
