#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ncdseq {

/// An open file whose every failure is an exception that names it.
class File {
 public:
  /// `flags` as for open(2).
  File(std::string path, int flags);
  /// Opens a user's input, where "-" is standard input. A failure is an InputError.
  static File input(const std::string& path);
  File(File&& other) noexcept;
  ~File();

  /// Fills as much of the buffer as the file has left, and returns how much that is.
  std::size_t read(char* buffer, std::size_t size);
  void seek(std::uint64_t offset);
  void write(std::string_view bytes);
  /// Cuts the file to `size` and writes on from there.
  void truncate(std::uint64_t size);
  void sync();
  void drop_from_cache();
  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  File() = default;
  std::string path_;
  int descriptor_ = -1;
};

/// A whole file, mapped read-only, so that the ranks of a node share its pages.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path);
  MappedFile(MappedFile&& other) noexcept;
  ~MappedFile();

  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  /// Takes the pages of `part` out of this process's resident memory. They stay readable.
  void release(std::string_view part) const;
  /// Asks that what is read of `part` from disk be cached in huge pages, which makes random access to it much cheaper.
  void prefer_huge_pages(std::string_view part) const;
  /// The checksum of `part`, read without keeping it resident.
  [[nodiscard]] std::uint64_t checksum(std::string_view part) const;

 private:
  void advise(std::string_view part, int advice) const;

  std::string_view bytes_;
};

/// Syncs a finished file, renames it and syncs the folder. It takes the mode and group of a file that it replaces.
void publish(const std::string& path, const std::string& destination);

/// A name beside its destination to write to. The destination appears whole, by `publish`, or not at all.
class Draft {
 public:
  /// The draft lies in `folder`, or beside the destination if that is empty.
  explicit Draft(std::string destination, const std::string& folder = {});
  Draft(const Draft&) = delete;
  ~Draft();

  [[nodiscard]] const std::string& path() const { return path_; }
  void publish();
  /// Without waiting for the disk: after a power cut it may be torn.
  void publish_unsynced();

  static constexpr std::string_view kSuffix = ".draft";

 private:
  std::string destination_;
  std::string path_;
};

/// The checksum of a user's file as it lies on disk.
std::uint64_t checksum_file(const std::string& path);

/// The same for a small file. Of a large one it takes the size and samples, which tell most other files from it at
/// once.
std::uint64_t fingerprint_file(const std::string& path);

/// Whether the input can be read only once: standard input, a pipe or a process substitution.
bool is_stream(const std::string& path);

std::string base_name(const std::string& path);

/// Makes an output folder and its parents, unless they exist.
void make_folder(const std::string& path);

/// Refuses an output that is a folder, lies in no writable folder, or has no name.
void require_writable(const std::string& path);

}  // namespace ncdseq
