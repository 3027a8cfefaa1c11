#include "workflow/self_grid.hpp"

#include "ncdseq/workflow/plan.hpp"

namespace ncdseq::workflow {

neighbours::Query as_query(const reference::PackedReferences& references, std::uint64_t reference) {
  reference::Texts texts;
  references.unpack({reference, reference + 1}, texts);
  neighbours::Query query;
  query.mates.push_back(std::move(texts.letters));
  return query;
}

bool run_self_grid(cluster::Farm& farm, Run& run, References& references, const store::Database& database,
                   bool both_strands, const neighbours::Gathering& gathering, const std::vector<std::uint64_t>& chosen,
                   double disk_bytes, cluster::GridClient& client) {
  const reference::PackedReferences packed(database.layout);
  std::vector<std::string> examples;
  cluster::Load load;
  for (const std::uint64_t reference : chosen) {
    if (examples.size() < Planner::kExamples)
      examples.push_back(as_query(packed, reference).mates[0].substr(0, Planner::kExampleBases));
    load.add(1, packed.bases_in({reference, reference + 1}));
  }
  Planner planner(farm, database, both_strands, gathering, run.options().tuning);
  planner.time_on(examples);
  planner.show(chosen.size(), load, {}, disk_bytes + static_cast<double>(references.scratch_bytes()));
  if (run.options().dry_run) return false;
  references.complete();
  cluster::GridPlan plan = planner.plan(load);
  plan.inputs = &run.watch();
  cluster::run_grid(farm, run.workspace(), planner.job(), plan, client);
  return true;
}

std::string workspace_name(const std::string& command, const std::string& output, const RunOptions& options) {
  if (!output.empty() && !is_stream(output) && output != "/dev/stdout") return output;
  return fmt::format("{}-{:08x}", command, static_cast<std::uint32_t>(hash_bytes(options.command_line)));
}

}  // namespace ncdseq::workflow
