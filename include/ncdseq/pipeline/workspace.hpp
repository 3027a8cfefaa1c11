#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "ncdseq/store/provenance.hpp"
#include "ncdseq/support/file.hpp"

namespace ncdseq::pipeline {

/// The folder where an unfinished run keeps its progress. One job at a time holds it, by a lock that dies with the job.
class Workspace {
 public:
  /// Refuses a folder that a live job holds.
  explicit Workspace(std::string folder);
  Workspace(const Workspace&) = delete;
  /// Removes the folder, unless it holds a run that can resume.
  ~Workspace();

  /// Takes the folder for the run `identity`, and keeps whatever a change from the last run leaves valid. Unless
  /// `force` is given, that run's other progress is set aside, and stays until its command comes back.
  void claim(const store::Provenance& identity, bool force);
  /// The run was refused: keeps the folder if it holds finished work, and says whether it does.
  bool keep_for_mended_run();
  /// Whether the progress here is that of the run `identity`.
  [[nodiscard]] bool holds(const store::Provenance& identity) const;
  /// Seeds the checksums of this run's records, so that no other run's can pass.
  [[nodiscard]] std::uint64_t key() const { return key_; }

  /// The run is over, or there is nothing worth resuming.
  void discard() { keep_ = false; }

  [[nodiscard]] const std::string& folder() const { return folder_; }
  [[nodiscard]] std::string path(const std::string& name) const { return folder_ + "/" + name; }

  /// Files whose names start with this are copies of input, such as pipes. They last for one attempt.
  static constexpr std::string_view kCopyPrefix = "pipe-";
  /// These are named after all that they depend on, so they serve any run.
  static constexpr std::string_view kScanPrefix = "scan-";
  static constexpr std::string_view kIndexPrefix = "index-";
  /// These can be checked against other queries.
  static constexpr std::string_view kScoringPrefix = "scoring";
  static constexpr std::string_view kCalibrationPrefix = "calibration-";
  static constexpr std::string_view kDraftPrefix = "database-";

 private:
  void lock();
  /// In the files whose names `counts` accepts.
  [[nodiscard]] bool holds_work(const std::function<bool(const std::string&)>& counts) const;
  /// Moves the progress of the last run, whose key this is, into a folder of its own.
  void set_aside(std::uint64_t key) const;
  /// The folder in which the progress of the run `identity` was set aside.
  [[nodiscard]] std::optional<std::string> find_set_aside(const store::Provenance& identity) const;

  std::string folder_;
  std::optional<File> lock_;
  std::uint64_t key_ = 0;
  bool keep_ = false;
  bool is_claimed_ = false;
};

}  // namespace ncdseq::pipeline
