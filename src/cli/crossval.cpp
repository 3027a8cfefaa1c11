#include "ncdseq/pipeline/crossval.hpp"

#include <algorithm>

#include "cli/scoring_options.hpp"
#include "cli/shared_options.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::cli {
namespace {

constexpr std::uint64_t kMaxFolds = 100'000;
constexpr std::uint64_t kMaxRepeats = 100;

std::vector<double> parse_split(const std::string& typed) {
  std::vector<double> shares;
  for (const auto part : split(typed, '/')) shares.push_back(parse_number<double>(part).value_or(0));
  const auto is_share = [](double share) { return share > 0 && share <= 100; };
  if (shares.size() < 2 || shares.size() > 3 || !std::all_of(shares.begin(), shares.end(), is_share)) {
    refuse("--split {}: give the shares of reference, validation and test, such as 60/10/30, or two such as 70/30",
           typed);
  }
  return shares;
}

std::vector<std::uint32_t> parse_ks(const Arguments& arguments) {
  std::vector<std::uint32_t> ks;
  Arguments one;
  for (const auto& typed : arguments.has("k") ? arguments.list("k") : std::vector<std::string>{"5"}) {
    for (const auto value : split(typed, ',')) {
      one.values["k"] = {std::string(value)};
      ks.push_back(one.count("k", 1, calls::kMaxK).value_or(1));
    }
  }
  return ks;
}

void run_crossval(const Arguments& arguments, runtime::Farm& farm) {
  require_references(arguments);
  pipeline::CrossvalOptions options;
  options.ks = parse_ks(arguments);
  Arguments rest = arguments;
  rest.values.erase("k");
  if (options.ks.size() > 1 && !rest.has("rule")) rest.values["rule"] = {"vote"};
  options.classify = classify_options(rest);
  options.classify.references.stated.erase("seed");
  options.classify.output = arguments.text("output");
  if (options.ks.size() > 1 && options.classify.rule != calls::Rule::kVote)
    refuse("several k are pointless without --rule vote");
  options.is_split = arguments.has("split") && !arguments.has("folds");
  options.folding = {options.is_split ? parse_split(arguments.text("split"))
                                      : std::vector<double>(arguments.count("folds", 2, kMaxFolds).value_or(5), 1),
                     labels::column_name(arguments.text("hold-out")), arguments.text("stratify")};
  options.repeats = arguments.count("repeats", 1, kMaxRepeats).value_or(1);
  options.drop_duplicates = arguments.is_on("drop-duplicates");
  const TableOutput output(arguments);
  if (const auto table = pipeline::cross_validate(farm, options, start_run(arguments, farm))) output.write(*table);
}

}  // namespace

Command crossval_command() {
  OptionGroup calls = call_group();
  calls.options[0] = {"k", "N...", "neighbours that vote (default 5); several, as 1,3,5, share the distances"};
  return {"crossval",
          "",
          "classify the references against each other, by folds or a split, and score the calls",
          "ncdseq crossval -r genes.fa --labels labels.tsv --split 60/10/30 --repeats 5 -k 1,3,5",
          {reference_group(true),
           {"Folds",
            {{"folds", "N", "k-fold cross-validation (default 5)"},
             {"split", "A/B/C", "instead, the shares of reference, validation and test, such as 60/10/30"},
             {"repeats", "N", "draw the folds or the split this many times (default 1)"},
             {"stratify", "COLUMN", "spread its labels evenly over the folds (default: the last label column)"},
             {"hold-out", "COLUMN", "instead, keep each genome or each label of this column within one fold"},
             {"subsample", "N", "score only a seeded sample of N queries, against all references"},
             {"drop-duplicates", "", "keep one copy of each sequence, so that none leaks across folds"}}},
           calls,
           table_output_group(),
           run_group(true)},
          run_crossval,
          true};
}

}  // namespace ncdseq::cli
