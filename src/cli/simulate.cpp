#include "ncdseq/pipeline/simulate.hpp"

#include "cli/output_path.hpp"
#include "cli/scoring_options.hpp"
#include "ncdseq/sequence/reader.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::cli {
namespace {

/// CLASS=0.95 or CLASS=95%.
std::pair<std::string, double> parse_share(const std::string& typed) {
  const std::size_t equals = typed.rfind('=');
  const bool percent = typed.ends_with('%');
  const auto share = parse_number<double>(typed.substr(0, typed.size() - percent).substr(equals + 1));
  if (equals == std::string::npos || !share || !(*share >= 0))
    refuse("--shares {}: give a class and its share, such as Bacteria=0.95", typed);
  return {typed.substr(0, equals), percent ? *share / 100 : *share};
}

pipeline::CommunityOptions community_options(const Arguments& arguments) {
  (void)arguments.required("reference");
  pipeline::CommunityOptions options;
  options.paths = arguments.list("reference");
  options.labels = arguments.text("labels");
  options.taxonomy = arguments.text("taxonomy");
  options.only = arguments.list("only");
  options.leave_out = arguments.list("leave-out");
  options.rank = arguments.text("rank");
  for (const auto& typed : arguments.list("shares")) options.shares.insert(parse_share(typed));
  options.by_length = arguments.is_on("by-length");
  options.unevenness = arguments.number("unevenness", 0, 10).value_or(0);
  return options;
}

void run_simulate(const Arguments& arguments, runtime::Farm& /*farm*/) {
  constexpr auto kStrands = std::to_array<std::string_view>({"both", "forward"});
  constexpr std::size_t kLongest = sequence::kMaxRecordBases;
  pipeline::SimulateOptions options;
  options.community = community_options(arguments);
  options.count = arguments.count("count", 0, UINT32_MAX).value_or(options.count);
  options.seed = arguments.count("seed", 0).value_or(options.seed);
  options.length = arguments.count("length", 1, kLongest).value_or(options.length);
  options.max_length = arguments.count("max-length", 1, kLongest).value_or(0);
  const bool paired = arguments.is_on("paired") || arguments.has("mates");
  options.insert = arguments.count("insert", 1, kLongest).value_or(paired ? 3 * options.length : 0);
  options.both_strands = choose("--strand", arguments.text("strand", "both"), kStrands) == 0;
  options.substitution_rate = arguments.number("error-rate", 0, 1).value_or(0);
  options.indel_rate = arguments.number("indel-rate", 0, 1).value_or(0);
  options.output = output_path(arguments, "output", results::Content::kSimulatedReads);
  options.mates = output_path(arguments, "mates", results::Content::kSimulatedReads);
  options.truth = output_path(arguments, "truth");
  pipeline::simulate(options);
}

}  // namespace

Command simulate_command() {
  return {"simulate",
          "",
          "draw reads, pairs or contigs from genomes, with their truth table",
          "ncdseq simulate -r genomes/ --labels labels.tsv -n 10000 --error-rate 0.01 -o reads.fa --truth truth.tsv",
          {{"Genomes",
            {{"reference", "PATH...", "FASTA files, or folders of them", 'r'},
             {"labels", "TABLE", "their labels, as for build"},
             taxonomy_option(),
             {"only", "NAME...", "keep only the genomes with these names or labels; a file stands for its lines"},
             {"leave-out", "NAME...", "leave such genomes out"}}},
           {"Shares (default: equal among genomes)",
            {{"rank", "COLUMN", "share the queries equally among this column's classes"},
             {"shares", "CLASS=SHARE...", "such as Bacteria=0.95; the other classes of --rank share the rest equally"},
             {"by-length", "", "weigh genomes by their length"},
             {"unevenness", "SIGMA", "give genomes log-normal abundances (default 0: even)"}}},
           {"Queries",
            {{"count", "N", "reads, pairs or contigs (default 10000)", 'n'},
             {"length", "BASES", "of each read or contig (default 126)"},
             {"max-length", "BASES", "draw lengths evenly from --length up to this"},
             {"paired", "", "read both ends of each piece; interleaved unless --mates is given"},
             {"insert", "BASES", "the length of a paired piece (default: three reads)"},
             {"strand", "NAME", "both (default) or forward"},
             {"error-rate", "P", "substitutions for each base (default 0)"},
             {"indel-rate", "P", "insertions and deletions for each base (default 0)"},
             {"seed", "N", "the same seed gives the same queries (default 1)"}}},
           {"Output",
            {{"output", "FILE", "FASTA, or FASTQ if it ends in .fq or .fastq (default: standard output)", 'o'},
             {"mates", "FILE", "write second mates here"},
             {"truth", "FILE", "write each query's genome and labels here"},
             overwrite_option()}}},
          run_simulate};
}

}  // namespace ncdseq::cli
