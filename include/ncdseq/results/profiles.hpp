#pragma once

// What samples are made of, in other tools' formats.

#include <span>
#include <string>
#include <vector>

#include "ncdseq/analysis/findings.hpp"
#include "ncdseq/results/export.hpp"
#include "ncdseq/results/taxon_tree.hpp"
#include "ncdseq/support/output.hpp"

namespace ncdseq::results {

struct Profile {
  enum class Unit : std::uint8_t { kReads, kBases, kGenomeCopies };

  /// Of its calls.
  Profile(const analysis::Sample& of, const std::string& column, const analysis::Counting& counting);
  /// Of its findings. A relative counts at the rank above the species that it resembles.
  Profile(const analysis::Sample& of, const analysis::Findings& findings, Unit counted);

  std::string sample;
  TaxonTree tree;
  Unit unit;
  std::vector<std::uint64_t> direct;  ///< As `TaxonTree::direct_counts` gives them.
  std::uint64_t unclassified = 0;
  std::uint64_t total = 0;
};

/// Gathers samples for one of the formats below.
class ProfileWriter {
 public:
  ProfileWriter(Format format, std::string output, std::string program);

  void add(Profile profile);
  void finish() const;

 private:
  Format format_;
  std::string output_;
  std::string program_;
  std::vector<Profile> profiles_;
};

void write_kreport(const Profile& profile, TextOutput& out);
void write_krona(const Profile& profile, TextOutput& out);
void write_cami_profile(std::span<const Profile> profiles, TextOutput& out);

/// Taxa by samples. Each query is in one row, so a sample's column adds up to its total.
void write_taxon_table(std::span<const Profile> profiles, TextOutput& out);
void write_biom(std::span<const Profile> profiles, const std::string& path, const std::string& program);

}  // namespace ncdseq::results
