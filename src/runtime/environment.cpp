#include "ncdseq/runtime/environment.hpp"

#include <cstdlib>

#include "ncdseq/support/text.hpp"

namespace ncdseq::runtime {

std::optional<std::uint64_t> number_in_environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? std::nullopt : parse_number<std::uint64_t>(value);
}

Launch detect_launch() {
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const auto tasks = number_in_environment(name)) return {true, *tasks, true};
  }
  const bool can_connect = is_set("PMIX_RANK") || is_set("PMI_RANK");
  const auto task = number_in_environment("SLURM_PROCID").value_or(0);
  // The shell of `srun --pty` is one process, whatever its step's size. But jobs submitted from that shell inherit its
  // variables, so they count only where PMI's say nothing.
  if (is_set("SLURM_PTY_PORT") && !can_connect && task == 0) return {};
  // A batch script has SLURM_NTASKS too, though it is one process.
  auto tasks = number_in_environment("SLURM_STEP_NUM_TASKS");
  if (!tasks && task > 0) tasks = number_in_environment("SLURM_NTASKS").value_or(task + 1);
  if (!tasks && !can_connect) return {};
  return {true, tasks.value_or(0), can_connect};
}

std::uint64_t rank_on_node() {
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"}) {
    if (const auto rank = number_in_environment(name)) return *rank;
  }
  return 0;
}

}  // namespace ncdseq::runtime
