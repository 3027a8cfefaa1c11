#include "ncdseq/pipeline/workspace.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <functional>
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
constexpr const char* kRefusedName = "refused";
/// Raise it when the bytes of any checkpoint or scratch file change their meaning.
constexpr std::uint64_t kLayoutVersion = 4;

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
  remove_where(folder_,
               [&](const std::string& name) { return keep_ ? name.starts_with(kPipePrefix) : name != kLockName; });
  if (keep_) return;
  std::error_code ignored;
  fs::remove(path(kLockName), ignored);
  lock_.reset();  // NFS keeps a stand-in for a deleted file while it is open.
  fs::remove(folder_, ignored);
}

std::optional<std::pair<std::uint64_t, store::Provenance>> Workspace::saved_key_and_run() const {
  const auto saved = read_sealed(path(kIdentityName));
  if (!saved || !saved->starts_with(pack(kLayoutVersion))) return std::nullopt;
  std::pair<std::uint64_t, store::Provenance> found;
  unpack(std::string_view(*saved).substr(sizeof kLayoutVersion), found.first, found.second);
  return found;
}

bool Workspace::holds(const store::Provenance& identity) const {
  const auto saved = saved_key_and_run();
  return saved && store::describe_changes(saved->second, identity).empty();
}

void Workspace::accept_change(const std::string& change) {
  if (may_change_) return;
  is_claimed_ = false;
  refuse("{} holds the progress of another run: {}. Undo that to resume, or add --force to start again", folder_,
         change);
}

void Workspace::claim(const store::Provenance& identity, bool force) {
  const auto saved = saved_key_and_run();
  const std::string changes = saved ? store::describe_changes(saved->second, identity) : "";
  const bool is_same_but_for_queries =
      saved && store::describe_changes(with_any_queries(saved->second), with_any_queries(identity)).empty();
  // A refusal invites a change. But a slip in the next command must not cost what was scored or trained.
  const auto is_at_stake = [](const std::string& name) {
    return !name.starts_with(kScanPrefix) && !name.starts_with(kIndexPrefix) && !name.starts_with(kCalibrationPrefix);
  };
  const bool is_in_place =
      is_same_but_for_queries &&
      std::ranges::equal(saved->second.inputs, identity.inputs, {}, &store::InputFile::path, &store::InputFile::path);
  may_change_ = force || (fs::exists(path(kRefusedName)) && (is_in_place || !holds_work(is_at_stake)));
  if (!changes.empty()) accept_change(changes);
  if (!saved && keep_)
    log::warning("{}: the checkpoint is damaged or from another version, so the run starts again", folder_);
  key_ = is_same_but_for_queries ? saved->first : hash_bytes(pack(identity));
  fs::remove(path(kRefusedName));
  if (!saved || !changes.empty()) {
    remove_where(folder_, [&](const std::string& name) {
      if (name.starts_with(kScanPrefix) || name.starts_with(kIndexPrefix)) return !saved;
      if (name.starts_with(kScoringPrefix) || name.starts_with(kCalibrationPrefix)) return !is_same_but_for_queries;
      return name != kLockName && !name.starts_with(kPipePrefix);
    });
    write_sealed(path(kIdentityName), pack(kLayoutVersion, key_, identity));
  }
  is_claimed_ = keep_ = true;
}

bool Workspace::holds_work(const std::function<bool(const std::string&)>& counts) const {
  return std::ranges::any_of(fs::directory_iterator(folder_), [&](const fs::directory_entry& entry) {
    const std::string name = entry.path().filename();
    const bool is_work = name != kIdentityName && !name.starts_with(kPipePrefix) && !name.starts_with(kDraftPrefix) &&
                         !name.ends_with(".stamps");
    return is_work && counts(name) && entry.file_size() > 0;
  });
}

bool Workspace::keep_for_mended_run() {
  if (!is_claimed_ || !keep_) return false;
  keep_ = holds_work([](const std::string& /*name*/) { return true; });
  if (keep_) File(path(kRefusedName), O_WRONLY | O_CREAT).sync();
  return keep_;
}

}  // namespace ncdseq::pipeline
