#include "ncdseq/support/file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <random>
#include <tuple>

#include "ncdseq/support/error.hpp"
#include "ncdseq/support/hash.hpp"

namespace ncdseq {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kChecksumBlockBytes = 1 << 20;

std::string folder_of(const std::string& path) {
  const fs::path folder = fs::path(path).parent_path();
  return folder.empty() ? "." : folder.string();
}

}  // namespace

File::File(std::string path, int flags)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) throw_system_error("cannot open " + path_);
}

File File::input(const std::string& path) {
  File file;
  file.path_ = path;
  file.descriptor_ = path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file.descriptor_ < 0) refuse("{}: cannot read it: {}", path, std::strerror(errno));
  if (path != "-" && fs::is_directory(path)) refuse("{}: this is a folder, and a file is needed", path);
  return file;
}

File::File(File&& other) noexcept : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)) {}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::size_t File::read(char* buffer, std::size_t size) {
  std::size_t filled = 0;
  while (filled < size) {
    const ssize_t count = ::read(descriptor_, buffer + filled, size - filled);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw_system_error("cannot read " + path_);
    filled += std::max<ssize_t>(count, 0);
  }
  return filled;
}

void File::seek(std::uint64_t offset) {
  if (::lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) < 0) throw_system_error("cannot seek in " + path_);
}

void File::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) throw_system_error("cannot write " + path_);
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

void File::truncate(std::uint64_t size) {
  if (::ftruncate(descriptor_, static_cast<off_t>(size)) != 0) throw_system_error("cannot write " + path_);
  seek(size);
}

void File::sync() {
  // EINVAL: a pipe, or a file system that cannot sync folders.
  if (::fsync(descriptor_) != 0 && errno != EINVAL) throw_system_error("cannot write " + path_);
}

void File::drop_from_cache() {
  sync();
  ::posix_fadvise(descriptor_, 0, 0, POSIX_FADV_DONTNEED);
}

std::uint64_t File::size() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0) throw_system_error("cannot read " + path_);
  return status.st_size;
}

MappedFile::MappedFile(const std::string& path) {
  const File file(path, O_RDONLY);
  const std::size_t size = file.size();
  if (size == 0) return;
  void* address = ::mmap(nullptr, size, PROT_READ, MAP_SHARED, file.descriptor(), 0);
  if (address == MAP_FAILED) throw_system_error("cannot map " + path);  // NOLINT(performance-no-int-to-ptr)
  bytes_ = {static_cast<const char*>(address), size};
}

MappedFile::MappedFile(MappedFile&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) ::munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

void MappedFile::release(std::string_view part) const { advise(part, MADV_DONTNEED); }

void MappedFile::prefer_huge_pages(std::string_view part) const { advise(part, MADV_HUGEPAGE); }

void MappedFile::advise(std::string_view part, int advice) const {
  if (part.empty()) return;
  // A fault maps the pages around it too, up to a huge page.
  constexpr std::size_t kReach = 2 << 20;
  const std::size_t offset = part.data() - bytes_.data();
  const std::size_t begin = offset / kReach * kReach;
  const std::size_t end = std::min(bytes_.size(), ((offset + part.size()) / kReach + 1) * kReach);
  ::madvise(const_cast<char*>(bytes_.data()) + begin, end - begin, advice);
}

std::uint64_t MappedFile::checksum(std::string_view part) const {
  constexpr std::size_t kStepBytes = 4 << 20;
  std::uint64_t sum = 0;
  for (std::size_t at = 0; at < part.size(); at += kStepBytes) {
    const std::string_view step = part.substr(at, kStepBytes);
    for (std::size_t block = 0; block < step.size(); block += kChecksumBlockBytes) {
      sum = hash_bytes(step.substr(block, kChecksumBlockBytes), sum);
    }
    release(step);
  }
  return sum;
}

Draft::Draft(std::string destination, const std::string& folder) : destination_(std::move(destination)) {
  const fs::path beside = folder.empty() ? folder_of(destination_) : folder;
  path_ = beside / fmt::format(".{}.{:08x}{}", base_name(destination_).substr(0, 100), std::random_device()(), kSuffix);
}

Draft::~Draft() { ::unlink(path_.c_str()); }

void Draft::publish() { ncdseq::publish(path_, destination_); }

void Draft::publish_unsynced() {
  if (::rename(path_.c_str(), destination_.c_str()) != 0) throw_system_error("cannot write " + destination_);
}

void publish(const std::string& path, const std::string& destination) {
  File finished(path, O_WRONLY);
  if (struct stat replaced{}; ::stat(destination.c_str(), &replaced) == 0) {
    // Only a member may hand a file to a group, and some file systems keep no modes.
    std::ignore = ::fchown(finished.descriptor(), -1, replaced.st_gid);
    ::fchmod(finished.descriptor(), replaced.st_mode & ALLPERMS);
  }
  finished.sync();
  if (::rename(path.c_str(), destination.c_str()) != 0) throw_system_error("cannot write " + destination);
  File(folder_of(destination), O_RDONLY).sync();
}

void make_folder(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) refuse("{}: cannot make this folder: {}", path, error.message());
}

std::uint64_t checksum_file(const std::string& path) {
  File file = File::input(path);
  std::string block(std::min<std::uint64_t>(kChecksumBlockBytes, file.size() + 1), '\0');
  std::uint64_t sum = 0;
  while (const std::size_t size = file.read(block.data(), block.size())) sum = hash_bytes({block.data(), size}, sum);
  return sum;
}

std::uint64_t fingerprint_file(const std::string& path) {
  constexpr std::uint64_t kSamples = 32;
  File file = File::input(path);
  const std::uint64_t size = file.size();
  if (size <= kChecksumBlockBytes) return checksum_file(path);
  std::string sample(8 << 10, '\0');
  std::uint64_t sum = size;
  for (std::uint64_t i = 0; i < kSamples; ++i) {
    file.seek((size - sample.size()) * i / (kSamples - 1));
    file.read(sample.data(), sample.size());
    sum = hash_bytes(sample, sum);
  }
  return sum;
}

bool is_stream(const std::string& path) {
  std::error_code ignored;
  return path == "-" || path == "/dev/stdin" || fs::is_other(path, ignored);
}

std::string base_name(const std::string& path) { return fs::path(path).filename(); }

void require_writable(const std::string& path) {
  std::error_code ignored;
  if (base_name(path).empty() || fs::is_directory(path, ignored)) refuse("{}: the output must name a file", path);
  if (is_stream(path)) refuse("{}: this output must be a regular file", path);
  if (::access((folder_of(path) + "/.").c_str(), W_OK) != 0) {
    refuse("{}: cannot write to its folder: {}", path, std::strerror(errno));
  }
}

}  // namespace ncdseq
