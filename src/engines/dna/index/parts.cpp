#include "engines/dna/index/parts.hpp"

#include <bit>
#include <cmath>

namespace ncdseq::engines::dna {
namespace {

constexpr std::uint64_t kSectionSeeds = 4 << 20;
/// Parts start on cache lines.
constexpr std::uint64_t kMostPaddingBytes = 64;

TableShape shape_for(TableKind table, const Density& density, std::uint64_t seeds, std::uint64_t end_position) {
  constexpr std::uint32_t kMostBaseSeedsInBucket = 24;
  // Shorter keys of protein would pass only copies too weak to pay for an address.
  constexpr std::array<int, kTableKinds> kLeastBits{kMostSectionBits, 17, 14};
  const std::uint64_t buckets =
      seeds / (table == kBaseSeeds ? kMostBaseSeedsInBucket : design_of(table, density).most_in_bucket);
  TableShape shape;
  shape.bucket_bits = std::clamp<int>(std::bit_width(buckets), kLeastBits[table], kKeyBits - 1);
  shape.section_bits = std::min<int>(std::bit_width(seeds / kSectionSeeds), kMostSectionBits);
  shape.check_bytes = check_bytes_of(table, density);
  shape.place_bits = std::bit_width(Place(end_position, true).code());
  shape.sections = seeds == 0 ? 0 : 1U << shape.section_bits;
  return shape;
}

Bytes make_context_part(std::span<const Survey> surveys) {
  std::map<std::uint64_t, ContextModel> by_clade;
  for (const Survey& survey : surveys) by_clade.merge(survey.context_models());
  std::vector<ContextModel> models;
  models.reserve(by_clade.size());
  for (auto& entry : by_clade) models.push_back(std::move(entry.second));
  return ContextModels::pack(models);
}

Bytes make_links_part(std::span<const Survey> surveys) {
  std::vector<Link> links;
  for (const Survey& survey : surveys) links.insert(links.end(), survey.links().begin(), survey.links().end());
  return Links::pack(links);
}

Bytes make_section(const PartTask& task, std::span<const Survey> surveys) {
  std::vector<std::vector<std::string_view>> files(Survey::kFiles / task.shape.sections);
  for (std::size_t file = task.section * files.size(); auto& runs : files) {
    for (const Survey& survey : surveys) runs.push_back(survey.seeds(task.table, {file, file + 1}));
    ++file;
  }
  return pack_section(task.shape, files, task.kept_share);
}

}  // namespace

SurveyCounts::SurveyCounts(const Survey& survey) {
  for (std::size_t table = 0; table < kTableKinds; ++table)
    seed_bytes[table] = survey.seeds(static_cast<TableKind>(table), {0, Survey::kFiles}).size();
  for (const Link& link : survey.links()) stored_links += Links::stored_count(link);
}

std::optional<std::vector<PartTask>> plan_parts(Blueprint blueprint, std::span<const SurveyCounts> counts,
                                                std::uint64_t end_position, std::uint64_t most_bytes) {
  std::vector<PartTask> tasks{{PartTask::kGiven}, {PartTask::kContextModels}};
  std::vector<std::vector<std::uint32_t>> surveys_of_shard(blueprint.outline.shards.size());
  std::map<std::int64_t, std::uint64_t> modelled_lengths;
  for (std::uint32_t survey = 0; survey < counts.size(); ++survey) {
    surveys_of_shard[blueprint.batches[survey].shard].push_back(survey);
    const std::size_t earlier = modelled_lengths.size();
    for (const Slice& slice : blueprint.batches[survey].slices) {
      if (slice.clade >= 0) modelled_lengths[slice.clade] = slice.reference_length;
    }
    if (modelled_lengths.size() > earlier) tasks[kContextPart].surveys.push_back(survey);
  }

  std::vector<std::uint64_t> lengths;
  lengths.reserve(modelled_lengths.size());
  for (const auto& entry : modelled_lengths) lengths.push_back(entry.second);
  std::uint64_t fixed_bytes = ContextModels::packed_bytes(lengths);
  double seed_bytes = 0;
  const Density& density = density_of(blueprint.outline.is_compact);
  for (std::size_t number = 0; number < surveys_of_shard.size(); ++number) {
    Shard& shard = blueprint.outline.shards[number];
    const std::vector<std::uint32_t>& surveys = surveys_of_shard[number];
    shard.links_part = tasks.size();
    tasks.push_back({PartTask::kLinks, {}, surveys});
    std::uint64_t links = 0;
    for (const std::uint32_t survey : surveys) links += counts[survey].stored_links;
    fixed_bytes += Links::packed_bytes(links, end_position);
    for (const TableKind table : {kBaseSeeds, kLargeProteinSeeds, kSmallProteinSeeds}) {
      std::uint64_t seeds = 0;
      for (const std::uint32_t survey : surveys)
        seeds += counts[survey].seed_bytes[table] / Seed::packed_bytes(check_bytes_of(table, density));
      TableShape& shape = shard.tables[table] = shape_for(table, density, seeds, end_position);
      shape.first_part = tasks.size();
      for (std::uint32_t section = 0; section < shape.sections; ++section)
        tasks.push_back({PartTask::kSection, {}, surveys, table, shape, section});
      fixed_bytes += shape.sections * shape.fixed_bytes();
      seed_bytes += static_cast<double>(seeds) * shape.entry_bytes();
    }
  }
  tasks[kOutlinePart].given = blueprint.outline.packed();
  fixed_bytes += tasks[kOutlinePart].given.size() + kMostPaddingBytes * tasks.size();

  // With fewer seeds than this, most reads would find no copy even of themselves.
  constexpr double kLeastKeptShare = 0.05;
  const double room = static_cast<double>(most_bytes) - static_cast<double>(fixed_bytes);
  if (room < kLeastKeptShare * seed_bytes) return std::nullopt;
  for (PartTask& task : tasks) task.kept_share = room < seed_bytes ? room / seed_bytes : 1;
  return tasks;
}

Bytes make_part(const PartTask& task, std::span<const Survey> surveys) {
  switch (task.kind) {
    case PartTask::kContextModels:
      return make_context_part(surveys);
    case PartTask::kLinks:
      return make_links_part(surveys);
    case PartTask::kSection:
      return make_section(task, surveys);
    default:
      return task.given;
  }
}

std::vector<Bytes> index_in_memory(const database::PackedReferences& references, const Blueprint& blueprint,
                                   std::uint64_t end_position) {
  std::vector<Bytes> surveyed;
  std::vector<SurveyCounts> counts;
  counts.reserve(blueprint.batches.size());
  for (const SliceBatch& batch : blueprint.batches)
    counts.emplace_back(Survey(surveyed.emplace_back(survey_batch(references, batch))));
  std::vector<Bytes> parts;
  const std::vector<PartTask> tasks = plan_parts(blueprint, counts, end_position, UINT64_MAX).value();
  for (const PartTask& task : tasks) {
    std::vector<Survey> surveys;
    surveys.reserve(task.surveys.size());
    for (const std::uint32_t survey : task.surveys) surveys.emplace_back(surveyed[survey]);
    parts.push_back(make_part(task, surveys));
  }
  return parts;
}

}  // namespace ncdseq::engines::dna
