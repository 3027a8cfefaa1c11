// A grid's progress: a journal of the finished chunks' blocks, in the order in which they came, and a snapshot of each
// chunk that has been open for long. Both go by spans of the input, so any layout of ranks and tiles can take over.
#pragma once

#include <map>
#include <set>
#include <string>

#include "ncdseq/runtime/chunk.hpp"
#include "ncdseq/support/file.hpp"

namespace ncdseq::runtime {

/// Names a checkpoint's files, and seeds their checksums so that no other run's can pass.
struct CheckpointName {
  std::string prefix;
  std::uint64_t key = 0;
  NCDSEQ_FIELDS(prefix, key)

  [[nodiscard]] std::string journal_path() const { return prefix + ".journal"; }
  [[nodiscard]] std::string snapshot_path(Position chunk) const;
  /// What a chunk's owner hands to rank 0 for the journal.
  [[nodiscard]] Bytes seal_block(Span span, std::string_view summary, std::string_view conclusion) const;
};

/// What a snapshot says of itself, before the chunk's state.
struct SnapshotHeader {
  std::uint64_t key = 0;
  Span span;
  double done = 0;  ///< The share of its tiles.
  Bytes summary;
  NCDSEQ_FIELDS(key, span, done, summary)
};

class Checkpoint {
 public:
  struct Entry {
    Span span;
    Bytes summary;
    double done = 1;
    std::optional<Range> conclusion;  ///< Its bytes in the journal, if it is finished.
  };
  using Entries = std::map<Position, Entry>;

  /// Takes up what is sound of an earlier attempt's.
  explicit Checkpoint(CheckpointName name);

  [[nodiscard]] const CheckpointName& name() const { return name_; }
  /// By where they begin.
  [[nodiscard]] const Entries& entries() const { return entries_; }
  /// Forgets the chunks from `first` on, and the blocks that came after any of them.
  void forget_from(Position first);
  void append(std::string_view sealed_block);
  /// Notes that a chunk's owner has written its snapshot.
  void note_snapshot(Span span);
  /// Makes the journal last through a crash of the node, and visible to the other nodes.
  void commit();
  /// Gives each finished chunk's conclusion to `take`, in input order.
  void for_each_conclusion(const std::function<void(std::string_view)>& take) const;

 private:
  void read_journal();
  void read_snapshots();
  void add_block(std::string_view sealed_block);

  CheckpointName name_;
  File journal_;
  std::uint64_t journal_bytes_ = 0;
  Entries entries_;
  std::set<Position> snapshots_;
};

}  // namespace ncdseq::runtime
