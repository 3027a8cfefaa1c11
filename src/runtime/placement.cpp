#include "ncdseq/runtime/placement.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <map>
#include <thread>

#include "ncdseq/runtime/environment.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::runtime {
namespace {

namespace fs = std::filesystem;

using CpuMask = std::array<cpu_set_t, 8>;

std::vector<int> thread_cpus() {
  CpuMask mask{};
  sched_getaffinity(0, sizeof mask, mask.data());
  std::vector<int> cpus;
  for (int cpu = 0; cpu < static_cast<int>(8 * sizeof mask); ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

/// With OMP_PROC_BIND the main thread is already pinned to one of the rank's CPUs, and only OpenMP knows the rest.
std::vector<int> bound_cpus() {
  std::vector<int> cpus;
  for (int place = 0; place < omp_get_num_places(); ++place) {
    const std::size_t known = cpus.size();
    cpus.resize(known + omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, cpus.data() + known);
  }
  return cpus.empty() ? thread_cpus() : cpus;
}

/// A thread that asks for every CPU is given those of its cpuset.
std::size_t count_job_cpus() {
  std::size_t count = 0;
  std::thread([&] {
    CpuMask all{};
    std::memset(all.data(), 0xFF, sizeof all);
    sched_setaffinity(0, sizeof all, all.data());
    count = thread_cpus().size();
  }).join();
  return std::min(count, number_in_environment("SLURM_CPUS_ON_NODE").value_or(count));
}

/// The folders of this process's cgroup and its ancestors, in version 2 and for a `controller` of version 1.
std::vector<fs::path> cgroup_folders(const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream list("/proc/self/cgroup");
  for (std::string line; std::getline(list, line);) {
    const auto fields = split(line, ':');
    if (fields.size() < 3) continue;
    const auto controllers = split(fields[1], ',');
    if (!fields[1].empty() && std::find(controllers.begin(), controllers.end(), controller) == controllers.end())
      continue;
    folders.push_back(fs::path("/sys/fs/cgroup") / fields[1]);
    for (const auto& step : fs::path(fields[2]).relative_path()) folders.push_back(folders.back() / step);
  }
  return folders;
}

std::uint64_t memory_limit() {
  auto least = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const auto& folder : cgroup_folders("memory")) {
    for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
      if (std::uint64_t bytes = 0; std::ifstream(folder / name) >> bytes) least = std::min(least, bytes);
    }
  }
  return least;
}

std::uint64_t cpu_quota() {
  std::uint64_t least = 0;
  for (const auto& folder : cgroup_folders("cpu")) {
    std::int64_t quota = 0;
    std::int64_t period = 0;
    if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
      std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
      std::ifstream(folder / "cpu.cfs_period_us") >> period;
    }
    if (quota <= 0 || period <= 0) continue;
    const std::uint64_t cpus = (quota + period - 1) / period;
    least = least == 0 ? cpus : std::min(least, cpus);
  }
  return least;
}

struct Node {
  std::size_t ranks = 0;
  std::size_t threads = 0;
  std::uint64_t job_cpus = 0;
  std::map<int, int> ranks_on_cpu;
};

std::size_t fair_threads(const Placement& rank, const Node& node, std::size_t all_ranks) {
  double share = 1e-6;
  for (const int cpu : rank.cpus) share += 1.0 / node.ranks_on_cpu.at(cpu);
  auto threads = std::min(static_cast<std::uint64_t>(share), node.job_cpus);
  if (rank.cpu_quota > 0) threads = std::min(threads, rank.cpu_quota / node.ranks);
  if (rank.asked_threads > 0) threads = std::min(threads, rank.asked_threads);
  if (rank.asked_threads == 0 && rank.job_slots > 0) threads = std::min(threads, rank.job_slots / all_ranks);
  return std::max<std::size_t>(threads, 1);
}

}  // namespace

Placement find_placement() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  const auto asked =
      number_in_environment("OMP_NUM_THREADS").value_or(number_in_environment("SLURM_CPUS_PER_TASK").value_or(0));
  return {host.data(),
          bound_cpus(),
          count_job_cpus(),
          cpu_quota(),
          asked,
          memory_limit(),
          number_in_environment("NSLOTS").value_or(0)};
}

Allotment allot(const std::vector<Placement>& ranks, bool launched, std::optional<std::size_t> threads,
                std::optional<std::uint64_t> memory_bytes) {
  std::map<std::string, Node> nodes;
  for (const Placement& rank : ranks) {
    Node& node = nodes[rank.host];
    ++node.ranks;
    node.job_cpus =
        std::max(node.job_cpus, rank.cpu_quota > 0 ? std::min(rank.cpu_quota, rank.job_cpus) : rank.job_cpus);
    for (const int cpu : rank.cpus) ++node.ranks_on_cpu[cpu];
  }
  Allotment allotment{{}, UINT64_MAX, 1, {}};
  for (const Placement& rank : ranks) {
    Node& node = nodes[rank.host];
    allotment.most_ranks_on_a_node = std::max(allotment.most_ranks_on_a_node, node.ranks);
    node.threads += allotment.threads.emplace_back(threads.value_or(fair_threads(rank, node, ranks.size())));
    allotment.rank_memory_bytes =
        std::min(allotment.rank_memory_bytes, memory_bytes.value_or(rank.memory_bytes) / node.ranks);
  }
  for (const auto& [host, node] : nodes) {
    const std::size_t bound = node.ranks_on_cpu.size();
    if (launched && 2 * bound <= node.job_cpus) {
      allotment.warnings.push_back(
          fmt::format("CORES ARE IDLE: the launcher bound the ranks on {} to {} of the job's {} CPUs. Add --bind-to "
                      "none to mpirun, "
                      "or give srun --cpus-per-task",
                      host, bound, node.job_cpus));
    } else if (node.threads > std::max(bound, node.ranks)) {
      allotment.warnings.push_back(
          fmt::format("{} threads share {} CPUs on {}: lower --threads", node.threads, bound, host));
    }
    if (!allotment.warnings.empty()) break;  // Nodes are alike, and one warning is enough.
  }
  return allotment;
}

}  // namespace ncdseq::runtime
