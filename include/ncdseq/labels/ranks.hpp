#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace ncdseq::labels {

struct Rank {
  std::string_view name;
  std::string_view prefix;  ///< In a lineage string, before "__".
  char letter = 0;          ///< In a Kraken report, which has none for some ranks.
};

/// The columns that form one lineage, from the top down.
inline constexpr auto kRanks = std::to_array<Rank>({{"superkingdom", "d", 'D'},
                                                    {"realm", "r"},
                                                    {"supergroup", "sg"},
                                                    {"kingdom", "k", 'K'},
                                                    {"phylum", "p", 'P'},
                                                    {"division", "dv"},
                                                    {"subdivision", "sd"},
                                                    {"class", "c", 'C'},
                                                    {"order", "o", 'O'},
                                                    {"family", "f", 'F'},
                                                    {"genus", "g", 'G'},
                                                    {"species", "s", 'S'},
                                                    {"subspecies", "ss"},
                                                    {"strain", "t"}});

/// The place of a column in `kRanks`.
constexpr std::optional<std::size_t> rank_of(std::string_view column) {
  for (std::size_t place = 0; place < kRanks.size(); ++place) {
    if (kRanks[place].name == column) return place;
  }
  return std::nullopt;
}

/// A column's name as ncdseq writes it: in lower case, and "superkingdom" for each name of the top rank.
std::string column_name(std::string_view typed);

}  // namespace ncdseq::labels
