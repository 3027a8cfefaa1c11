#include <filesystem>

#include "ncdseq/store/result.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"
#include "ncdseq/workflow/sweep.hpp"

namespace ncdseq::workflow {

void collect(const Sweep& sweep, TextOutput& out) {
  out.write("task");
  for (const auto& axis : sweep.axes()) out.print("\t{}", axis);
  out.write("\tstatus\treferences\tqueries\tresult\n");
  std::vector<std::string> unfinished;
  for (std::size_t number = 1; number <= sweep.task_count(); ++number) {
    bool finished = true;
    for (SweepPoint point : sweep.task(number)) {
      out.print("{}", number);
      for (const auto& axis : sweep.axes()) out.print("\t{}", point.coordinates[axis]);
      const std::string& path = point.options.output;
      if (std::filesystem::exists(path)) {
        const store::ResultReader result(path);
        out.print("\tfinished\t{}\t{}\t{}\n", result.catalogue().reference_count(), result.shape().queries, path);
      } else {
        out.print("\tunfinished\t\t\t{}\n", path);
        finished = false;
      }
    }
    if (!finished) unfinished.push_back(std::to_string(number));
  }
  if (!unfinished.empty()) log::warning("unfinished tasks: {}", join(unfinished, ","));
}

}  // namespace ncdseq::workflow
