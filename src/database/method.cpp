#include "ncdseq/database/method.hpp"

#include "ncdseq/support/text.hpp"

namespace ncdseq::database {

Method parse_method(std::string_view name) { return static_cast<Method>(choose("--compressor", name, kMethodNames)); }

std::optional<Method> parse_method_or_auto(std::string_view name) {
  std::vector<std::string_view> names(kMethodNames.begin(), kMethodNames.end());
  names.emplace_back("auto");
  if (choose("--compressor", name, names) == kMethodNames.size()) return std::nullopt;
  return parse_method(name);
}

}  // namespace ncdseq::database
