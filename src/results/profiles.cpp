#include "ncdseq/results/profiles.hpp"

#include <numeric>
#include <utility>

#include "ncdseq/support/error.hpp"

namespace ncdseq::results {

Profile::Profile(const analysis::Sample& of, const std::string& column, const analysis::Counting& counting)
    : sample(of.name),
      tree(of.result->catalogue().labels, column),
      unit(counting.by_bases ? Unit::kBases : Unit::kReads) {
  const analysis::CallCounts counts = analysis::count_calls(of, counting);
  direct = tree.direct_counts(counts);
  total = counts.total;
  unclassified = total - std::reduce(direct.begin(), direct.end());
}

Profile::Profile(const analysis::Sample& of, const analysis::Findings& findings, Unit counted)
    : sample(of.name), tree(of.result->catalogue().labels, {}), unit(counted), direct(tree.nodes().size()) {
  constexpr std::uint64_t kAllCopies = 100'000'000;  // CAMI's percentages have six decimals.
  for (const analysis::Finding& finding : findings.found) {
    std::size_t node = tree.node_of(finding.taxon);
    if (finding.status == analysis::Status::kRelative && tree.nodes()[node].rank == "species")
      node = tree.nodes()[node].parent;
    direct[node] += unit == Unit::kReads ? finding.reads : static_cast<std::uint64_t>(finding.abundance * kAllCopies);
  }
  total = unit == Unit::kReads ? findings.reads : kAllCopies;
  unclassified = total - std::reduce(direct.begin(), direct.end());
}

ProfileWriter::ProfileWriter(Format format, std::string output, std::string program)
    : format_(format), output_(std::move(output)), program_(std::move(program)) {
  if (format == Format::kBiom && (output_.empty() || is_stream(output_)))
    refuse("--format biom needs -o with the name of a file");
  if (format == Format::kBiom && without_compression_suffix(output_) != output_)
    refuse("{}: a BIOM file is compressed within: leave the suffix out", output_);
}

void ProfileWriter::add(Profile profile) {
  if (!profiles_.empty() && (format_ == Format::kKreport || format_ == Format::kKrona))
    refuse("--format {} takes one sample: table, biom and cami-profile take several",
           kFormatNames[std::to_underlying(format_)]);
  profiles_.push_back(std::move(profile));
}

void ProfileWriter::finish() const {
  if (format_ == Format::kBiom) return write_biom(profiles_, output_, program_);
  TextOutput out(output_);
  if (format_ == Format::kKreport) write_kreport(profiles_[0], out);
  if (format_ == Format::kKrona) write_krona(profiles_[0], out);
  if (format_ == Format::kCamiProfile) write_cami_profile(profiles_, out);
  if (format_ == Format::kTable) write_taxon_table(profiles_, out);
  out.finish();
}

void write_krona(const Profile& profile, TextOutput& out) {
  const TaxonTree& tree = profile.tree;
  // Krona cannot draw a file without lines.
  if (profile.unclassified > 0 || profile.total == 0) out.print("{}\tunclassified\n", profile.unclassified);
  for (std::size_t node = 0; node < tree.nodes().size(); ++node) {
    if (profile.direct[node] == 0) continue;
    out.print("{}", profile.direct[node]);
    for (const auto& rank : tree.ranks()) {
      if (const auto* ancestor = tree.ancestor_at(node, rank)) out.print("\t{}", ancestor->name);
    }
    out.write("\n");
  }
}

}  // namespace ncdseq::results
