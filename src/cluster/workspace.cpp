#include "ncdseq/cluster/workspace.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <functional>
#include <thread>

#include "ncdseq/support/error.hpp"
#include "ncdseq/support/hash.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/sealed_file.hpp"

namespace ncdseq::cluster {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLockName = "lock";
constexpr const char* kIdentityName = "identity";
/// Raise it when the bytes of any checkpoint or scratch file change their meaning.
constexpr std::uint64_t kLayoutVersion = 2;

bool is_still_linked(const File& file) {
  struct stat opened {};
  struct stat named {};
  return fstat(file.descriptor(), &opened) == 0 && stat(file.path().c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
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
    struct flock whole_file {};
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

void Workspace::claim(const store::Provenance& identity, bool force) {
  if (const auto saved = saved_key_and_run()) {
    key_ = saved->first;
    const std::string changes = store::describe_changes(saved->second, identity);
    resumed_ = changes.empty();
    if (resumed_) return;
    if (!force) {
      refuse("{} holds the progress of another run: {}. Undo that to resume, or add --force to start again", folder_,
             changes);
    }
  } else if (keep_) {
    log::warning("{}: the checkpoint is damaged or from another version, so the run starts again", folder_);
  }
  remove_where(folder_, [](const std::string& name) { return name != kLockName && !name.starts_with(kPipePrefix); });
  key_ = hash_bytes(pack(identity));
  write_sealed(path(kIdentityName), pack(kLayoutVersion, key_, identity));
  keep_ = true;
}

}  // namespace ncdseq::cluster
