#include "ncdseq/sequence/input.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>
#include <zlib.h>

#include <vector>

#include "ncdseq/support/file.hpp"

namespace ncdseq::sequence {

// libarchive ignores gzip's CRC, so zlib undoes gzip (and passes all else through) before libarchive sees the bytes.
struct Input::State {
  std::unique_ptr<gzFile_s, decltype(&gzclose)> gzip{nullptr, gzclose};
  std::unique_ptr<archive, decltype(&archive_read_free)> reader{archive_read_new(), archive_read_free};
  std::vector<char> buffer = std::vector<char>(1 << 18);
  std::string gzip_fault;
  Kind kind = Kind::kPlain;
  bool started = false;
  bool in_member = false;

  static la_ssize_t read_gzip(archive* /*reader*/, void* self, const void** bytes) {
    State& state = *static_cast<State*>(self);
    const int count = gzread(state.gzip.get(), state.buffer.data(), state.buffer.size());
    int code = Z_OK;
    const std::string_view message = gzerror(state.gzip.get(), &code);
    *bytes = state.buffer.data();
    // A truncated file still gives its last bytes, so the fault is met at the record where the data ends.
    if (code == Z_OK || count > 0) return count;
    state.gzip_fault = message.substr(message.rfind(": ") + 2);
    return -1;
  }

  void check(int status) const {
    if (status >= ARCHIVE_OK && gzip_fault.empty()) return;
    const char* message = gzip_fault.empty() ? archive_error_string(reader.get()) : gzip_fault.c_str();
    throw DamagedData(fmt::format("the data is truncated or corrupt ({})", message != nullptr ? message : "bad block"));
  }
};

Input::Input(const std::string& path, Kind kind) : state_(std::make_unique<State>()) {
  state_->kind = kind;
  state_->gzip.reset(gzdopen(::dup(File::input(path).descriptor()), "rb"));
  if (!state_->gzip) throw_system_error("cannot read " + path);
  gzbuffer(state_->gzip.get(), 1 << 16);
  archive* reader = state_->reader.get();
  archive_read_support_filter_bzip2(reader);
  archive_read_support_filter_xz(reader);
  archive_read_support_filter_zstd(reader);
  archive_read_support_format_empty(reader);
  kind == Kind::kTar ? archive_read_support_format_tar(reader) : archive_read_support_format_raw(reader);
}

Input::~Input() = default;

std::optional<std::string> Input::next_member() {
  archive* reader = state_->reader.get();
  if (!std::exchange(state_->started, true)) {
    state_->check(archive_read_open(reader, state_.get(), nullptr, State::read_gzip, nullptr));
  }
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(reader, &entry);
  state_->check(status);
  state_->in_member = status != ARCHIVE_EOF;
  if (!state_->in_member) return std::nullopt;
  const char* name = archive_entry_pathname(entry);
  return name != nullptr ? name : "";
}

std::string_view Input::read() {
  if (!state_->started) next_member();
  const void* bytes = nullptr;
  std::size_t size = 0;
  while (state_->in_member && size == 0) {
    la_int64_t offset = 0;
    const int status = archive_read_data_block(state_->reader.get(), &bytes, &size, &offset);
    state_->check(status);
    state_->in_member = status != ARCHIVE_EOF;
  }
  return {static_cast<const char*>(bytes), size};
}

std::string_view LineReader::line(std::size_t limit) {
  line_.clear();
  while (line_.size() <= limit && fill()) {
    const std::size_t end = rest_.find('\n');
    const std::string_view piece = rest_.substr(0, end);
    rest_.remove_prefix(std::min(piece.size() + 1, rest_.size()));
    if (end != std::string_view::npos && line_.empty()) return piece;
    line_ += piece;
    if (end != std::string_view::npos) break;
  }
  return line_;
}

}  // namespace ncdseq::sequence
