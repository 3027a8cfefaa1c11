#pragma once

#include <cstdint>
#include <optional>

namespace ncdseq::runtime {

/// The variable's value, if it is set to a whole number.
std::optional<std::uint64_t> number_in_environment(const char* name);

/// What a launcher's variables say of this process.
struct Launch {
  bool launched = false;
  std::uint64_t tasks = 1;   ///< 0 where the launcher does not say.
  bool can_connect = false;  ///< It offers MPI a way to find the other tasks.
};

Launch detect_launch();

/// This process's number among those of its node, from 0.
std::uint64_t rank_on_node();

}  // namespace ncdseq::runtime
