#include "cli/scoring_options.hpp"

#include "cli/output_path.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::cli {

Option truth_option() { return {"truth", "TABLE", "the queries' true labels, in any form that --labels takes"}; }

Option taxonomy_option() {
  return {"taxonomy", "PATH", "an NCBI taxdump, for taxids in the tables or in the sequences' ids"};
}

Option scored_confidence_option() {
  return {"min-confidence", "P", "score calls with less confidence as no call (default 0: every best guess)"};
}

Option sample_option() { return {"sample", "NAME...", "the samples' names (default: the files' names)"}; }

Option feature_table_option() {
  return {"feature-table", "TABLE", "each query's reads in each sample, as text or BIOM; a row for each query"};
}

Option amplicons_option() {
  return {"amplicons", "", "reads are of a marker gene, as a database of genes or a feature table implies"};
}

analysis::SampleSources samples_of(const Arguments& arguments) {
  return {arguments.operands, arguments.list("sample"), arguments.text("feature-table")};
}

OptionGroup table_output_group() {
  return {"Output",
          {{"format", "NAME", "tsv (default) or json"}, {"output", "FILE", "instead of standard output", 'o'}}};
}

analysis::Scoring scoring_of(const Arguments& arguments) {
  return {{arguments.text("truth"), arguments.text("taxonomy")}, arguments.number("min-confidence", 0, 1)};
}

analysis::Scoring sweep_scoring(const Arguments& arguments) {
  analysis::Scoring scoring = scoring_of(arguments);
  if (scoring.truth.table.empty()) scoring.truth = {};
  return scoring;
}

TableOutput::TableOutput(const Arguments& arguments) : path_(output_path(arguments)) {
  constexpr auto kFormats = std::to_array<std::string_view>({"tsv", "json"});
  is_json_ = kFormats[choose("--format", arguments.text("format", "tsv"), kFormats)] == "json";
}

void TableOutput::write(const analysis::Table& table) const {
  TextOutput out(path_);
  if (is_json_) {
    analysis::write_json(table, out);
  } else {
    analysis::write_tsv(table, out);
  }
  out.finish();
}

}  // namespace ncdseq::cli
