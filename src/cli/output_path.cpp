#include "cli/output_path.hpp"

#include <filesystem>

#include "ncdseq/labels/taxonomy.hpp"
#include "ncdseq/sequence/files.hpp"
#include "ncdseq/store/hdf5.hpp"
#include "ncdseq/support/error.hpp"
#include "ncdseq/support/file.hpp"

namespace ncdseq::cli {
namespace {

namespace fs = std::filesystem;

bool is_same_file(const std::string& a, const std::string& b) {
  std::error_code ignored;
  const auto resolved = [&](const std::string& path) { return fs::weakly_canonical(fs::absolute(path), ignored); };
  return !b.empty() && (fs::equivalent(a, b, ignored) || resolved(a) == resolved(b));
}

/// The files that are read where `option` names a folder.
std::vector<std::string> files_in(const std::string& folder, const std::string& option) {
  if (option == "taxonomy") return labels::Taxonomy::files(folder);
  if (option != "reference" && option != "query") return {};
  Examples others;
  return sequence::list_folder(folder, option == "query" ? sequence::Wanted::kReads : sequence::Wanted::kReferences,
                               others);
}

void refuse_inputs(const Arguments& arguments, const std::string& option, const std::string& output) {
  const auto keep_apart = [&](const std::vector<std::string>& paths, const std::string& role) {
    for (const auto& path : paths) {
      if (is_same_file(output, path)) refuse("{} {}: it would overwrite {}", dashed(option), output, role);
    }
  };
  std::error_code ignored;
  const bool exists = fs::exists(output, ignored);
  keep_apart(arguments.operands, "the input");
  for (const std::string other : {"reference", "db", "manifest", "labels", "taxonomy", "truth", "config", "output",
                                  "mates", "singles", "query", "feature-table", "only", "leave-out"}) {
    if (other == option) continue;
    keep_apart(arguments.list(other), "the file of " + dashed(other));
    for (const auto& path : arguments.list(other)) {
      if (exists && fs::is_directory(path, ignored)) keep_apart(files_in(path, other), "a file of " + dashed(other));
    }
  }
  for (const auto& path : arguments.operands) {
    if (exists && !is_stream(path) && store::is_hdf5(path)) results::keep_from_overwriting(path, output);
  }
}

}  // namespace

Option overwrite_option() { return {"force", "", "let an output replace an ncdseq file, sequences or other data"}; }

void check_output(const Arguments& arguments, const std::string& option, const std::string& path,
                  results::Content own) {
  if (path.empty() || path == "/dev/stdout" || is_stream(path)) return;
  refuse_inputs(arguments, option, path);
  if (arguments.is_on("force")) return;
  const results::Content content = results::content_of(path);
  if (content != results::Content::kReplaceable && content != own) {
    refuse("{} {}: it would overwrite {}. Name another output, or add --force", dashed(option), path,
           results::describe(content));
  }
}

std::string output_path(const Arguments& arguments, const std::string& option, results::Content own) {
  std::string path = arguments.text(option);
  check_output(arguments, option, path, own);
  return path;
}

}  // namespace ncdseq::cli
