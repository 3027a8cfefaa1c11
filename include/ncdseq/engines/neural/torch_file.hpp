#pragma once

#include "ncdseq/engines/neural/weights.hpp"
#include "ncdseq/sequence/input.hpp"

namespace ncdseq::neural {

/// The 32-bit float tensors of a dictionary that `torch.save` wrote, or of its `state_dict`. No code in it is run, and
/// a file that names any but a checkpoint's usual classes is refused.
Tensors read_torch_file(const sequence::Source& source);

}  // namespace ncdseq::neural
