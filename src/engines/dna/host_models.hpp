#pragma once

// Built-in context models of the hosts in calls/hosts.hpp. They stand for DNA that the references lack.

#include <string>

#include "engines/dna/alphabet.hpp"
#include "engines/dna/context_model.hpp"
#include "ncdseq/support/hash.hpp"

namespace ncdseq::engines::dna {

/// Each host has so many models, of AT-rich and of GC-rich DNA.
inline constexpr std::size_t kModelsPerHost = 2;

/// In the order of the hosts.
ContextModels host_models(ReferenceKind kind);

/// Bases with a host's words, and about as varied as real ones. They start by coding for `protein`, in which a stop
/// stands for any amino acid.
Bases draw_host_bases(std::size_t host, std::size_t length, const Residues& protein, Random& random);

}  // namespace ncdseq::engines::dna
