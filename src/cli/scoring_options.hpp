#pragma once

// The options of the commands that score calls against a truth, and their reading.

#include "cli/command.hpp"
#include "ncdseq/analysis/evaluate.hpp"
#include "ncdseq/analysis/table.hpp"

namespace ncdseq::cli {

Option truth_option();
Option taxonomy_option();
Option sample_option();
Option feature_table_option();
Option amplicons_option();
analysis::SampleSources samples_of(const Arguments& arguments);
/// Without it, best guesses are scored.
Option scored_confidence_option();
/// --format and --output.
OptionGroup table_output_group();

analysis::Scoring scoring_of(const Arguments& arguments);
/// In a sweep the taxonomy is the references', so by itself it is no truth.
analysis::Scoring sweep_scoring(const Arguments& arguments);

/// Where and how `table_output_group` asks for a table. It is made before the work, so that a fault shows at once.
class TableOutput {
 public:
  explicit TableOutput(const Arguments& arguments);
  void write(const analysis::Table& table) const;

 private:
  std::string path_;
  bool is_json_;
};

}  // namespace ncdseq::cli
