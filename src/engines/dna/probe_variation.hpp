#pragma once

#include "engines/dna/code_lengths.hpp"
#include "ncdseq/engines/engine.hpp"

namespace ncdseq::engines::dna {

/// Turns a piece of a reference into a read of another strain, of a sister species or of a host, from any sequencer.
ProbeOrigin vary_probe(std::string& letters, ReferenceKind kind, Random& random);

}  // namespace ncdseq::engines::dna
