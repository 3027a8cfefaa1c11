#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ncdseq/store/provenance.hpp"
#include "ncdseq/support/file.hpp"

namespace ncdseq::cluster {

/// The folder where an unfinished run keeps its progress. One job at a time holds it, by a lock that dies with the job.
class Workspace {
 public:
  /// Refuses a folder that a live job holds.
  explicit Workspace(std::string folder);
  Workspace(const Workspace&) = delete;
  /// Removes the folder, unless it holds a run that can resume.
  ~Workspace();

  /// Takes the folder for the run `identity`. Another run's progress is refused, or discarded if `force`.
  void claim(const store::Provenance& identity, bool force);
  /// Whether the progress here is that of the run `identity`.
  [[nodiscard]] bool holds(const store::Provenance& identity) const;
  /// Whether `claim` found progress of the same run.
  [[nodiscard]] bool resumed() const { return resumed_; }
  /// Seeds the checksums of this run's records, so that no other run's can pass.
  [[nodiscard]] std::uint64_t key() const { return key_; }

  /// The run is over, or there is nothing worth resuming.
  void discard() { keep_ = false; }

  [[nodiscard]] const std::string& folder() const { return folder_; }
  [[nodiscard]] std::string path(const std::string& name) const { return folder_ + "/" + name; }

  /// Files whose names start with this are copies of pipes, which `claim` leaves alone.
  static constexpr std::string_view kPipePrefix = "pipe-";

 private:
  void lock();
  /// The run whose progress is here, unless there is none or it is damaged.
  [[nodiscard]] std::optional<std::pair<std::uint64_t, store::Provenance>> saved_key_and_run() const;

  std::string folder_;
  std::optional<File> lock_;
  std::uint64_t key_ = 0;
  bool keep_ = false;
  bool resumed_ = false;
};

}  // namespace ncdseq::cluster
