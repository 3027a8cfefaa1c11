#pragma once

// What samples are made of, in other tools' formats.

#include <span>
#include <string>
#include <vector>

#include "ncdseq/results/taxon_tree.hpp"
#include "ncdseq/support/output.hpp"

namespace ncdseq::results {

struct Profile {
  Profile(std::string sample_name, const store::ResultReader& result, const std::string& column,
          const analysis::Counting& counting);

  std::string sample;
  TaxonTree tree;
  bool by_bases;
  std::vector<std::uint64_t> direct;  ///< As `TaxonTree::direct_counts` gives them.
  std::uint64_t unclassified = 0;
  std::uint64_t total = 0;
};

/// A name for each result: its file's name without .h5, or its path where two names would be the same.
std::vector<std::string> sample_names(const std::vector<std::string>& paths);

void write_kreport(const Profile& profile, TextOutput& out);
void write_krona(const Profile& profile, TextOutput& out);
void write_cami_profile(std::span<const Profile> profiles, TextOutput& out);

/// Taxa by samples. Each query is in one row, so a sample's column adds up to its total.
void write_taxon_table(std::span<const Profile> profiles, TextOutput& out);
void write_biom(std::span<const Profile> profiles, const std::string& path, const std::string& program);

}  // namespace ncdseq::results
