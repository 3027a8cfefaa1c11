#include <bzlib.h>

#include <stdexcept>

#include "ncdseq/distance/compressor.hpp"

namespace ncdseq::distance {
namespace {

class Bzip2 final : public LibraryCompressor {
 public:
  std::uint32_t size(std::string_view text) override {
    output_.resize(text.size() + text.size() / 100 + 600);
    auto bytes = static_cast<unsigned>(output_.size());
    // A text that fits the smallest block compresses alike at every level, in less memory.
    const int level = text.size() < 75'000 ? 1 : 9;
    char* input = const_cast<char*>(text.empty() ? "" : text.data());
    const int status = BZ2_bzBuffToBuffCompress(output_.data(), &bytes, input, text.size(), level, 0, 0);
    if (status != BZ_OK) throw std::runtime_error("bzip2 failed with status " + std::to_string(status));
    return bytes;
  }

 private:
  std::vector<char> output_;
};

}  // namespace

std::unique_ptr<LibraryCompressor> make_bzip2() { return std::make_unique<Bzip2>(); }

}  // namespace ncdseq::distance
