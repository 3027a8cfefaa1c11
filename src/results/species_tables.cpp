// What `profile` writes.

#include <algorithm>
#include <utility>

#include "ncdseq/analysis/table.hpp"
#include "ncdseq/results/profiles.hpp"
#include "ncdseq/support/error.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::results {
namespace {

using analysis::Finding;
using analysis::Findings;
using analysis::Sample;
using analysis::Status;

Findings findings_of(const Sample& sample, const ProfileOptions& options) {
  const store::ResultReader& result = *sample.result;
  if (!result.shape().has_alignments) {
    refuse("{}: it has no alignments to find species by. {}, or count its calls with export --format table",
           result.path(),
           result.provenance().setting("compressor") == "dna"
               ? "It is from an earlier release: classify again with --force"
               : "Classify with --compressor dna");
  }
  if (const std::string shard = result.provenance().setting("shard"); !shard.empty() && shard != "1/1")
    log::warning("{} is only shard {} of a sample: merge the shards to profile all of it", result.path(), shard);
  Findings findings = analysis::find_species(sample, options.are_amplicons);
  const auto present = std::ranges::count(findings.found, Status::kPresent, &Finding::status);
  log::note("{}: {} species present, {} relatives; {} of {} reads unexplained", sample.name, present,
            std::ssize(findings.found) - present, with_commas(findings.unexplained), with_commas(findings.reads));
  std::uint64_t partial_reads = 0;
  for (const Finding& finding : findings.partial) partial_reads += finding.own_reads;
  if (constexpr double kNotable = 0.1;
      findings.share_of(partial_reads) > kNotable && findings.share_of(findings.unexplained) > 0.5) {
    log::warning(
        "{}: {} reads match only parts of genomes, most of them {}. --partial lists those. Are they --amplicons?",
        sample.name, with_commas(partial_reads), findings.partial[0].species);
  }
  return findings;
}

void add_species_rows(const Sample& sample, const Findings& findings, bool lists_partial, analysis::Table& table) {
  const TaxonTree tree(sample.result->catalogue().labels, {});
  const auto add = [&](const Finding& finding) {
    const std::size_t node = tree.node_of(finding.taxon);
    auto lineage = tree.lineage_of(node, tree.ranks());
    while (!lineage.empty() && (lineage.back().empty() || lineage.back().ends_with("__"))) lineage.pop_back();
    table.rows.push_back({sample.name, finding.species, std::uint64_t{tree.taxid_of(finding.taxon)},
                          name_of(finding.status), finding.reads, findings.share_of(finding.reads), finding.abundance,
                          finding.breadth, finding.identity, finding.evenness, finding.own_reads, finding.reference,
                          join(lineage, ";")});
  };
  std::ranges::for_each(findings.found, add);
  if (lists_partial) std::ranges::for_each(findings.partial, add);
}

/// As Bracken's, whose fractions are of the reads that its rows have.
void write_bracken(const Sample& sample, const Findings& findings, TextOutput& out) {
  const TaxonTree tree(sample.result->catalogue().labels, {});
  std::vector<Finding> species;
  std::ranges::copy_if(findings.found, std::back_inserter(species), [&](const Finding& finding) {
    return finding.status == Status::kPresent && tree.nodes()[tree.node_of(finding.taxon)].rank == "species";
  });
  double all = 0;
  for (const Finding& finding : species) all += static_cast<double>(finding.reads);
  out.write(
      "name\ttaxonomy_id\ttaxonomy_lvl\tkraken_assigned_reads\tadded_reads\tnew_est_reads\tfraction_total_reads\n");
  for (const Finding& finding : species) {
    const std::uint64_t own = std::min(finding.own_reads, finding.reads);
    out.cell(finding.species);
    out.print("\t{}\tS\t{}\t{}\t{}\t{:.5f}\n", tree.taxid_of(finding.taxon), own, finding.reads - own, finding.reads,
              static_cast<double>(finding.reads) / all);
  }
}

void write_own_table(const ProfileOptions& options) {
  TextOutput out(options.output);
  analysis::Table table{{"sample", "species", "taxid", "status", "reads", "sequence_share", "abundance", "breadth",
                         "identity", "evenness", "own_reads", "reference", "lineage"},
                        {}};
  std::size_t samples = 0;
  analysis::for_each_sample(options.samples, [&](const Sample& sample) {
    if (options.format == ProfileFormat::kSpecies)
      return add_species_rows(sample, findings_of(sample, options), options.lists_partial, table);
    if (++samples > 1) refuse("--format bracken takes one sample: species, table, biom and cami-profile take several");
    write_bracken(sample, findings_of(sample, options), out);
  });
  if (options.format == ProfileFormat::kSpecies) analysis::write_tsv(table, out);
  out.finish();
}

}  // namespace

void profile_samples(const ProfileOptions& options) {
  const std::string_view name = kProfileFormatNames[std::to_underlying(options.format)];
  if (options.lists_partial && options.format != ProfileFormat::kSpecies)
    refuse("--partial is not for --format {}", name);
  if (options.format <= ProfileFormat::kBracken) return write_own_table(options);
  const auto format = static_cast<Format>(choose("--format", name, kFormatNames));
  ProfileWriter writer(format, options.output, options.program);
  analysis::for_each_sample(options.samples, [&](const Sample& sample) {
    writer.add({sample, findings_of(sample, options),
                format == Format::kCamiProfile ? Profile::Unit::kGenomeCopies : Profile::Unit::kReads});
  });
  writer.finish();
}

}  // namespace ncdseq::results
