#include "cli/output_path.hpp"
#include "cli/scoring_options.hpp"
#include "ncdseq/results/export.hpp"
#include "ncdseq/support/text.hpp"
#include "ncdseq/workflow/versions.hpp"

namespace ncdseq::cli {
namespace {

void run_profile(const Arguments& arguments, runtime::Farm& /*farm*/) {
  results::profile_samples({.samples = samples_of(arguments),
                            .format = static_cast<results::ProfileFormat>(
                                choose("--format", arguments.text("format", "species"), results::kProfileFormatNames)),
                            .output = output_path(arguments),
                            .are_amplicons = arguments.is_on("amplicons"),
                            .lists_partial = arguments.is_on("partial"),
                            .program = "ncdseq " + workflow::program_version()});
}

}  // namespace

Command profile_command() {
  return {"profile",
          "RESULT.h5...",
          "say which species are present, and how much of each",
          "ncdseq profile result.h5 -o species.tsv",
          {{"Samples", {sample_option(), feature_table_option(), amplicons_option()}},
           {"Output",
            {{"format", "NAME", "species (default), bracken, kreport, krona, cami-profile, table, biom"},
             {"partial", "", "also list species with too few reads, or reads on too little of the genome"},
             {"output", "FILE", "instead of standard output", 'o'},
             overwrite_option()}}},
          run_profile};
}

}  // namespace ncdseq::cli
