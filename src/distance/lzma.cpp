#include <lzma.h>

#include <array>
#include <stdexcept>

#include "ncdseq/distance/compressor.hpp"

namespace ncdseq::distance {
namespace {

class Lzma final : public LibraryCompressor {
 public:
  Lzma() = default;
  Lzma(const Lzma&) = delete;
  Lzma& operator=(const Lzma&) = delete;
  ~Lzma() override { lzma_end(&stream_); }

  std::uint32_t size(std::string_view text) override {
    lzma_ret status = lzma_easy_encoder(&stream_, 6, LZMA_CHECK_CRC64);
    stream_.next_in = reinterpret_cast<const std::uint8_t*>(text.data());
    stream_.avail_in = text.size();
    while (status == LZMA_OK) {
      stream_.next_out = discarded_.data();
      stream_.avail_out = discarded_.size();
      status = lzma_code(&stream_, LZMA_FINISH);
    }
    if (status != LZMA_STREAM_END) throw std::runtime_error("liblzma failed with status " + std::to_string(status));
    return static_cast<std::uint32_t>(stream_.total_out);
  }

 private:
  lzma_stream stream_ = LZMA_STREAM_INIT;
  std::array<std::uint8_t, std::size_t{1} << 14> discarded_{};
};

}  // namespace

std::unique_ptr<LibraryCompressor> make_lzma() { return std::make_unique<Lzma>(); }

}  // namespace ncdseq::distance
