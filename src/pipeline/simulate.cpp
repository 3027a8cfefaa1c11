#include "ncdseq/pipeline/simulate.hpp"

#include <algorithm>
#include <cmath>

#include "ncdseq/sequence/bases.hpp"
#include "ncdseq/support/error.hpp"
#include "ncdseq/support/hash.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/output.hpp"
#include "ncdseq/support/text.hpp"
#include "pipeline/community.hpp"

namespace ncdseq::pipeline {
namespace {

/// FASTQ if the file's name says so, and otherwise FASTA.
class SequenceOutput {
 public:
  SequenceOutput(const std::string& path, double error_rate)
      : out_(path),
        fastq_(without_compression_suffix(path).ends_with(".fq") ||
               without_compression_suffix(path).ends_with(".fastq")),
        quality_(static_cast<char>('!' + std::lround(-10 * std::log10(std::clamp(error_rate, 1e-4, 1.0))))) {}

  void write(std::string_view header, std::string_view bases) {
    out_.print("{}{}\n{}\n", fastq_ ? '@' : '>', header, bases);
    if (fastq_) out_.print("+\n{}\n", std::string(bases.size(), quality_));
  }
  void finish() { out_.finish(); }

 private:
  TextOutput out_;
  bool fastq_;
  char quality_;
};

/// A piece of a genome, as the sequencer is given it.
struct Molecule {
  std::string bases;
  std::string origin;  ///< RECORD:START-END:STRAND
  std::uint32_t label_row;
};

Molecule draw_molecule(const Community::Genome& genome, const SimulateOptions& options, Random& random) {
  const std::uint64_t place = random.below(genome.places);
  const auto& stretch =
      *std::prev(std::ranges::upper_bound(genome.stretches, place, {}, &Community::Stretch::places_before));
  const std::size_t offset = place - stretch.places_before;
  std::size_t span = std::max(options.length, options.insert);
  if (options.max_length > span) span += random.below(options.max_length - span + 1);
  const auto bases = std::string_view(stretch.bases).substr(offset, span);
  const bool reversed = options.both_strands && random.below(2) == 1;
  const std::size_t start = stretch.start + offset;
  return {reversed ? sequence::reverse_complement(bases) : std::string(bases),
          fmt::format("{}:{}-{}:{}", stretch.record, start, start + bases.size(), reversed ? '-' : '+'),
          stretch.label_row};
}

/// The genome of each query.
std::vector<std::uint32_t> shuffled_origins(const std::vector<std::uint64_t>& counts, Random& random) {
  std::vector<std::uint32_t> origins;
  for (std::uint32_t genome = 0; genome < counts.size(); ++genome)
    origins.insert(origins.end(), counts[genome], genome);
  for (std::size_t left = origins.size(); left > 1; --left) std::swap(origins[left - 1], origins[random.below(left)]);
  return origins;
}

void check(const SimulateOptions& options) {
  if (options.insert > 0 && options.insert < options.length)
    refuse("--insert {}: it must be at least the read length, {}", options.insert, options.length);
  if (options.max_length > 0 && (options.max_length < options.length || options.insert > 0))
    refuse("--max-length {}: it must be at least --length, and is not for pairs", options.max_length);
  if (options.substitution_rate + options.indel_rate > 1) refuse("--error-rate and --indel-rate add up to more than 1");
}

}  // namespace

void simulate(const SimulateOptions& options) {
  check(options);
  const double error_rate = options.substitution_rate + options.indel_rate;
  SequenceOutput reads(options.output, error_rate);
  std::optional<SequenceOutput> mates;
  if (!options.mates.empty()) mates.emplace(options.mates, error_rate);
  std::optional<TextOutput> truth;
  if (!options.truth.empty()) truth.emplace(options.truth);

  const Community community = read_community(options.community, std::max(options.length, options.insert));
  const auto counts = share_queries(community, options.community, options.count, options.seed);
  if (truth) {
    truth->write("id\tgenome");
    for (const auto& column : community.labels.columns) truth->next_cell(column);
    truth->write("\n");
  }
  Random random(options.seed);
  std::uint64_t number = 0;
  for (const std::uint32_t origin : shuffled_origins(counts, random)) {
    const Community::Genome& genome = community.genomes[origin];
    const Molecule molecule = draw_molecule(genome, options, random);
    const std::string id = fmt::format("q{}", ++number);
    const auto write_read = [&](SequenceOutput& out, std::string_view suffix, std::string_view bases) {
      out.write(fmt::format("{}{} {}", id, suffix, molecule.origin),
                sequence::with_errors(bases, options.substitution_rate, options.indel_rate, random));
    };
    if (options.insert == 0) {
      write_read(reads, "", molecule.bases);
    } else {
      write_read(reads, "/1", molecule.bases.substr(0, options.length));
      write_read(mates ? *mates : reads, "/2", sequence::reverse_complement(molecule.bases).substr(0, options.length));
    }
    if (!truth) continue;
    truth->cell(id);
    truth->next_cell(genome.name);
    for (const auto taxon : community.labels.row(molecule.label_row)) truth->next_cell(community.labels.name(taxon));
    truth->write("\n");
  }
  reads.finish();
  if (mates) mates->finish();
  if (truth) truth->finish();
  log::note("drew {} queries from {} genomes", with_commas(number),
            with_commas(counts.size() - std::ranges::count(counts, 0)));
}

}  // namespace ncdseq::pipeline
