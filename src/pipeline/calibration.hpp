// Confidence is learnt from the references alone: pieces of them are classified with themselves, their genera and
// their labels held out. `build` stores what the usual runs need, and a run learns the rest.
#pragma once

#include <set>

#include "pipeline/query_list.hpp"

namespace ncdseq::pipeline {

/// Scores a list of probes. The name tells its work from any other's.
using ScoreProbes = std::function<void(const std::string& name, const std::shared_ptr<ChunkScorer>& work,
                                       const QueryList& probes, const TakeConclusion& take)>;
ScoreProbes on_farm(runtime::Farm& farm, const Run& run);
ScoreProbes on_this_thread();

/// What `calibrate` would score.
runtime::Workload calibration_load(const ChunkScorer& work, const std::set<calls::QueryClass>& classes);

/// Gives each of the job's calls its calibrations for `classes`, and all that are stored. The open database remembers
/// what had to be learnt.
void calibrate(ChunkScorer& work, const std::set<calls::QueryClass>& classes, const ScoreProbes& score);

/// What `calibrate_ahead` would score. The database may be a draft.
runtime::Workload usual_calibration_load(const engines::Engine& engine);

/// Stores the calibrations of the usual rule and queries in a complete database.
void calibrate_ahead(runtime::Farm& farm, const Run& run, const std::shared_ptr<store::Database>& database);

}  // namespace ncdseq::pipeline
