#include "pipeline/query_changes.hpp"

#include <filesystem>

#include "ncdseq/runtime/stop.hpp"
#include "ncdseq/store/result.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/sealed_file.hpp"

namespace ncdseq::pipeline {
namespace {

class ExtentChecker {
 public:
  /// `is_touched` says of each file whether it may have changed.
  ExtentChecker(const QuerySet& queries, std::vector<bool> is_touched)
      : queries_(queries), files_(queries.files()), is_touched_(std::move(is_touched)) {}

  /// The number of a file whose text is not that of `extents`. They must come in order, over all calls too.
  std::optional<std::size_t> find_change(const std::vector<sequence::Extent>& extents) {
    for (const sequence::Extent& extent : extents) {
      const std::size_t first = files_.first_file_of(extent.lane);
      if (!is_touched_.at(first) && !is_touched_.at(files_.first_file_of(extent.lane + 1) - 1)) continue;
      try {
        const sequence::Extent now = read(extent);
        if (now != extent) return first + (now.sums[0] == extent.sums[0] && now.sums[1] != extent.sums[1] ? 1 : 0);
      } catch (const InputError&) {
        return first;
      }
    }
    return std::nullopt;
  }

 private:
  sequence::Extent read(const sequence::Extent& extent) {
    if (std::exchange(lane_, extent.lane) != extent.lane) {
      sequence::LaneCutter::Options options{.on_progress = runtime::stop_if_asked};
      if (queries_.options().subsample) options.keeps_next = [] { return false; };  // Offsets count as they did.
      cutter_ = sequence::LaneCutter::open(files_, extent.lane, options);
    }
    cutter_->skip_to(extent.offsets.begin);
    return cutter_->sum_to(extent.offsets.end);
  }

  const QuerySet& queries_;
  const sequence::QueryFiles& files_;
  std::vector<bool> is_touched_;
  std::optional<std::uint64_t> lane_;
  std::unique_ptr<sequence::LaneCutter> cutter_;
};

/// Makes the checksums of `provenance` agree with those of the `earlier` result only if the text does.
void compare_queries(const QuerySet& queries, const store::ResultHeader& earlier, store::Provenance& provenance) {
  const auto& sources = queries.files().sources;
  const auto inputs = std::ranges::find(provenance.inputs, "query", &store::InputFile::role);
  const auto& times = earlier.read.modified_nanoseconds;
  if (times.empty()) {  // An earlier release took whole checksums.
    for (std::size_t file = 0; file < sources.size(); ++file) inputs[file].checksum = checksum_file(sources[file].path);
    return;
  }
  if (!store::describe_changes(earlier.provenance, provenance).empty()) return;
  std::vector<bool> is_touched(sources.size());
  for (std::size_t file = 0; file < sources.size(); ++file)
    is_touched[file] = times.at(file) == 0 || times[file] != queries.stamps()[file].modified_nanoseconds;
  if (const auto file = ExtentChecker(queries, is_touched).find_change(earlier.read.extents)) ++inputs[*file].checksum;
}

}  // namespace

bool is_result_finished(const Run& run, const QuerySet& queries, const std::string& output,
                        store::Provenance provenance) {
  if (!run.options().force && !run.options().dry_run && std::filesystem::is_regular_file(output)) {
    try {
      compare_queries(queries, store::read_result_header({output, store::H5File::Access::kRead}), provenance);
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch)
      // It is no result, which the run words better.
    }
  }
  return run.is_finished(output, store::Kind::kResult, provenance);
}

void check_progress(const QuerySet& queries, runtime::Checkpoint& checkpoint) {
  const std::string path = checkpoint.name().prefix + ".stamps";
  std::vector<FileStamp> earlier(queries.stamps().size());
  if (const auto saved = read_sealed(path)) unpack(*saved, earlier);
  std::vector<bool> is_touched(earlier.size());
  for (std::size_t file = 0; file < earlier.size(); ++file)
    is_touched[file] = earlier[file] == FileStamp{} || earlier[file] != queries.stamps()[file];
  ExtentChecker checker(queries, is_touched);
  for (const auto& [begin, entry] : checkpoint.entries()) {
    const auto file = checker.find_change(unpacked<ChunkSummary>(entry.summary).extents);
    if (!file) continue;
    log::warning("the query file {} has changed, so it is classified again from the first difference on",
                 queries.files().sources[*file].name);
    checkpoint.forget_from(begin);
    break;
  }
  if (earlier != queries.stamps()) write_sealed(path, pack(queries.stamps()));
}

}  // namespace ncdseq::pipeline
