#pragma once

#include "ncdseq/engines/engine.hpp"
#include "pipeline/builder.hpp"

namespace ncdseq::pipeline {

/// What a run compares with: the database or model that the user named, or databases that it builds in its workspace.
class References {
 public:
  /// Adds the files to the run's inputs. `opened` is the engine of the named file, if the caller has one already.
  References(runtime::Farm& farm, Run& run, const ClassifyOptions& options,
             std::shared_ptr<engines::Engine> opened = nullptr);

  /// Whether what is built depends on the length of the queries.
  [[nodiscard]] bool needs_query_length() const;
  /// Nothing while `auto` has yet to choose.
  [[nodiscard]] std::optional<database::Method> method() const;
  /// The same, but taken from an earlier `output` of this run if there is one.
  [[nodiscard]] std::optional<database::Method> method_behind(const std::string& output,
                                                              std::optional<std::uint64_t> median_query_length) const;
  /// What identifies the references under this sampling and method, beyond the run's inputs.
  [[nodiscard]] std::map<std::string, std::string> settings(const database::Sampling& sampling,
                                                            std::optional<database::Method> method) const;

  /// The engine for `sampling`, which can only plan until `complete`. The run must have been claimed.
  std::shared_ptr<engines::Engine> engine(const database::Sampling& sampling,
                                          std::optional<std::uint64_t> median_query_length);
  /// Indexes the drafts. Returns whether there were any, whose engines must then be asked for again.
  bool complete();
  /// What the drafts take in the workspace.
  [[nodiscard]] std::uint64_t scratch_bytes() const;

 private:
  const ClassifyOptions& options_;
  std::shared_ptr<engines::Engine> given_;
  std::optional<Builder> builder_;
  std::map<std::map<std::string, std::string>, std::shared_ptr<store::Database>> built_;
};

/// Of the database or model that `options` name.
std::shared_ptr<engines::Engine> open_named_engine(const runtime::Farm& farm, const ClassifyOptions& options);

}  // namespace ncdseq::pipeline
