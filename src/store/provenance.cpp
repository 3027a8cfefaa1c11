#include "ncdseq/store/provenance.hpp"

#include <algorithm>
#include <set>

#include "ncdseq/support/error.hpp"
#include "ncdseq/support/file.hpp"

namespace ncdseq::store {

std::string Provenance::setting(const std::string& name) const {
  const auto found = settings.find(name);
  return found == settings.end() ? "" : found->second;
}

std::vector<InputFile> Provenance::inputs_of(const std::string& role) const {
  std::vector<InputFile> files;
  std::copy_if(inputs.begin(), inputs.end(), std::back_inserter(files), [&](auto& file) { return file.role == role; });
  return files;
}

std::string describe_changes(const Provenance& before, const Provenance& now) {
  std::set<std::string> names;
  std::set<std::string> roles;
  for (const Provenance* run : {&before, &now}) {
    for (const auto& setting : run->settings) names.insert(setting.first);
    for (const auto& input : run->inputs) roles.insert(input.role);
  }
  Examples changes;
  for (const auto& role : roles) {
    const auto old_files = before.inputs_of(role);
    const auto new_files = now.inputs_of(role);
    if (old_files.size() != new_files.size()) {
      changes.add(fmt::format("it had {} {} files, not {}", old_files.size(), role, new_files.size()));
      continue;
    }
    for (std::size_t i = 0; i < new_files.size(); ++i) {
      // A reference file's name may be its genome's.
      const bool renamed = role == "reference" && base_name(old_files[i].path) != base_name(new_files[i].path);
      if (old_files[i].checksum == new_files[i].checksum && !renamed) continue;
      changes.add(old_files[i].path == new_files[i].path
                      ? fmt::format("the {} file {} has changed", role, new_files[i].path)
                      : fmt::format("the {} file {} differs from its {}", role, new_files[i].path, old_files[i].path));
    }
  }
  const auto shown = [](const std::string& value) { return value.empty() ? "unset" : value; };
  for (const auto& name : names) {
    if (before.setting(name) == now.setting(name)) continue;
    changes.add(fmt::format("{}{} was {} and is now {}", name.size() == 1 ? "-" : "--", name,
                            shown(before.setting(name)), shown(now.setting(name))));
  }
  return changes.list();
}

}  // namespace ncdseq::store
