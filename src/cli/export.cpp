#include "cli/command.hpp"
#include "ncdseq/export/tables.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::cli {
namespace {

void run(const Arguments& arguments, cluster::Farm& /*farm*/) {
  constexpr auto kFormats = std::to_array<std::string_view>({"calls", "hits", "manifest"});
  const std::string_view format = kFormats[choose("--format", arguments.text("format", "calls"), kFormats)];
  const double min_confidence = arguments.number("min-confidence", 0, 1).value_or(0.5);
  const std::string& path = arguments.operands[0];
  TextOutput out(arguments.text("output"));
  if (format == "calls") exports::write_calls(store::ResultReader(path), min_confidence, out);
  if (format == "hits") exports::write_hits(store::ResultReader(path), out);
  if (format == "manifest") {
    const store::H5File file(path, store::H5File::Access::kRead);
    store::read_kind(file);
    exports::write_manifest(store::read_catalogue(file), out);
  }
  out.finish();
}

}  // namespace

Command export_command() {
  return {"export",
          "FILE.h5",
          "write a result or database as a table",
          "ncdseq export result.h5 --format calls -o calls.tsv",
          {{"Output",
            {{"format", "NAME", "calls (default), hits or manifest"},
             {"min-confidence", "P", "withhold calls with less confidence (default 0.5); 0 gives every best guess"},
             {"output", "FILE", "instead of standard output", 'o'}}}},
          run};
}

}  // namespace ncdseq::cli
