#pragma once

// What a name says of its own rank, by the codes of nomenclature and by the habits of NCBI and SILVA.

#include <optional>
#include <vector>

#include "labels/lineage_styles.hpp"

namespace ncdseq::labels {

/// A rank, or `kUnranked`, or nothing where the name does not tell.
using Anchor = std::optional<std::size_t>;

enum class Code { kProkaryotes, kEukaryotes, kViruses };

/// Also with PR2's mark of an organelle: "Eukaryota:plas".
bool is_superkingdom(std::string_view name);
bool is_realm_or_kingdom(std::string_view name);

/// The code that governs the lineage which starts with `top`.
Code code_of(std::string_view top);

/// One for each name. Their ranks descend.
std::vector<Anchor> find_anchors(const Names& names);

}  // namespace ncdseq::labels
