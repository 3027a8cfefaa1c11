// The baselines: prints the seconds of CPU time that a plain loop over a library takes for a pair.

#include <bzlib.h>
#include <lzma.h>

#include "ncdseq/engines/ncd/compressor.hpp"
#include "sampled_loop.hpp"

namespace ncdseq::bench {
namespace {

constexpr const char* kUsage = "usage: library_loop gzip|bzip2|lzma QUERIES.fa REFERENCES.fa\n";

bool one_shot_bzip2(std::string& text, std::vector<char>& out) {
  auto bytes = static_cast<unsigned>(out.size());
  return BZ2_bzBuffToBuffCompress(out.data(), &bytes, text.data(), text.size(), 9, 0, 0) == BZ_OK;
}

bool one_shot_lzma(const std::string& text, std::vector<char>& out) {
  std::size_t bytes = 0;
  return lzma_easy_buffer_encode(6, LZMA_CHECK_CRC64, nullptr, reinterpret_cast<const std::uint8_t*>(text.data()),
                                 text.size(), reinterpret_cast<std::uint8_t*>(out.data()), &bytes,
                                 out.size()) == LZMA_OK;
}

int run(const std::vector<std::string>& arguments) {
  const std::string library = arguments.size() == 3 ? arguments[0] : "";
  if (library != "gzip" && library != "bzip2" && library != "lzma") {
    std::fputs(kUsage, stderr);
    return 2;
  }
  Sequences queries(arguments[1]);
  const Sequences references(arguments[2]);
  const auto zlib = engines::make_zlib();
  std::string text;
  std::vector<char> out;
  const auto compress_pair = [&](std::string_view query, std::string_view reference) {
    text.assign(query).append(1, engines::kJoin).append(reference);
    out.resize(std::max(out.size(), 2 * text.size() + 1000));
    const bool worked = library == "gzip"    ? zlib->size(text) > 0
                        : library == "bzip2" ? one_shot_bzip2(text, out)
                                             : one_shot_lzma(text, out);
    if (!worked) throw std::runtime_error(library + " failed");
  };
  std::printf("%g\n", seconds_per_pair(queries.sorted_by_length(), references.texts(), compress_pair));
  return 0;
}

}  // namespace
}  // namespace ncdseq::bench

int main(int argc, char** argv) { return ncdseq::bench::report_errors(argc, argv, ncdseq::bench::run); }
