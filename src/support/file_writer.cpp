#include "ncdseq/support/file_writer.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <array>
#include <stdexcept>

namespace ncdseq {
namespace {

struct Suffix {
  std::string_view text;
  int filter;
};
constexpr auto kCompressionSuffixes = std::to_array<Suffix>({{".gz", ARCHIVE_FILTER_GZIP},
                                                             {".bz2", ARCHIVE_FILTER_BZIP2},
                                                             {".xz", ARCHIVE_FILTER_XZ},
                                                             {".zst", ARCHIVE_FILTER_ZSTD}});

Suffix suffix_of(std::string_view name) {
  const auto* found =
      std::ranges::find_if(kCompressionSuffixes, [&](Suffix each) { return name.ends_with(each.text); });
  return found != kCompressionSuffixes.end() ? *found : Suffix{"", ARCHIVE_FILTER_NONE};
}

class PlainWriter final : public FileWriter {
 public:
  explicit PlainWriter(File file) : file_(std::move(file)) {}
  void write(std::string_view bytes) override { file_.write(bytes); }

 private:
  File file_;
};

/// ISA-L is many times faster than the zlib behind libarchive.
class GzipWriter final : public FileWriter {
 public:
  explicit GzipWriter(File file) : file_(std::move(file)) {
    isal_deflate_init(&stream_);
    stream_.level = 1;
    stream_.level_buf = level_buffer_.data();
    stream_.level_buf_size = level_buffer_.size();
    stream_.gzip_flag = IGZIP_GZIP;
  }

  void write(std::string_view bytes) override {
    stream_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes.data()));
    stream_.avail_in = bytes.size();
    do {
      stream_.next_out = reinterpret_cast<std::uint8_t*>(packed_.data());
      stream_.avail_out = packed_.size();
      if (isal_deflate(&stream_) != COMP_OK) throw std::runtime_error("ISA-L failed to compress");
      file_.write({packed_.data(), packed_.size() - stream_.avail_out});
    } while (stream_.avail_in > 0 || (stream_.end_of_stream != 0 && stream_.internal_state.state != ZSTATE_END));
  }

  void finish() override {
    stream_.end_of_stream = 1;
    write("");
  }

 private:
  File file_;
  isal_zstream stream_{};
  std::array<std::uint8_t, ISAL_DEF_LVL1_DEFAULT> level_buffer_{};
  std::array<char, 1 << 16> packed_{};
};

class FilterWriter final : public FileWriter {
 public:
  FilterWriter(File file, int filter) : file_(std::move(file)) {
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(), archive_entry_free);
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    check(archive_write_add_filter(writer_.get(), filter));
    check(archive_write_set_format_raw(writer_.get()));
    check(archive_write_set_bytes_in_last_block(writer_.get(), 1));
    check(archive_write_open_fd(writer_.get(), file_.descriptor()));
    check(archive_write_header(writer_.get(), entry.get()));
  }

  void write(std::string_view bytes) override { check(archive_write_data(writer_.get(), bytes.data(), bytes.size())); }
  void finish() override { check(archive_write_close(writer_.get())); }

 private:
  void check(la_ssize_t status) const {
    if (status >= ARCHIVE_OK) return;
    const char* cause = archive_error_string(writer_.get());
    throw std::runtime_error(fmt::format("cannot write {}: {}", file_.path(), cause != nullptr ? cause : "it failed"));
  }

  File file_;
  std::unique_ptr<archive, decltype(&archive_write_free)> writer_{archive_write_new(), archive_write_free};
};

}  // namespace

std::unique_ptr<FileWriter> writer_by_suffix(File file, std::string_view name) {
  const int filter = suffix_of(name).filter;
  if (filter == ARCHIVE_FILTER_NONE) return std::make_unique<PlainWriter>(std::move(file));
  if (filter == ARCHIVE_FILTER_GZIP) return std::make_unique<GzipWriter>(std::move(file));
  return std::make_unique<FilterWriter>(std::move(file), filter);
}

std::string_view without_compression_suffix(std::string_view name) {
  return name.substr(0, name.size() - suffix_of(name).text.size());
}

}  // namespace ncdseq
