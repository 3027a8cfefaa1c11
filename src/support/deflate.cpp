#include "ncdseq/support/deflate.hpp"

#include <isa-l/igzip_lib.h>

#include <memory>
#include <stdexcept>

namespace ncdseq {
namespace {

template <class Stream>
void connect(Stream& stream, std::string_view in, Bytes& out) {
  if (out.size() > UINT32_MAX) throw std::length_error("a block of results is over 4 GiB");
  stream.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(in.data()));
  stream.avail_in = in.size();
  stream.next_out = reinterpret_cast<std::uint8_t*>(out.data());
  stream.avail_out = out.size();
}

}  // namespace

Bytes deflated(std::string_view bytes) {
  struct State {
    isal_zstream stream;
    std::uint8_t level_buffer[ISAL_DEF_LVL1_DEFAULT];
  };
  const auto state = std::make_unique_for_overwrite<State>();
  isal_zstream& stream = state->stream;
  isal_deflate_stateless_init(&stream);
  stream.level = 1;
  stream.level_buf = state->level_buffer;
  stream.level_buf_size = sizeof state->level_buffer;
  stream.gzip_flag = IGZIP_ZLIB;
  Bytes packed(bytes.size() + bytes.size() / 8 + 1024, '\0');
  connect(stream, bytes, packed);
  if (isal_deflate_stateless(&stream) != COMP_OK) throw std::runtime_error("ISA-L failed to compress");
  packed.resize(stream.total_out);
  return packed;
}

std::optional<Bytes> inflated(std::string_view packed, std::size_t size) {
  const auto state = std::make_unique_for_overwrite<inflate_state>();
  isal_inflate_init(state.get());
  state->crc_flag = ISAL_ZLIB;
  Bytes bytes(size, '\0');
  connect(*state, packed, bytes);
  if (isal_inflate(state.get()) != ISAL_DECOMP_OK || state->block_state != ISAL_BLOCK_FINISH || state->avail_out != 0)
    return std::nullopt;
  return bytes;
}

}  // namespace ncdseq
