#pragma once

// The second pass of a build: the surveys are gathered into the index's parts, each by a task of bounded size.

#include "engines/dna/index/survey.hpp"

namespace ncdseq::engines::dna {

/// How to make one part.
struct PartTask {
  enum Kind : std::uint8_t { kGiven, kContextModels, kLinks, kSection };

  Kind kind = kGiven;
  Bytes given{};
  std::vector<std::uint32_t> surveys{};  ///< That it reads.
  TableKind table = kBaseSeeds;
  TableShape shape{};
  std::uint32_t section = 0;
  double kept_share = 1;
  NCDSEQ_FIELDS(kind, given, surveys, table, shape, section, kept_share)
};

/// What the plan needs to know of a survey.
struct SurveyCounts {
  explicit SurveyCounts(const Survey& survey);

  std::array<std::uint64_t, kTableKinds> seed_bytes{};
  std::uint64_t stored_links = 0;
};

/// One task for each part, in order. Seeds are thinned evenly to keep the parts within `most_bytes`; nothing if no
/// thinning can.
std::optional<std::vector<PartTask>> plan_parts(Blueprint blueprint, std::span<const SurveyCounts> counts,
                                                std::uint64_t end_position, std::uint64_t most_bytes);

/// `surveys` are the task's own.
Bytes make_part(const PartTask& task, std::span<const Survey> surveys);

/// Both passes on this thread.
std::vector<Bytes> index_in_memory(const database::PackedReferences& references, const Blueprint& blueprint,
                                   std::uint64_t end_position);

}  // namespace ncdseq::engines::dna
