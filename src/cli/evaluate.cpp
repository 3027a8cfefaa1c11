#include "cli/output_path.hpp"
#include "cli/scoring_options.hpp"
#include "ncdseq/analysis/tables.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::cli {
namespace {

void run_evaluate(const Arguments& arguments, runtime::Farm& /*farm*/) {
  const analysis::Scoring scoring = scoring_of(arguments);
  if (scoring.truth.empty()) refuse("--truth is missing: give it, or --taxonomy if the queries' ids are taxids");
  analysis::PeerOutput calls{arguments.operands[0], std::nullopt, arguments.text("labels")};
  if (arguments.has("from"))
    calls.format =
        static_cast<analysis::PeerFormat>(choose("--from", arguments.text("from"), analysis::kPeerFormatNames));
  const auto kind =
      static_cast<analysis::TableKind>(choose("--table", arguments.text("table", "summary"), analysis::kTableNames));
  analysis::Bootstrap bootstrap;
  bootstrap.resamples = arguments.count("bootstrap", 0, 1'000'000).value_or(bootstrap.resamples);
  bootstrap.seed = arguments.count("seed", 0).value_or(bootstrap.seed);
  const TableOutput output(arguments);
  const auto cards = analysis::evaluate_file(calls, scoring);
  output.write(analysis::make_table(kind, cards, bootstrap));
}

}  // namespace

Command evaluate_command() {
  OptionGroup output = table_output_group();
  output.options.push_back(overwrite_option());
  return {"evaluate",
          "FILE",
          "score a result, or Kraken2's or MMseqs2's output, against the truth",
          "ncdseq evaluate result.h5 --truth truth.tsv",
          {{"Scoring",
            {truth_option(),
             taxonomy_option(),
             scored_confidence_option(),
             {"table", "NAME", "summary (default), classes, confusion or calibration"},
             {"bootstrap", "N", "resamples for the 95% intervals (default 200); 0 leaves them out"},
             {"seed", "N", "for the resamples (default 1)"}}},
           {"Other programs' output",
            {{"from", "NAME", "kraken, mmseqs-taxonomy or m8 (default: told from the content)"},
             {"labels", "FILE", "labels of its targets or taxids: a table, or an ncdseq database"}}},
           output},
          run_evaluate};
}

}  // namespace ncdseq::cli
