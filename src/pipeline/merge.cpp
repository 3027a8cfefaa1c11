#include "ncdseq/pipeline/merge.hpp"

#include <algorithm>

#include "ncdseq/pipeline/run.hpp"
#include "ncdseq/runtime/stop.hpp"
#include "ncdseq/store/result.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"
#include "ncdseq/workflow/versions.hpp"

namespace ncdseq::pipeline {
namespace {

struct ShardFile {
  std::string path;
  Shard shard;
  store::ResultHeader header;  ///< Without the shard among its settings.

  [[nodiscard]] std::string difference_from(const ShardFile& other) const {
    if (shard.count != other.shard.count)
      return fmt::format("it is one of {} shards, not {}", shard.count, other.shard.count);
    return store::describe_changes(other.header.provenance, header.provenance);
  }
};

ShardFile read_shard(const std::string& path) {
  store::ResultHeader header = store::read_result_header({path, store::H5File::Access::kRead});
  const auto shard = header.provenance.settings.extract("shard");
  if (!shard) refuse("{} is not a shard: it was made without --shard", path);
  return {path, Shard::parse(shard.mapped()), std::move(header)};
}

/// A file that its neighbour agrees with, so that a message blames the odd one out.
const ShardFile& usual_shard(const std::vector<ShardFile>& shards) {
  const auto agree = [](const ShardFile& a, const ShardFile& b) { return a.difference_from(b).empty(); };
  const auto found = std::adjacent_find(shards.begin(), shards.end(), agree);
  return found != shards.end() ? *found : shards.front();
}

void require_one_whole_run(const std::vector<ShardFile>& shards) {
  const ShardFile& usual = usual_shard(shards);
  std::map<std::uint64_t, const ShardFile*> by_index;
  for (const ShardFile& file : shards) {
    const std::string difference = file.difference_from(usual);
    if (!difference.empty()) refuse("{} is a shard of another run than {}: {}", file.path, usual.path, difference);
    const auto [earlier, is_new] = by_index.emplace(file.shard.index, &file);
    if (!is_new)
      refuse("shard {}/{} is repeated: {} and {}", file.shard.index, file.shard.count, earlier->second->path,
             file.path);
  }
  constexpr std::size_t kMostNamed = 200;
  std::vector<std::string> missing;
  for (std::uint64_t index = 1; index <= usual.shard.count && missing.size() < kMostNamed; ++index) {
    if (!by_index.contains(index)) missing.push_back(fmt::format("{}/{}", index, usual.shard.count));
  }
  if (!missing.empty())
    refuse("{} of {} shards are missing: {}", usual.shard.count - shards.size(), usual.shard.count,
           join(missing, ", "));
}

/// The header of the unsharded run. Each shard finds its own bounds, so they are checked to meet.
store::ResultHeader join_headers(const std::vector<ShardFile>& shards) {
  store::ResultHeader joined = shards[0].header;
  std::vector<sequence::Extent>& extents = joined.read.extents;
  for (const auto& [path, shard, header] : std::span(shards).subspan(1)) {
    joined.shape.queries += header.shape.queries;
    joined.shape.id_bytes = std::max(joined.shape.id_bytes, header.shape.id_bytes);
    if (header.read.modified_nanoseconds.empty() != shards[0].header.read.modified_nanoseconds.empty() ||
        header.shape.has_alignments != joined.shape.has_alignments)
      refuse("{} and {} are from releases of ncdseq that cut shards differently", shards[0].path, path);
    // A time of 0 makes a later run check the text.
    if (header.read.modified_nanoseconds != joined.read.modified_nanoseconds)
      std::ranges::fill(joined.read.modified_nanoseconds, 0);
    for (const sequence::Extent& extent : header.read.extents) sequence::append_extent(extents, extent);
  }
  for (const sequence::Extent& extent : extents) {
    if (extent.offsets != Range{0, sequence::Extent::kEndOfLane})
      refuse("the shards of {} leave out or repeat queries: they did not all read the same files", shards[0].path);
  }
  return joined;
}

}  // namespace

void merge(const std::vector<std::string>& shard_paths, const std::string& output, const RunOptions& run_options) {
  Run::hold(output, run_options, [&](Run& run) {
    std::vector<ShardFile> shards;
    for (const auto& path : shard_paths) {
      shards.push_back(read_shard(path));
      run.add_input({"shard", path, 0});
    }
    require_one_whole_run(shards);
    std::sort(shards.begin(), shards.end(),
              [](const ShardFile& a, const ShardFile& b) { return a.shard.index < b.shard.index; });
    store::ResultHeader header = join_headers(shards);
    header.provenance.notes["merged by"] = workflow::notes_for(run_options.command_line)["command"];
    if (run.is_finished(output, store::Kind::kResult, header.provenance)) return;
    const store::ResultReader first(shards[0].path);
    store::ResultWriter writer(output, run.workspace().folder(), header, first.catalogue());
    store::RowEncoder encoder(header.shape);
    std::optional<store::HitReferences> hit_references;
    if (first.is_abridged()) hit_references.emplace(first.hit_references());
    for (const ShardFile& file : shards) {
      const store::ResultReader shard(file.path);
      if (hit_references) hit_references->merge(shard.hit_references());
      shard.for_each({.embeddings = true, .alignments = true}, [&](const calls::Rows& rows) {
        runtime::stop_if_asked();
        writer.append(encoder.add(rows, {0, rows.size()}));
      });
    }
    writer.append(encoder.finish());
    if (hit_references) writer.name_hits(first.reference_count(), *hit_references);
    writer.publish();
    log::note("wrote {}: {} queries from {} shards", output, with_commas(header.shape.queries), shards.size());
  });
}

}  // namespace ncdseq::pipeline
