#pragma once

#include <optional>

#include "ncdseq/support/bytes.hpp"

namespace ncdseq::runtime {

enum Tag : int {
  // From rank 0.
  kJob,      ///< Kind, threads, whether its tasks are parallel, description.
  kTask,     ///< Request, id.
  kRest,     ///< The job is over.
  kAbandon,  ///< A stop will not wait for long work.
  kExit,
  // Between any two.
  kErrand,   ///< Request, `ErrandTrailer`.
             // To rank 0.
  kHello,    ///< The rank's placement.
  kResult,   ///< Result, `ResultTrailer`.
  kFailure,  ///< Whether the input is at fault, and the message.
  kSignal,   ///< The signal that asked for a stop.
  kResting,
  kGoodbye,
};

struct ErrandTrailer {
  std::uint64_t id;
  std::optional<int> forward_to;
};

struct ResultTrailer {
  std::uint64_t id;
  double thread_seconds;
};

/// What a message says of itself comes last, so that its body, which may be large, is not moved.
template <class Trailer>
Bytes with_trailer(Bytes body, const Trailer& trailer) {
  return std::move(body += pack(trailer));
}

template <class Trailer>
Trailer take_trailer(Bytes& message) {
  const auto trailer = unpacked<Trailer>(std::string_view(message).substr(message.size() - sizeof(Trailer)));
  message.resize(message.size() - sizeof(Trailer));
  return trailer;
}

}  // namespace ncdseq::runtime
