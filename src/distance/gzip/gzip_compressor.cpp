#include <hwy/targets.h>

#include "ncdseq/distance/compressor.hpp"

namespace ncdseq::distance {

std::unique_ptr<Compressor> make_gzip() { return make_zlib(); }

std::string instruction_set() { return hwy::TargetName(hwy::SupportedTargets() & -hwy::SupportedTargets()); }

}  // namespace ncdseq::distance
