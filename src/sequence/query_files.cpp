#include "ncdseq/sequence/query_files.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "ncdseq/sequence/files.hpp"
#include "ncdseq/support/file.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::sequence {
namespace {

using Files = std::vector<std::string>;
using Pair = std::pair<std::size_t, std::size_t>;

/// A word of a file's name that says which of the sequencer's reads it holds.
struct Role {
  std::string word;      ///< r1, r2, i1, i2, 1 or 2.
  std::string run_name;  ///< The rest of the name, which a run's files share.
};

/// From the last word to the first, and bare numbers after the others. A sample may itself be called R1 or mouse_2.
std::vector<Role> roles_in(const std::string& path) {
  const std::string stem = file_stem(path);
  std::vector<Role> roles;
  for (std::size_t start = 0, end = 0; start < stem.size(); start = end + 1) {
    end = std::min(stem.find_first_of("._-", start), stem.size());
    const std::string word = lower_case(stem.substr(start, end - start));
    const bool is_bare = start > 0 && (word == "1" || word == "2");
    if (is_bare || word == "r1" || word == "r2" || word == "i1" || word == "i2")
      roles.insert(roles.begin(), {word, stem.substr(0, start) + '/' + stem.substr(end)});
  }
  std::stable_partition(roles.begin(), roles.end(), [](const Role& role) { return role.word.size() > 1; });
  return roles;
}

std::string folder_of(const std::string& path) { return std::filesystem::path(path).parent_path().lexically_normal(); }

void refuse_repeats(const Files& files) {
  std::map<std::pair<dev_t, ino_t>, std::string_view> seen;
  for (const auto& file : files) {
    struct stat status{};
    if (is_stream(file) || ::stat(file.c_str(), &status) != 0) continue;
    const auto [first, is_new] = seen.try_emplace({status.st_dev, status.st_ino}, file);
    if (!is_new)
      refuse("{} and {} are the same file, whose queries would count twice: give it once", first->second, file);
  }
}

void drop_index_reads(Files& files) {
  std::set<std::pair<std::string, std::string>> runs;
  for (const auto& file : files) {
    for (const Role& role : roles_in(file)) {
      if (role.word == "r1") runs.emplace(folder_of(file), role.run_name);
    }
  }
  Examples dropped;
  std::erase_if(files, [&](const std::string& file) {
    const bool is_index = std::ranges::any_of(roles_in(file), [&](const Role& role) {
      return role.word[0] == 'i' && runs.contains({folder_of(file), role.run_name});
    });
    if (is_index) dropped.add(file);
    return is_index;
  });
  if (dropped.count() > 0) log::note("passed over {} files of index reads: {}", dropped.count(), dropped.list());
}

/// The word of the other mate.
std::string partner_of(std::string word) {
  word.back() = word.back() == '1' ? '2' : '1';
  return word;
}

bool are_named_as_partners(const std::string& first, const std::string& second) {
  const auto others = roles_in(second);
  return std::ranges::any_of(roles_in(first), [&](const Role& role) {
    return std::ranges::any_of(others, [&](const Role& other) {
      return other.run_name == role.run_name && other.word == partner_of(role.word);
    });
  });
}

/// Each first mate's file with its second's: the one in its own folder, or else the only one of that name.
std::vector<Pair> pair_by_name(const Files& files) {
  std::map<std::pair<std::string, std::string>, std::vector<std::size_t>> seconds;
  for (std::size_t i = 0; i < files.size(); ++i) {
    for (const Role& role : roles_in(files[i])) {
      if (role.word == "r2" || role.word == "2") seconds[{partner_of(role.word), role.run_name}].push_back(i);
    }
  }
  std::vector<Pair> pairs;
  std::vector<bool> paired(files.size());
  for (std::size_t i = 0; i < files.size(); ++i) {
    for (const Role& role : roles_in(files[i])) {
      auto others = seconds[{role.word, role.run_name}];
      const bool is_ambiguous = others.size() > 1;
      std::erase_if(others, [&](std::size_t other) {
        return paired[other] || (is_ambiguous && folder_of(files[other]) != folder_of(files[i]));
      });
      if (paired[i] || others.empty()) continue;
      pairs.emplace_back(i, others[0]);
      paired[i] = paired[others[0]] = true;
    }
  }
  return pairs;
}

template <class Test>
bool two_by_two(const Files& files, Test test) {
  for (std::size_t i = 0; i + 1 < files.size(); i += 2) {
    if (!test(files[i], files[i + 1])) return false;
  }
  return true;
}

/// Whether the first records are mates. A pipe cannot be asked.
bool start_in_step(const std::string& first, const std::string& second) {
  if (is_stream(first) || is_stream(second)) return true;
  try {
    Query query;
    LaneReader({{first, second}, Pairing::kTwoFiles}, 0).next(query);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

Files in_pairs(const Files& files) {
  if (two_by_two(files, are_named_as_partners)) return files;
  Files ordered;
  std::vector<bool> paired(files.size());
  for (const auto& [first, second] : pair_by_name(files)) {
    ordered.insert(ordered.end(), {files[first], files[second]});
    paired[first] = paired[second] = true;
  }
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (!paired[i]) ordered.push_back(files[i]);
  }
  // The numbers may count lanes, as in fwd_1 rev_1 fwd_2 rev_2.
  const bool names_mislead = !two_by_two(ordered, start_in_step) && two_by_two(files, start_in_step);
  return names_mislead ? files : ordered;
}

/// `check_pairing` looks only at neighbours.
void refuse_distant_mates(const Files& files) {
  for (const auto& [first, second] : pair_by_name(files)) {
    if (second != first + 1 && !is_stream(files[first]) && !is_stream(files[second]))
      check_pairing({{files[first], files[second]}, Pairing::kUnstated});
  }
}

}  // namespace

std::vector<std::string> find_query_files(const std::vector<std::string>& paths, Pairing pairing) {
  Files files = find_sequence_files(paths, Wanted::kReads);
  refuse_repeats(files);
  drop_index_reads(files);
  if (pairing == Pairing::kUnstated) refuse_distant_mates(files);
  return pairing == Pairing::kTwoFiles ? in_pairs(files) : files;
}

}  // namespace ncdseq::sequence
