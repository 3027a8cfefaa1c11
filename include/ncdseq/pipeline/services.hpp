#pragma once

#include "ncdseq/runtime/service.hpp"

namespace ncdseq::pipeline {

/// Every kind of job that a rank may be given.
runtime::Services services();

}  // namespace ncdseq::pipeline
