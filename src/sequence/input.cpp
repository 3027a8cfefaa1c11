#include "ncdseq/sequence/input.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <exception>

#include "ncdseq/sequence/bam.hpp"
#include "sequence/gunzip.hpp"

namespace ncdseq::sequence {

struct Input::State {
  explicit State(const std::string& file) : path(file), gunzip(File::input(file)) {}

  std::string path;
  Gunzip gunzip;
  std::optional<BamText> bam;  // It takes over once the first bytes show the format.
  std::unique_ptr<archive, decltype(&archive_read_free)> reader{archive_read_new(), archive_read_free};
  std::exception_ptr fault;  // It cannot be thrown through libarchive.
  la_int64_t bytes_fed = 0;
  Kind kind = Kind::kPlain;
  bool started = false;
  bool in_member = false;

  static la_ssize_t feed(archive* /*reader*/, void* self, const void** bytes) {
    State& state = *static_cast<State*>(self);
    try {
      const std::string_view piece = state.gunzip.read();
      *bytes = piece.data();
      state.bytes_fed += static_cast<la_int64_t>(piece.size());
      return static_cast<la_ssize_t>(piece.size());
    } catch (...) {
      state.fault = std::current_exception();
      return -1;
    }
  }

  void check(int status) const {
    if (fault) std::rethrow_exception(fault);
    if (status >= ARCHIVE_OK) return;
    const char* message = archive_error_string(reader.get());
    throw DamagedData(message != nullptr ? message : "a block is invalid");
  }

  /// libarchive stops without a word at a bzip2 stream whose start is damaged.
  void require_all_read() {
    if (archive_filter_bytes(reader.get(), -1) == bytes_fed && gunzip.read().empty()) return;
    throw DamagedData("a compressed stream has a bad header");
  }
};

Input::Input(const std::string& path, Kind kind) : state_(std::make_unique<State>(path)) {
  state_->kind = kind;
  archive* reader = state_->reader.get();
  archive_read_support_filter_bzip2(reader);
  archive_read_support_filter_xz(reader);
  archive_read_support_filter_zstd(reader);
  archive_read_support_format_empty(reader);
  if (kind == Kind::kPlain) {
    archive_read_support_format_raw(reader);
  } else {
    archive_read_support_format_tar(reader);
    archive_read_support_format_zip_streamable(reader);
  }
}

Input::Input(Text text) : text_(std::move(text)) {}

Input::~Input() = default;

std::uint64_t Input::file_offset() const {
  return state_->bam ? state_->bam->file_offset() : state_->gunzip.bytes_read();
}

std::optional<std::string> Input::next_member() {
  archive* reader = state_->reader.get();
  if (!std::exchange(state_->started, true)) {
    state_->check(archive_read_open(reader, state_.get(), nullptr, State::feed, nullptr));
  }
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(reader, &entry);
  state_->check(status);
  state_->in_member = status != ARCHIVE_EOF;
  if (state_->in_member) {
    const char* name = archive_entry_pathname(entry);
    return name != nullptr ? name : "";
  }
  if (state_->kind == Kind::kPlain) state_->require_all_read();
  while (!state_->gunzip.read().empty()) continue;  // gzip's checksum lies beyond the end of a tar archive.
  return std::nullopt;
}

std::string_view Input::read() {
  if (text_) return text_();
  if (state_->bam) return state_->bam->read();
  if (state_->started) return read_block();
  next_member();
  const std::string_view first = read_block();
  if (!first.starts_with(BamText::kMagic)) return first;
  state_->in_member = false;
  return state_->bam.emplace(state_->path).read();
}

std::string_view Input::read_block() {
  const void* bytes = nullptr;
  std::size_t size = 0;
  while (state_->in_member && size == 0) {
    la_int64_t offset = 0;
    const int status = archive_read_data_block(state_->reader.get(), &bytes, &size, &offset);
    state_->check(status);
    state_->in_member = status != ARCHIVE_EOF;
    if (!state_->in_member && state_->kind == Kind::kPlain) state_->require_all_read();
  }
  return {static_cast<const char*>(bytes), size};
}

void Input::look_for_damage() {
  constexpr std::size_t kReachBytes = 32 << 20;
  for (std::size_t seen = 0; state_ && state_->in_member && seen < kReachBytes;) seen += read().size();
}

std::string_view LineReader::gather_line(std::size_t limit) {
  line_.clear();
  while (line_.size() <= limit && fill()) {
    const std::size_t end = rest_.find('\n');
    const std::string_view piece = rest_.substr(0, end);
    rest_.remove_prefix(std::min(piece.size() + 1, rest_.size()));
    line_ += piece;
    if (end != std::string_view::npos) break;
  }
  return line_;
}

}  // namespace ncdseq::sequence
