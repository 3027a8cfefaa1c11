#include "ncdseq/support/watch.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <atomic>

#include "ncdseq/support/error.hpp"

namespace ncdseq {
namespace {

/// A fault in a mapping that found no slot is reported as any other crash.
std::array<std::atomic<const MappingWatch*>, 64> mappings;

FileStamp stamp_of(const struct stat& status) {
  return {status.st_ino, static_cast<std::uint64_t>(status.st_size),
          static_cast<std::uint64_t>(status.st_mtim.tv_sec) * 1'000'000'000 + status.st_mtim.tv_nsec};
}

FileStamp stamp_of(const File& file) {
  struct stat status{};
  return ::fstat(file.descriptor(), &status) == 0 ? stamp_of(status) : FileStamp{};
}

std::string change_message(const std::string& role, const std::string& path) {
  return fmt::format("{}: the {} file was changed or replaced during the run, so nothing was written", path, role);
}

}  // namespace

FileStamp FileStamp::of(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 ? stamp_of(status) : FileStamp{};
}

std::vector<std::string> FileWatch::changed_paths() const {
  std::vector<std::string> paths;
  for (const Watched& file : files_) {
    if (FileStamp::of(file.path) != file.stamp) paths.push_back(file.path);
  }
  return paths;
}

void FileWatch::require_unchanged(std::string_view role) const {
  for (const Watched& file : files_) {
    if (!role.empty() && file.role != role) continue;
    if (FileStamp::of(file.path) != file.stamp) throw InputError(change_message(file.role, file.path));
  }
}

MappingWatch::MappingWatch(const std::string& role, const std::string& path)
    : file_(path, O_RDONLY), stamp_(stamp_of(file_)), message_(change_message(role, path)) {
  for (auto& slot : mappings) {
    if (const MappingWatch* empty = nullptr; slot.compare_exchange_strong(empty, this)) break;
  }
}

MappingWatch::~MappingWatch() {
  for (auto& slot : mappings) {
    if (slot == this) slot = nullptr;
  }
}

const char* MappingWatch::explain_fault() {
  for (const MappingWatch* mapping : mappings) {
    if (mapping != nullptr && stamp_of(mapping->file_) != mapping->stamp_) return mapping->message_.c_str();
  }
  return nullptr;
}

}  // namespace ncdseq
