#include "ncdseq/results/export.hpp"

#include "cli/command.hpp"
#include "cli/output_path.hpp"
#include "cli/scoring_options.hpp"
#include "ncdseq/results/assignments.hpp"
#include "ncdseq/support/text.hpp"
#include "ncdseq/workflow/versions.hpp"

namespace ncdseq::cli {
namespace {

void run_export(const Arguments& arguments, runtime::Farm& /*farm*/) {
  constexpr auto kWeights = std::to_array<std::string_view>({"queries", "bases"});
  results::ExportOptions options;
  options.samples = samples_of(arguments);
  options.format =
      static_cast<results::Format>(choose("--format", arguments.text("format", "calls"), results::kFormatNames));
  options.output = output_path(arguments);
  if (options.format == results::Format::kTaxdump && !options.output.empty()) {
    for (const auto& file : results::taxdump_files(options.output)) check_output(arguments, "output", file);
  }
  options.counting.min_confidence = arguments.number("min-confidence", 0, 1).value_or(analysis::kDefaultMinConfidence);
  options.counting.by_bases = kWeights[choose("--weight", arguments.text("weight", "queries"), kWeights)] == "bases";
  options.column = arguments.text("rank");
  options.program = "ncdseq " + workflow::program_version();
  results::export_files(options);
}

}  // namespace

Command export_command() {
  return {"export",
          "FILE.h5...",
          "write results or a database as a table, or in another tool's format",
          "ncdseq export result.h5 --format calls -o calls.tsv",
          {{"Output",
            {{"format", "NAME",
              "calls (default), hits, bins, embeddings, manifest, table, biom, qiime, kraken, kreport, krona, "
              "cami-profile, cami-binning, taxdump"},
             {"min-confidence", "P", "withhold calls with less confidence (default 0.5); 0 gives every best guess"},
             {"output", "PATH", "instead of standard output; .gz compresses it; a folder for taxdump", 'o'},
             overwrite_option()}},
           {"Other tools' formats",
            {{"rank", "COLUMN", "end the lineage at this rank, or use this other label column instead"},
             {"weight", "UNIT", "what profiles count: queries (default) or bases"},
             sample_option(),
             feature_table_option()}}},
          run_export};
}

}  // namespace ncdseq::cli
