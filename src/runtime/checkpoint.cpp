#include "ncdseq/runtime/checkpoint.hpp"

#include <fcntl.h>

#include <filesystem>

#include "ncdseq/support/hash.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/sealed_file.hpp"

namespace ncdseq::runtime {
namespace {

namespace fs = std::filesystem;

/// The summary and the conclusion follow.
struct BlockHeader {
  std::uint64_t checksum = 0;  ///< Of all that comes after it.
  Span span;
  std::uint64_t summary_bytes = 0;
  std::uint64_t conclusion_bytes = 0;
};

std::uint64_t checksum_of(std::string_view block, std::uint64_t key) {
  return hash_bytes(block.substr(sizeof BlockHeader::checksum), key);
}

}  // namespace

std::string CheckpointName::snapshot_path(Position chunk) const {
  return fmt::format("{}.{}-{}.snapshot", prefix, chunk.part, chunk.offset);
}

Bytes CheckpointName::seal_block(Span span, std::string_view summary, std::string_view conclusion) const {
  Bytes block = pack(BlockHeader{0, span, summary.size(), conclusion.size()});
  (block += summary) += conclusion;
  return std::move(block.replace(0, sizeof BlockHeader::checksum, pack(checksum_of(block, key))));
}

Checkpoint::Checkpoint(CheckpointName name) : name_(std::move(name)), journal_(name_.journal_path(), O_RDWR | O_CREAT) {
  read_journal();
  read_snapshots();
}

void Checkpoint::read_journal() {
  const std::uint64_t size = journal_.size();
  Bytes block(sizeof(BlockHeader), '\0');
  while (journal_.read(block.data(), sizeof(BlockHeader)) == sizeof(BlockHeader)) {
    const auto header = unpacked<BlockHeader>(block);
    const std::uint64_t left = size - journal_bytes_ - sizeof header;
    if (header.summary_bytes > left || header.conclusion_bytes > left - header.summary_bytes) break;
    block.resize(sizeof header + header.summary_bytes + header.conclusion_bytes);
    journal_.read(block.data() + sizeof header, block.size() - sizeof header);
    if (checksum_of(block, name_.key) != header.checksum) break;
    add_block(block);
  }
  if (journal_bytes_ < size)
    log::warning("{}: the checkpoint's end is torn or damaged: that part is computed again", journal_.path());
  journal_.truncate(journal_bytes_);
}

void Checkpoint::read_snapshots() {
  for (const auto& file : fs::directory_iterator(fs::path(name_.prefix).parent_path())) {
    const std::string path = file.path();
    if (!base_name(path).starts_with(base_name(name_.prefix) + '.') || !path.ends_with(".snapshot")) continue;
    SnapshotHeader header;
    if (is_sealed(path)) unpack(sealed_content(MappedFile(path)), header);
    if (header.key != name_.key)
      log::warning("{}: the checkpoint is damaged: its part of the work is computed again", path);
    const auto later = entries_.lower_bound(header.span.end);
    const bool is_covered = later != entries_.begin() && std::prev(later)->second.span.end > header.span.begin;
    if (header.key != name_.key || is_covered) {
      fs::remove(path);
      continue;
    }
    entries_[header.span.begin] = {header.span, header.summary, header.done, std::nullopt};
    note_snapshot(header.span);
  }
}

void Checkpoint::add_block(std::string_view sealed_block) {
  const auto header = unpacked<BlockHeader>(sealed_block);
  journal_bytes_ += sealed_block.size();
  entries_[header.span.begin] = {header.span, Bytes(sealed_block.substr(sizeof header, header.summary_bytes)), 1,
                                 Range{journal_bytes_ - header.conclusion_bytes, journal_bytes_}};
}

void Checkpoint::append(std::string_view sealed_block) {
  journal_.write(sealed_block);
  add_block(sealed_block);
}

void Checkpoint::note_snapshot(Span span) {
  entries_.try_emplace(span.begin, Entry{span, {}, 0, std::nullopt});
  snapshots_.insert(span.begin);
}

void Checkpoint::forget_from(Position first) {
  for (auto entry = entries_.lower_bound(first); entry != entries_.end(); ++entry) {
    const auto& [span, summary, done, conclusion] = entry->second;
    if (conclusion) journal_bytes_ = std::min(journal_bytes_, conclusion->begin - summary.size() - sizeof(BlockHeader));
  }
  journal_.truncate(journal_bytes_);
  std::erase_if(entries_, [&](const auto& entry) {
    return entry.first >= first || entry.second.conclusion.value_or(Range{}).end > journal_bytes_;
  });
  commit();
}

void Checkpoint::commit() {
  journal_.sync();
  // Only now is a finished chunk's snapshot of no more use.
  for (auto snapshot = snapshots_.begin(); snapshot != snapshots_.end();) {
    const auto entry = entries_.find(*snapshot);
    const bool is_needed = entry != entries_.end() && !entry->second.conclusion;
    if (!is_needed) fs::remove(name_.snapshot_path(*snapshot));
    snapshot = is_needed ? std::next(snapshot) : snapshots_.erase(snapshot);
  }
}

void Checkpoint::for_each_conclusion(const std::function<void(std::string_view)>& take) const {
  const MappedFile journal(journal_.path());
  for (const auto& entry : entries_) {
    const Range bytes = entry.second.conclusion.value();
    take(journal.bytes().substr(bytes.begin, bytes.size()));
    journal.release(journal.bytes().substr(bytes.begin, bytes.size()));
  }
}

}  // namespace ncdseq::runtime
