#include "cli/output_path.hpp"

#include <filesystem>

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

}  // namespace

std::string output_path(const Arguments& arguments, const std::string& option) {
  std::string output = arguments.text(option);
  if (output.empty() || is_stream(output)) return output;
  const auto keep_apart = [&](const std::vector<std::string>& paths, const std::string& role) {
    for (const auto& path : paths) {
      if (is_same_file(output, path)) refuse("{} {}: it would overwrite {}", dashed(option), output, role);
    }
  };
  keep_apart(arguments.operands, "the input");
  for (const std::string other :
       {"reference", "labels", "taxonomy", "truth", "config", "output", "mates", "only", "leave-out"}) {
    if (other != option) keep_apart(arguments.list(other), "the file of " + dashed(other));
  }
  return output;
}

}  // namespace ncdseq::cli
