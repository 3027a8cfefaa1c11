#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ncdseq/support/bytes.hpp"

namespace ncdseq::runtime {

/// Where a rank runs and what it may use there.
struct Placement {
  std::string host;
  std::vector<int> cpus;            ///< Those that it is bound to.
  std::uint64_t job_cpus = 0;       ///< Those of the node that the job may use.
  std::uint64_t cpu_quota = 0;      ///< The cgroup's limit, in CPUs; 0 if it has none.
  std::uint64_t asked_threads = 0;  ///< OMP_NUM_THREADS, or else Slurm's CPUs per task; 0 if neither is set.
  std::uint64_t memory_bytes = 0;   ///< The cgroup's limit, or else the node's memory.
  std::uint64_t job_slots = 0;      ///< Grid Engine's NSLOTS, for all ranks together; 0 if it is not set.
  NCDSEQ_FIELDS(host, cpus, job_cpus, cpu_quota, asked_threads, memory_bytes, job_slots)
};

Placement find_placement();

struct Allotment {
  std::vector<std::size_t> threads;     ///< For each rank.
  std::uint64_t rank_memory_bytes = 0;  ///< The least that any rank has.
  std::size_t most_ranks_on_a_node = 1;
  std::vector<std::string> warnings;
};

/// Shares each node's CPUs and memory among its ranks. `threads` (a rank) and `memory_bytes` (a node) override that.
Allotment allot(const std::vector<Placement>& ranks, bool launched, std::optional<std::size_t> threads,
                std::optional<std::uint64_t> memory_bytes);

}  // namespace ncdseq::runtime
