#include "ncdseq/pipeline/workspace.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <functional>
#include <random>
#include <thread>

#include "ncdseq/support/error.hpp"
#include "ncdseq/support/hash.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/sealed_file.hpp"

namespace ncdseq::pipeline {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLockName = "lock";
constexpr const char* kIdentityName = "identity";
constexpr std::string_view kAsidePrefix = "aside-";
/// Raise it when the bytes of any checkpoint or scratch file change their meaning.
constexpr std::uint64_t kLayoutVersion = 5;

bool is_still_linked(const File& file) {
  struct stat opened{};
  struct stat named{};
  return fstat(file.descriptor(), &opened) == 0 && stat(file.path().c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

store::Provenance with_any_queries(store::Provenance run) {
  for (store::InputFile& input : run.inputs) input.checksum = input.role == "query" ? 0 : input.checksum;
  return run;
}

void remove_where(const std::string& folder, const std::function<bool(const std::string&)>& unwanted) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (unwanted(entry.path().filename())) fs::remove_all(entry.path(), ignored);
  }
}

struct SavedRun {
  std::uint64_t key = 0;
  store::Provenance identity;

  /// The run whose progress is in the folder, unless there is none or it is damaged.
  static std::optional<SavedRun> in(const fs::path& folder) {
    const auto bytes = read_sealed(folder / kIdentityName);
    if (!bytes || !bytes->starts_with(pack(kLayoutVersion))) return std::nullopt;
    SavedRun saved;
    unpack(std::string_view(*bytes).substr(sizeof kLayoutVersion), saved.key, saved.identity);
    return saved;
  }
  [[nodiscard]] bool is(const store::Provenance& run) const { return store::describe_changes(identity, run).empty(); }
  [[nodiscard]] bool is_but_for_queries(const store::Provenance& run) const {
    return store::describe_changes(with_any_queries(identity), with_any_queries(run)).empty();
  }
  /// Not if one of its files has changed since.
  [[nodiscard]] bool may_come_back(const store::Provenance& run) const {
    std::map<std::string, std::uint64_t> checksums;
    for (const store::InputFile& input : run.inputs) checksums[input.role + input.path] = input.checksum;
    return std::ranges::all_of(identity.inputs, [&](const store::InputFile& input) {
      const auto now = checksums.find(input.role + input.path);
      return now == checksums.end() || now->second == input.checksum;
    });
  }
};

bool is_set_aside(const std::string& name) { return name.starts_with(kAsidePrefix); }

/// Whether the file holds progress that only its own run can use.
bool is_of_one_run(const std::string& name) {
  const std::array shared{Workspace::kScanPrefix, Workspace::kIndexPrefix, Workspace::kCopyPrefix, kAsidePrefix};
  return name != kLockName && std::ranges::none_of(shared, [&](auto prefix) { return name.starts_with(prefix); });
}

void move_progress(const fs::path& from, const fs::path& to) {
  for (const auto& entry : std::vector(fs::directory_iterator(from), {})) {
    if (is_of_one_run(entry.path().filename())) fs::rename(entry.path(), to / entry.path().filename());
  }
}

}  // namespace

Workspace::Workspace(std::string folder) : folder_(std::move(folder)) {
  lock();
  remove_where(folder_, [](const std::string& name) { return name.ends_with(Draft::kSuffix); });
  keep_ = fs::exists(path(kIdentityName));
}

void Workspace::lock() {
  // A job that was just killed may take a moment to let go.
  constexpr int kTries = 20;
  for (int attempt = 0; attempt < kTries; ++attempt) {
    std::error_code error;
    fs::create_directory(folder_, error);
    if (error) refuse("{}: cannot make this working folder: {}", folder_, error.message());
    if (!fs::exists(path(kLockName)) && !fs::is_empty(folder_) && !fs::exists(path(kLockName))) {
      refuse("{}: this folder is in the way: ncdseq did not make it", folder_);
    }
    const File& file = lock_.emplace(path(kLockName), O_RDWR | O_CREAT);
    // flock would be local to a node on GPFS.
    struct flock whole_file{};
    whole_file.l_type = F_WRLCK;
    if (fcntl(file.descriptor(), F_SETLK, &whole_file) == 0) {
      if (is_still_linked(file)) return;
    } else if (errno != EAGAIN && errno != EACCES) {
      return log::warning("{}: this file system has no locks, so start only one job for this output", folder_);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  refuse("{}: another job is running with this output: wait for it, or choose another output", folder_);
}

Workspace::~Workspace() {
  remove_where(folder_, [&](const std::string& name) {
    return keep_ ? name.starts_with(kCopyPrefix) : name != kLockName && !is_set_aside(name);
  });
  std::error_code ignored;
  const auto holds_other_run = [](const fs::directory_entry& entry) { return is_set_aside(entry.path().filename()); };
  if (keep_ || std::ranges::any_of(fs::directory_iterator(folder_, ignored), holds_other_run)) return;
  fs::remove(path(kLockName), ignored);
  lock_.reset();  // NFS keeps a stand-in for a deleted file while it is open.
  fs::remove(folder_, ignored);
}

bool Workspace::holds(const store::Provenance& identity) const {
  const auto saved = SavedRun::in(folder_);
  return saved && saved->is(identity);
}

void Workspace::set_aside(std::uint64_t key) const {
  const std::string aside = path(fmt::format("{}{:016x}-{:08x}", kAsidePrefix, key, std::random_device()()));
  fs::create_directory(aside);
  move_progress(folder_, aside);
}

std::optional<std::string> Workspace::find_set_aside(const store::Provenance& identity) const {
  for (const auto& entry : fs::directory_iterator(folder_)) {
    const auto saved = entry.is_directory() ? SavedRun::in(entry.path()) : std::nullopt;
    if (saved && saved->is(identity)) return entry.path();
  }
  return std::nullopt;
}

// A workflow manager starts a changed command and expects it to run. But a slip in a command must not cost what was
// scored or trained.
void Workspace::claim(const store::Provenance& identity, bool force) {
  auto saved = SavedRun::in(folder_);
  if (!saved && fs::exists(path(kIdentityName))) {
    log::warning("{}: the checkpoint is damaged or from another version, so the run starts again", folder_);
    remove_where(folder_, [](const std::string& name) {
      return name.starts_with(kScanPrefix) || name.starts_with(kIndexPrefix);
    });
  }
  if (!saved || !saved->is(identity)) {
    const auto own_progress = find_set_aside(identity);
    const bool is_at_stake =
        saved && !force && saved->may_come_back(identity) && holds_work([](const std::string& name) {
          return is_of_one_run(name) && !name.starts_with(kCalibrationPrefix);
        });
    if (is_at_stake) {
      log::warning(
          "{} holds the progress of another run: {}. That is set aside there, and resumes if its "
          "command comes back. Remove the folder after this run if it will not",
          folder_, store::describe_changes(saved->identity, identity));
      set_aside(saved->key);
    }
    if (is_at_stake || own_progress || (saved && !saved->is_but_for_queries(identity))) saved.reset();
    remove_where(folder_, [&](const std::string& name) {
      const bool serves = saved && (name.starts_with(kScoringPrefix) || name.starts_with(kCalibrationPrefix));
      return is_of_one_run(name) && !serves;
    });
    if (own_progress) {
      move_progress(*own_progress, folder_);
      fs::remove_all(*own_progress);
    } else {
      write_sealed(path(kIdentityName),
                   pack(kLayoutVersion, saved ? saved->key : hash_bytes(pack(identity)), identity));
    }
  }
  if (force) remove_where(folder_, is_set_aside);
  key_ = SavedRun::in(folder_).value().key;
  is_claimed_ = keep_ = true;
}

bool Workspace::holds_work(const std::function<bool(const std::string&)>& counts) const {
  return std::ranges::any_of(fs::directory_iterator(folder_), [&](const fs::directory_entry& entry) {
    const std::string name = entry.path().filename();
    const bool is_work = name != kIdentityName && !name.starts_with(kCopyPrefix) && !name.starts_with(kDraftPrefix) &&
                         !is_set_aside(name) && !name.ends_with(".stamps");
    return is_work && counts(name) && entry.file_size() > 0;
  });
}

bool Workspace::keep_for_mended_run() {
  if (!is_claimed_ || !keep_) return false;
  keep_ = holds_work([](const std::string& /*name*/) { return true; });
  return keep_;
}

}  // namespace ncdseq::pipeline
