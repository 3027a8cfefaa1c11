#pragma once

// The ways in which a lineage string gives its names their ranks.

#include <string_view>
#include <vector>

#include "ncdseq/labels/lineage.hpp"

namespace ncdseq::labels {

/// From the top down.
using Names = std::vector<std::string_view>;

inline constexpr std::size_t kSuperkingdom = *rank_of("superkingdom");
inline constexpr std::size_t kRealm = *rank_of("realm");
inline constexpr std::size_t kSupergroup = *rank_of("supergroup");
inline constexpr std::size_t kKingdom = *rank_of("kingdom");
inline constexpr std::size_t kPhylum = *rank_of("phylum");
inline constexpr std::size_t kDivision = *rank_of("division");
inline constexpr std::size_t kSubdivision = *rank_of("subdivision");
inline constexpr std::size_t kClass = *rank_of("class");
inline constexpr std::size_t kOrder = *rank_of("order");
inline constexpr std::size_t kFamily = *rank_of("family");
inline constexpr std::size_t kGenus = *rank_of("genus");
inline constexpr std::size_t kSpecies = *rank_of("species");
/// A clade, or a rank that `kRanks` lacks.
inline constexpr std::size_t kUnranked = kRanks.size();

inline constexpr std::array kMainRanks{kSuperkingdom, kPhylum, kClass, kOrder, kFamily, kGenus, kSpecies};

/// Gives the name its rank, or leaves it out if that is `kUnranked` or taken. An empty name is nothing.
void add_name(Lineage& lineage, std::size_t rank, std::string_view name);

/// The text from its first name below the root.
std::string_view without_root(std::string_view text);

/// Whose lineage it is, where something shows that. In SILVA's headers the last field is the organism.
enum class Maker { kUnknown, kNcbi, kSilva };

Lineage parse_lineage(std::string_view text, Maker maker);

/// "p__Bacillota", "phylum__Bacillota", "D_1__Bacillota" or SINTAX's "p:Bacillota".
bool has_rank_prefix(std::string_view name);
Lineage rank_by_prefixes(const Names& names);

/// RDP's "Bacteria;domain;Bacillota;phylum".
bool alternates_with_ranks(const Names& names);
Lineage rank_by_alternation(const Names& names);

/// Names alone, which start with a superkingdom, a realm or a kingdom.
Lineage infer_ranks(Names names, Maker maker);

}  // namespace ncdseq::labels
