#include "cli/shared_options.hpp"

#include "ncdseq/engines/indexer.hpp"
#include "ncdseq/runtime/stop.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::cli {
namespace {

using database::Mode;

constexpr std::uint64_t kMaxThreads = 4096;

database::Sampling sampling_of(const Arguments& arguments) {
  database::Sampling sampling;
  // An option of one mode says which mode is meant.
  const char* implied = arguments.has("fraction") ? "proportional" : arguments.has("per-class") ? "balanced" : "auto";
  sampling.mode = database::parse_mode(arguments.text("sampling", implied));
  sampling.fragment_length = arguments.count("fragment-length", 1, database::kMaxFragmentLength).value_or(0);
  if (arguments.has("fraction")) sampling.fraction = database::parse_fraction(arguments.text("fraction"));
  sampling.per_class = arguments.count("per-class", 1).value_or(sampling.per_class);
  sampling.rank = labels::column_name(arguments.text("rank"));
  sampling.seed = arguments.count("seed", 0).value_or(sampling.seed);
  return sampling;
}

pipeline::QueryOptions query_options(const Arguments& arguments) {
  using sequence::Pairing;
  pipeline::QueryOptions options;
  options.paths = arguments.list("query");
  if (arguments.is_on("paired")) options.pairing = Pairing::kTwoFiles;
  if (arguments.is_on("interleaved")) options.pairing = Pairing::kInterleaved;
  if (arguments.is_on("unpaired")) {
    if (options.pairing != Pairing::kUnstated) refuse("--unpaired contradicts --paired and --interleaved");
    options.pairing = Pairing::kSingle;
  }
  options.subsample = arguments.count("subsample", 1);
  options.seed = arguments.count("seed", 0).value_or(options.seed);
  if (arguments.has("shard")) options.shard = pipeline::Shard::parse(arguments.text("shard"));
  return options;
}

}  // namespace

std::vector<Option> labelled_reference_options() {
  return {{"reference", "PATH...", "FASTA or FASTQ files, plain or compressed, or folders of them", 'r'},
          {"labels", "TABLE", "a table of labels by record id, file name or assembly accession"},
          {"taxonomy", "PATH", "an NCBI taxdump (folder or .tar.gz), for references known by taxid"},
          {"skip-unlabelled", "", "leave out references without labels, instead of refusing them"}};
}

OptionGroup reference_group(bool with_database) {
  OptionGroup group{"References", labelled_reference_options()};
  group.options.insert(group.options.end(),
                       {{"compressor", "NAME", "auto (default: dna for genomes, else gzip), gzip, bzip2, lzma or dna"},
                        {"sampling", "MODE", "auto (default), whole, fragments, proportional or balanced"},
                        {"fragment-length", "N", "bases in a fragment (default 126; under auto, the median query)"},
                        {"fraction", "F", "proportional: the share of each genome's fragments (default 1/1500)"},
                        {"per-class", "N", "balanced: fragments from each class (default 2500)"},
                        {"rank", "COLUMN", "balanced: the label column of the classes (default superkingdom)"},
                        {"seed", "N", "seeds every random choice (default 1)"},
                        {"manifest", "FILE", "take the references that a manifest table, database or result lists"}});
  if (with_database)
    group.options.insert(group.options.begin(),
                         {"db", "FILE.h5", "a database from build, instead of the options below"});
  return group;
}

OptionGroup query_group() {
  return {"Queries",
          {{"query", "PATH...", "FASTA or FASTQ files, plain or compressed, or folders; - is standard input", 'q'},
           {"paired", "", "the files are mates (R1 R2 ...), or one file holds them interleaved"},
           {"interleaved", "", "in every file each record is followed by its mate"},
           {"unpaired", "", "classify each read alone, though the files look like mates"},
           {"subsample", "N", "take a seeded sample of N queries"}}};
}

OptionGroup call_group() {
  return {"Calls",
          {{"k", "N", "neighbours to keep, and to vote (default 5)"},
           {"rule", "RULE", "nearest (default), vote, average or, for dna and its default, posterior"},
           {"group-by", "COLUMN", "average: genome or a label column (default: the balanced rank, else genome)"},
           strand_option(),
           {"all-ranks", "", "call the ranks below a balanced database's rank too"}}};
}

Option strand_option() { return {"strand", "WHICH", "both (default) or forward"}; }

Option device_option() { return {"device", "NAME", "cpu (default) or cuda, for one GPU a rank"}; }

Option force_option() { return {"force", "", "replace an existing output, and discard another run's checkpoint"}; }

OptionGroup run_group(bool with_tiles) {
  OptionGroup group{"Running",
                    {force_option(),
                     {"dry-run", "", "check the inputs, show the plan and stop"},
                     {"max-time", "TIME", "stop with exit status 75 after this long: 90 (seconds), 30m, 12:00:00"},
                     {"memory", "SIZE", "for the ranks of each node together, such as 4G (default: the job's limit)"},
                     {"checkpoint-seconds", "S", "how often to commit progress (default 60)"}}};
  if (with_tiles) {
    group.options.push_back({"tile-queries", "N", "fix a tile's height (default: by cost); results stay the same"});
    group.options.push_back({"tile-references", "N", "fix a tile's width (default: by cost); results stay the same"});
  }
  return group;
}

pipeline::ReferenceOptions reference_options(const Arguments& arguments) {
  pipeline::ReferenceOptions options;
  options.database = arguments.text("db");
  options.paths = arguments.list("reference");
  options.labels = arguments.text("labels");
  options.taxonomy = arguments.text("taxonomy");
  options.manifest = arguments.text("manifest");
  options.skip_unlabelled = arguments.is_on("skip-unlabelled");
  options.sampling = sampling_of(arguments);
  options.method = database::parse_method_or_auto(arguments.text("compressor", "auto"));
  if (options.method && engines::indexer_of(*options.method)->takes_whole_genomes()) {
    const bool samples = options.sampling.mode != Mode::kAuto && options.sampling.mode != Mode::kWhole;
    if (samples || arguments.has("fragment-length"))
      refuse("--compressor dna uses whole genomes: leave out the sampling options");
    options.sampling.mode = Mode::kWhole;
  }
  for (const char* name : {"compressor", "sampling", "fragment-length", "fraction", "per-class", "rank", "seed"}) {
    if (arguments.has(name)) options.stated.insert(name);
  }
  if (arguments.has("subsample")) options.stated.erase("seed");
  if (!options.method) options.stated.erase("compressor");
  if (arguments.has("fraction") || arguments.has("per-class")) options.stated.insert("sampling");
  for (const char* name : {"reference", "labels", "taxonomy", "manifest"}) {
    if (arguments.has("db") && arguments.has(name))
      refuse("--db holds its own references and labels: leave out --{}", name);
  }
  return options;
}

pipeline::ClassifyOptions classify_options(const Arguments& arguments) {
  constexpr auto kStrands = std::to_array<std::string_view>({"both", "forward"});
  pipeline::ClassifyOptions options;
  options.references = reference_options(arguments);
  options.queries = query_options(arguments);
  options.engine.both_strands = choose("--strand", arguments.text("strand", "both"), kStrands) == 0;
  if (arguments.has("rule")) options.rule = calls::parse_rule(arguments.text("rule"));
  options.policy.k = arguments.count("k", 1, calls::kMaxK).value_or(options.policy.k);
  options.policy.group_by = labels::column_name(arguments.text("group-by"));
  options.policy.all_ranks = arguments.is_on("all-ranks");
  return options;
}

pipeline::RunOptions start_run(const Arguments& arguments, runtime::Farm& farm) {
  pipeline::RunOptions options;
  options.force = arguments.is_on("force");
  options.dry_run = arguments.is_on("dry-run");
  options.tuning.checkpoint_seconds =
      arguments.seconds("checkpoint-seconds").value_or(options.tuning.checkpoint_seconds);
  options.tuning.tile_rows = arguments.count("tile-queries", 1).value_or(0);
  options.tuning.tile_columns = arguments.count("tile-references", 1).value_or(0);
  options.command_line = arguments.command_line;
  runtime::set_deadline(arguments.seconds("max-time"));
  farm.configure(arguments.count("threads", 1, kMaxThreads), arguments.size("memory"));
  return options;
}

engines::Device device_of(const Arguments& arguments) {
  constexpr auto kDevices = std::to_array<std::string_view>({"cpu", "cuda"});
  return static_cast<engines::Device>(choose("--device", arguments.text("device", "cpu"), kDevices));
}

void require_references(const Arguments& arguments) {
  if (!arguments.has("db") && !arguments.has("reference"))
    refuse("the references are missing: give --db or -r (--reference)");
}

std::string output_of(const Arguments& arguments) {
  return arguments.is_on("dry-run") ? arguments.text("output") : arguments.required("output");
}

}  // namespace ncdseq::cli
