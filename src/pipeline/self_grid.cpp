#include "pipeline/self_grid.hpp"

namespace ncdseq::pipeline {

bool run_self_grid(runtime::Farm& farm, Run& run, References& references, const database::Sampling& sampling,
                   const GridJob& job, const QueryList& queries, double disk_bytes, const TakeConclusion& take) {
  const auto make_work = [&] {
    return std::make_shared<ChunkScorer>(Engines{references.engine(sampling, std::nullopt)}, job);
  };
  auto work = make_work();
  const runtime::Workload load = queries.sample.load;
  work->engine().check_length(load.letters / std::max<std::uint64_t>(load.rows, 1));
  const Plan plan = make_plan(farm, run, *work, queries.sample);
  show_plan(farm, work->engine(), plan, queries.sample, {},
            disk_bytes + static_cast<double>(references.scratch_bytes()));
  if (run.options().dry_run) return false;
  if (references.complete()) work = make_work();
  score_list(farm, run.checkpoint_name(std::string(Workspace::kScoringPrefix), ""), work, plan, queries, take);
  return true;
}

void hold_for(const std::string& command, const std::string& output, RunOptions options,
              const std::function<void(Run&)>& work) {
  if (!output.empty() && !is_stream(output) && output != "/dev/stdout") return Run::hold(output, options, work);
  options.keeps_refused_work = false;
  Run::hold(fmt::format("{}-{:08x}", command, static_cast<std::uint32_t>(hash_bytes(options.command_line))), options,
            work);
}

}  // namespace ncdseq::pipeline
