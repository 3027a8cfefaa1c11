#pragma once

namespace ncdseq::cluster {

enum Tag : int {
  // From rank 0.
  kJob,   ///< Kind, threads, whether its tasks are parallel, description.
  kTask,  ///< Id, request.
  kRest,  ///< The job is over.
  kExit,
  // To rank 0.
  kHello,    ///< The rank's placement.
  kResult,   ///< Id, thread seconds, result.
  kFailure,  ///< Whether the input is at fault, and the message.
  kSignal,   ///< The signal that asked for a stop.
  kResting,
  kGoodbye,
};

}  // namespace ncdseq::cluster
