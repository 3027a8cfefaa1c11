#pragma once

#include <map>
#include <optional>
#include <string>

#include "ncdseq/workflow/build.hpp"

namespace ncdseq::workflow {

/// A run's references: the database that the user named, or those that it builds in its workspace.
class References {
 public:
  /// Adds the files to the run's inputs. `opened` is `options.database`, if the caller has read it already.
  References(cluster::Farm& farm, Run& run, const ReferenceOptions& options, const store::Database* opened = nullptr);

  /// Nothing while `auto` has yet to choose.
  [[nodiscard]] std::optional<distance::Method> method() const;
  /// The same, but taken from an earlier `output` of this run if there is one.
  [[nodiscard]] std::optional<distance::Method> method_behind(const std::string& output,
                                                              std::optional<std::uint64_t> median_query_length) const;
  /// What identifies the references under this sampling and method, beyond the run's inputs.
  [[nodiscard]] std::map<std::string, std::string> settings(const reference::Sampling& sampling,
                                                            std::optional<distance::Method> method) const;

  /// The database for `sampling`, which is only a draft until `complete`. The run must have been claimed.
  const store::Database& draft(const reference::Sampling& sampling, std::optional<std::uint64_t> median_query_length);
  void complete();

  /// What the drafts take in the workspace.
  [[nodiscard]] std::uint64_t scratch_bytes() const;

 private:
  const ReferenceOptions& options_;
  std::optional<store::Database> read_;
  const store::Database* given_;
  std::optional<Builder> builder_;
  std::map<std::map<std::string, std::string>, store::Database> built_;
};

}  // namespace ncdseq::workflow
