// Notices an input that is replaced or written to while a run depends on it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ncdseq/support/file.hpp"

namespace ncdseq {

/// What tells a file's content from its earlier one without reading it. All zero for a file that is gone.
struct FileStamp {
  std::uint64_t inode = 0;
  std::uint64_t size = 0;
  std::uint64_t modified_nanoseconds = 0;

  static FileStamp of(const std::string& path);
  bool operator==(const FileStamp&) const = default;
};

class FileWatch {
 public:
  /// Call it before the file is read.
  void add(const std::string& role, const std::string& path) { add(role, path, FileStamp::of(path)); }
  void add(const std::string& role, const std::string& path, FileStamp stamp) { files_.push_back({role, path, stamp}); }
  [[nodiscard]] std::vector<std::string> changed_paths() const;
  /// Refuses the first file that has changed, by name: of one `role`, or of any.
  void require_unchanged(std::string_view role = {}) const;

 private:
  struct Watched {
    std::string role;
    std::string path;
    FileStamp stamp;
  };
  std::vector<Watched> files_;
};

/// Writing over a mapped file makes its readers fault. While this lives, `explain_fault` can tell that from a bug.
class MappingWatch {
 public:
  MappingWatch(const std::string& role, const std::string& path);
  MappingWatch(const MappingWatch&) = delete;
  ~MappingWatch();

  /// The message for a watched file that has changed, or null. Safe in a signal handler.
  static const char* explain_fault();

 private:
  File file_;
  FileStamp stamp_;
  std::string message_;
};

}  // namespace ncdseq
