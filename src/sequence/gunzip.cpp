#include "sequence/gunzip.hpp"

#include <utility>

#include "ncdseq/sequence/input.hpp"

namespace ncdseq::sequence {

bool Gunzip::fill() {
  if (!unread_.empty()) return true;
  unread_ = {buffers_->packed, file_.read(buffers_->packed, kBufferBytes)};
  bytes_read_ += unread_.size();
  return !unread_.empty();
}

std::string_view Gunzip::read() {
  if (stage_ == Stage::kUnread) {
    stage_ = fill() && unread_.starts_with("\x1F\x8B") ? Stage::kBetweenMembers : Stage::kNotGzip;
  }
  if (stage_ == Stage::kNotGzip) return fill() ? std::exchange(unread_, {}) : "";
  while (fault_.empty()) {
    if (!fill() && stage_ == Stage::kBetweenMembers) return {};
    if (const std::string_view bytes = inflate_some(); !bytes.empty()) return bytes;
  }
  throw DamagedData(fault_);
}

std::string_view Gunzip::inflate_some() {
  inflate_state& inflater = buffers_->inflater;
  if (stage_ == Stage::kBetweenMembers) {
    member_offset_ = bytes_read_ - unread_.size();
    isal_inflate_init(&inflater);
    isal_gzip_header_init(&header_);
    inflater.crc_flag = ISAL_GZIP_NO_HDR_VER;
    stage_ = Stage::kHeader;
  }
  const bool starved = unread_.empty();
  inflater.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(unread_.data()));
  inflater.avail_in = unread_.size();
  inflater.next_out = reinterpret_cast<std::uint8_t*>(buffers_->inflated);
  inflater.avail_out = sizeof buffers_->inflated;
  if (stage_ == Stage::kHeader) {
    // isal_inflate would read the header too, but forgets its flags when it spans two buffers.
    const int status = isal_read_gzip_header(&inflater, &header_);
    if (status == ISAL_DECOMP_OK) stage_ = Stage::kBody;
    if (status < 0) fault_ = "a gzip member has a bad header";
  } else if (const int status = isal_inflate(&inflater); status != ISAL_DECOMP_OK) {
    fault_ = status == ISAL_INCORRECT_CHECKSUM ? "gzip's checksum fails" : "a gzip block is invalid";
  } else if (inflater.block_state == ISAL_BLOCK_FINISH) {
    stage_ = Stage::kBetweenMembers;
  }
  unread_.remove_prefix(fault_.empty() ? unread_.size() - inflater.avail_in : 0);
  const std::string_view bytes(buffers_->inflated, sizeof buffers_->inflated - inflater.avail_out);
  if (starved && bytes.empty() && stage_ != Stage::kBetweenMembers) fault_ = "it ends inside a gzip member";
  return bytes;
}

}  // namespace ncdseq::sequence
