#include "ncdseq/support/sealed_file.hpp"

#include <fcntl.h>

#include <filesystem>

#include "ncdseq/support/bytes.hpp"
#include "ncdseq/support/hash.hpp"

namespace ncdseq {

SealedWriter::SealedWriter(const std::string& path) : draft_(path), file_(draft_.path(), O_WRONLY | O_CREAT | O_EXCL) {}

void SealedWriter::write(std::string_view bytes) {
  constexpr std::size_t kBufferBytes = 1 << 18;
  size_ += bytes.size();
  checksum_ = crc_of(bytes, checksum_);
  if (buffer_.size() + bytes.size() > kBufferBytes) flush();
  if (bytes.size() > kBufferBytes) return file_.write(bytes);
  buffer_ += bytes;
}

void SealedWriter::flush() {
  file_.write(buffer_);
  buffer_.clear();
}

void SealedWriter::seal(Durability durability) {
  flush();
  file_.write(pack(checksum_ ^ size_));
  if (durability == Durability::kRemade) return draft_.publish_unsynced();
  draft_.publish();
}

void write_sealed(const std::string& path, std::string_view bytes, Durability durability) {
  SealedWriter writer(path);
  writer.write(bytes);
  writer.seal(durability);
}

std::string_view sealed_content(const MappedFile& file) {
  return file.bytes().substr(0, file.bytes().size() - sizeof(std::uint64_t));
}

bool is_sealed(const std::string& path) {
  if (!std::filesystem::exists(path)) return false;
  const MappedFile file(path);
  if (file.bytes().size() <= sizeof(std::uint64_t)) return false;
  const std::string_view content = sealed_content(file);
  constexpr std::size_t kStepBytes = 4 << 20;
  std::uint64_t checksum = 0;
  for (std::size_t at = 0; at < content.size(); at += kStepBytes) {
    checksum = crc_of(content.substr(at, kStepBytes), checksum);
    file.release(content.substr(at, kStepBytes));
  }
  return (checksum ^ content.size()) == unpacked<std::uint64_t>(file.bytes().substr(content.size()));
}

std::optional<std::string> read_sealed(const std::string& path) {
  if (!is_sealed(path)) return std::nullopt;
  return std::string(sealed_content(MappedFile(path)));
}

}  // namespace ncdseq
