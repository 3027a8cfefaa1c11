#include "ncdseq/pipeline/run.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <random>

#include "ncdseq/runtime/stop.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/workflow/versions.hpp"

namespace ncdseq::pipeline {
namespace {

namespace fs = std::filesystem;

void copy_stream(const std::string& from, const std::string& to) {
  File in = File::input(from);
  File out(to, O_WRONLY | O_CREAT | O_TRUNC);
  std::string block(1 << 20, '\0');
  while (const std::size_t size = in.read(block.data(), block.size())) {
    runtime::stop_if_asked();
    out.write({block.data(), size});
  }
}

/// Why the file at `path` is not this run's; nothing if it is.
std::string find_difference(const std::string& path, store::Kind kind, const store::Provenance& provenance) {
  try {
    const store::H5File file(path, store::H5File::Access::kRead);
    store::require_kind(file, kind);
    return store::describe_changes(store::read_provenance(file), provenance);
  } catch (const InputError&) {
    return "it is not a sound ncdseq " + store::name_of(kind);
  }
}

}  // namespace

void Run::hold(const std::string& output, const RunOptions& options, const std::function<void(Run&)>& work) {
  if (!output.empty()) require_writable(output);
  const std::string dry_folder =
      fmt::format("{}.{:08x}.partial", output.empty() ? "dry-run" : output, std::random_device()());
  Run run(options.dry_run ? dry_folder : output + ".partial", options);
  try {
    work(run);
  } catch (const std::exception& failure) {
    const bool is_refused = dynamic_cast<const InputError*>(&failure) != nullptr || !run.watch_.changed_paths().empty();
    if (is_refused && run.claimed_ && !options.keeps_refused_work) run.workspace_.discard();
    if (is_refused && run.workspace_.keep_for_mended_run())
      log::note("the finished work stays in {}, for when the fault below is mended", run.workspace_.folder());
    run.watch_.require_unchanged();  // The likelier cause of whatever failed.
    throw;
  }
  if (run.claimed_) run.workspace_.discard();
}

sequence::Source Run::open_input(const std::string& path) {
  sequence::Source source(path);
  if (is_stream(path)) {
    source.path = workspace_.path(fmt::format("{}{}", Workspace::kCopyPrefix, ++pipes_));
    log::warning("{} is piped input: this run cannot resume unless the same bytes are piped to it again",
                 path == "-" ? "standard input" : path);
    copy_stream(path, source.path);
  }
  runtime::stop_if_asked();
  return source;
}

sequence::Source Run::add_input(const std::string& role, const std::string& path) {
  sequence::Source source = open_input(path);
  add_input({role, path, checksum_file(source.path)});
  return source;
}

store::Provenance Run::provenance(std::map<std::string, std::string> settings) const {
  store::Provenance provenance{std::move(settings), inputs_, workflow::notes_for(options_.command_line)};
  // The order of the reference files, unlike that of the queries, makes no difference.
  const auto key = [](const store::InputFile& input) {
    const bool unordered = input.role == "reference";
    return std::tuple(input.role, unordered ? base_name(input.path) : "", unordered ? input.checksum : 0);
  };
  std::stable_sort(provenance.inputs.begin(), provenance.inputs.end(),
                   [&](auto& a, auto& b) { return key(a) < key(b); });
  return provenance;
}

void Run::refuse_input_as_output(const std::string& output) const {
  std::error_code ignored;
  for (const auto& input : inputs_) {
    if (fs::equivalent(input.path, output, ignored)) refuse("{}: the output is also the {} input", output, input.role);
  }
}

bool Run::is_finished(const std::string& output, store::Kind kind, const store::Provenance& provenance) const {
  std::error_code ignored;
  if (options_.dry_run || !fs::exists(output, ignored)) return false;
  refuse_input_as_output(output);
  if (options_.force || fs::file_size(output, ignored) == 0) return false;
  const std::string difference = find_difference(output, kind, provenance);
  if (!difference.empty())
    refuse("{} exists and is from another run: {}. Add --force to replace it", output, difference);
  log::note("{} is already finished: nothing to do", output);
  touch(output, kind);
  return true;
}

void Run::touch(const std::string& output, store::Kind kind) const {
  // A run that reads a database or a model takes a new time for a change, so those are touched only when out of date.
  const bool is_due =
      (kind != store::Kind::kDatabase && kind != store::Kind::kModel) ||
      std::ranges::any_of(inputs_, [time = FileStamp::of(output).modified_nanoseconds](const auto& input) {
        return !is_stream(input.path) && FileStamp::of(input.path).modified_nanoseconds > time;
      });
  // An output that is another user's is no less finished.
  if (is_due && !options_.dry_run) ::utimensat(AT_FDCWD, output.c_str(), nullptr, 0);
}

void Run::tidy_after(const store::Provenance& identity) {
  if (workspace_.holds(identity)) workspace_.discard();
}

void Run::claim(const store::Provenance& identity) {
  workspace_.claim(identity, options_.force);
  claimed_ = true;
  if (options_.dry_run) workspace_.discard();
}

runtime::CheckpointName Run::checkpoint_name(const std::string& stage, std::string_view depends_on) const {
  return {workspace_.path(stage), hash_bytes(depends_on, workspace_.key())};
}

}  // namespace ncdseq::pipeline
