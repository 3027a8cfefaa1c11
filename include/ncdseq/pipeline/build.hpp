#pragma once

#include <deque>
#include <optional>
#include <string>

#include "ncdseq/pipeline/run.hpp"
#include "ncdseq/store/database.hpp"

namespace ncdseq::pipeline {

/// The options that decide what a database holds, with `sampling` and `method` in place of their own.
std::map<std::string, std::string> settings_of(const ReferenceOptions& options, database::Sampling sampling,
                                               std::optional<database::Method> method);

/// Refuses options that the user stated and that `database` was not built with.
void require_agreement(const ReferenceOptions& options, const store::Database& database);

/// With `calibrate`, it stores the calibrations of the usual runs.
void build(runtime::Farm& farm, const ReferenceOptions& options, const std::string& output,
           const RunOptions& run_options, std::optional<std::uint64_t> median_query_length = std::nullopt,
           bool calibrate = false);

/// Adds references to the database at `path`, which then equals a fresh build of them all.
void append(runtime::Farm& farm, const ReferenceOptions& options, const std::string& path,
            const RunOptions& run_options, bool calibrate = false);

}  // namespace ncdseq::pipeline
