#include "ncdseq/results/extract.hpp"

#include "cli/output_path.hpp"
#include "ncdseq/support/error.hpp"

namespace ncdseq::cli {
namespace {

void run_extract(const Arguments& arguments, runtime::Farm& /*farm*/) {
  results::ExtractOptions options;
  options.result = arguments.operands[0];
  options.excludes = arguments.has("exclude");
  if (options.excludes == arguments.has("taxon"))
    refuse("give --taxon with the taxa whose reads you want, or --exclude with those whose reads you do not");
  options.taxa = arguments.list(options.excludes ? "exclude" : "taxon");
  options.min_confidence = arguments.number("min-confidence", 0, 1).value_or(options.min_confidence);
  options.queries = arguments.list("query");
  options.output = output_path(arguments);
  options.mates = output_path(arguments, "mates");
  options.singles = output_path(arguments, "singles");
  results::extract_reads(options);
}

}  // namespace

Command extract_command() {
  return {"extract",
          "RESULT.h5",
          "write the reads of some taxa, or all but those, from the files that were classified",
          "ncdseq extract result.h5 --exclude \"Homo sapiens\" -o clean_1.fq.gz --mates clean_2.fq.gz",
          {{"Reads",
            {{"taxon", "TAXON...", "names or taxids, each with all that is below it; or unclassified"},
             {"exclude", "TAXON...", "instead, write all reads but theirs"},
             {"min-confidence", "P", "that a call needs (default 0.5)"},
             {"query", "PATH...", "the classified files, if they have moved", 'q'}}},
           {"Output",
            {{"output", "FILE", "instead of standard output; .gz, .bz2, .xz or .zst compresses it", 'o'},
             {"mates", "FILE", "for the second mates (default: each follows its first)"},
             {"singles", "FILE", "for the single reads of a sample that has pairs too"},
             overwrite_option()}}},
          run_extract};
}

}  // namespace ncdseq::cli
