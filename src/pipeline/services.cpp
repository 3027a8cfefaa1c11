#include "ncdseq/pipeline/services.hpp"

#include "pipeline/chunk_scorer.hpp"
#include "pipeline/network_service.hpp"
#include "pipeline/references.hpp"
#include "pipeline/result_writing.hpp"

namespace ncdseq::pipeline {

runtime::Services services() {
  runtime::Services all = build_services();
  all[kGridService] = chunk_service([](const engines::EngineSpec& spec) { return engines::open_engine(spec); });
  all[kEncodeService] = encode_service();
  all[kNetworkService] = network_service;
  return all;
}

}  // namespace ncdseq::pipeline
