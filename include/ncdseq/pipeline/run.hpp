#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ncdseq/pipeline/options.hpp"
#include "ncdseq/pipeline/workspace.hpp"
#include "ncdseq/store/header.hpp"
#include "ncdseq/support/watch.hpp"

namespace ncdseq::pipeline {

/// One resumable run: its workspace, and the inputs that make its identity.
class Run {
 public:
  /// Calls `work` holding the workspace OUTPUT.partial, which stays only if the run could resume from it.
  /// A dry run gets a temporary folder instead, and may have no output.
  static void hold(const std::string& output, const RunOptions& options, const std::function<void(Run&)>& work);

  /// Where to read an input. A pipe is copied to the workspace, where every rank and a later look can reach it.
  sequence::Source open_input(const std::string& path);
  /// Makes an input part of the run's identity.
  void add_input(store::InputFile input) { inputs_.push_back(std::move(input)); }
  /// Does both, by its checksum.
  sequence::Source add_input(const std::string& role, const std::string& path);

  /// Of a file made with the inputs so far and these settings.
  [[nodiscard]] store::Provenance provenance(std::map<std::string, std::string> settings) const;

  void refuse_input_as_output(const std::string& output) const;

  /// Whether `output` is already what `provenance` would make. Anything else there is refused without --force.
  /// A finished output is touched.
  [[nodiscard]] bool is_finished(const std::string& output, store::Kind kind,
                                 const store::Provenance& provenance) const;

  /// Tells make and its like that the output is up to date.
  void touch(const std::string& output, store::Kind kind) const;

  /// Removes what a finished run left if it was killed at its very end. Another run's progress stays.
  void tidy_after(const store::Provenance& identity);

  /// Starts the work, or takes up that of the same run.
  void claim(const store::Provenance& identity);
  /// For a grid whose results depend on the run's identity, and on these bytes.
  [[nodiscard]] runtime::CheckpointName checkpoint_name(const std::string& stage, std::string_view depends_on) const;

  [[nodiscard]] const Workspace& workspace() const { return workspace_; }
  [[nodiscard]] const RunOptions& options() const { return options_; }
  /// The inputs that are read for as long as the run lasts.
  FileWatch& watch() { return watch_; }
  [[nodiscard]] const FileWatch& watch() const { return watch_; }

 private:
  Run(const std::string& folder, const RunOptions& options) : workspace_(folder), options_(options) {}

  Workspace workspace_;
  const RunOptions& options_;
  std::vector<store::InputFile> inputs_;
  FileWatch watch_;
  std::size_t pipes_ = 0;
  bool claimed_ = false;
};

}  // namespace ncdseq::pipeline
