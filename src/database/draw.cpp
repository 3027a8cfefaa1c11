#include "ncdseq/database/draw.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::database {
namespace {

constexpr std::uint64_t kMaxAutoFragments = 100'000;
constexpr std::uint64_t kMaxAutoLength = 16'000;

void choose_mode(const RecordPool& pool, Sampling& sampling, std::optional<std::uint64_t> median) {
  const std::uint64_t typical = n50(pool.catalogue.records);
  if (suits_whole_records(typical, median)) {
    sampling.mode = Mode::kWhole;
    return log::note("sampling: whole records, as their N50 of {} bases is near the queries' length",
                     with_commas(typical));
  }
  if (sampling.fragment_length == 0) {
    sampling.fragment_length = std::min(median.value_or(kDefaultFragmentLength), kMaxAutoLength);
  }
  std::uint64_t fragments = 0;
  for (const Pick& pick : all_fragments(pool, sampling.fragment_length)) fragments += pick.count;
  sampling.mode = fragments <= kMaxAutoFragments ? Mode::kFragments : Mode::kBalanced;
  log::note("sampling: {}, as the references (N50 {}) give {} fragments of {} bases",
            kModeNames[static_cast<int>(sampling.mode)], with_commas(typical), with_commas(fragments),
            sampling.fragment_length);
}

Sampling settle(const RecordPool& pool, Sampling sampling, std::optional<std::uint64_t> median) {
  if (sampling.mode == Mode::kAuto) choose_mode(pool, sampling, median);
  if (sampling.fragment_length == 0) sampling.fragment_length = kDefaultFragmentLength;
  if (sampling.mode == Mode::kWhole) sampling.fragment_length = 0;
  const labels::Labels& labels = pool.catalogue.labels;
  if (!sampling.rank.empty()) {
    sampling.rank = labels.columns[labels.require_column(sampling.rank, "--rank")];
  } else if (!labels.from_ids || sampling.mode == Mode::kBalanced) {
    sampling.rank = labels.columns[0];
  }
  return sampling;
}

/// From each group, its quota of the fragments with the smallest hashes.
std::vector<Pick> draw_smallest(const RecordPool& pool, const Sampling& sampling,
                                const std::vector<labels::TaxonId>& group_of_record,
                                const std::vector<std::uint64_t>& quotas) {
  using Candidate = std::tuple<std::uint64_t, std::uint32_t, std::uint32_t>;  // Hash, record span, start.
  std::vector<std::vector<Candidate>> heaps(quotas.size());
  for (const Pick& run : all_fragments(pool, sampling.fragment_length)) {
    const std::uint32_t record = pool.spans[run.record_span].record;
    if (group_of_record[record] == labels::kNone) continue;
    auto& heap = heaps[group_of_record[record]];
    const std::uint64_t quota = quotas[group_of_record[record]];
    const std::uint64_t key = hash_pair(sampling.seed, pool.catalogue.records[record].digest);
    for (std::uint32_t start = run.start; start < run.span().end; start += run.length) {
      const Candidate candidate{hash_pair(key, start), run.record_span, start};
      if (heap.size() == quota) {
        if (candidate > heap.front()) continue;
        std::pop_heap(heap.begin(), heap.end());
        heap.pop_back();
      }
      heap.push_back(candidate);
      std::push_heap(heap.begin(), heap.end());
    }
  }
  std::vector<Pick> picks;
  for (const auto& heap : heaps) {
    for (const auto& [hash, record_span, start] : heap)
      picks.push_back({record_span, start, sampling.fragment_length, 1});
  }
  std::sort(picks.begin(), picks.end(), [](const Pick& a, const Pick& b) {
    return std::tie(a.record_span, a.start) < std::tie(b.record_span, b.start);
  });
  return picks;
}

std::vector<Pick> draw_proportional(const RecordPool& pool, const Sampling& sampling) {
  std::vector<labels::TaxonId> genome_of_record;
  std::vector<std::uint64_t> quotas(pool.catalogue.genomes.size());
  for (const Record& record : pool.catalogue.records) {
    genome_of_record.push_back(static_cast<labels::TaxonId>(record.genome));
    quotas[record.genome] += record.length;
  }
  for (auto& quota : quotas) {
    const std::uint64_t fragments = quota / sampling.fragment_length;
    constexpr double kRounding = 1e-9;  // 3000 * (1.0 / 1500) must count as 2.
    quota = std::max(1.0, std::floor(static_cast<double>(fragments) * sampling.fraction + kRounding));
  }
  return draw_smallest(pool, sampling, genome_of_record, quotas);
}

std::vector<Pick> draw_balanced(const RecordPool& pool, const Sampling& sampling) {
  const labels::Labels& labels = pool.catalogue.labels;
  const std::size_t column = labels.require_column(sampling.rank, "--rank");
  std::vector<labels::TaxonId> classes;
  Examples classless;
  for (const Record& record : pool.catalogue.records) {
    if (classes.emplace_back(labels.row(record.label_row)[column]) == labels::kNone) classless.add(record.id);
  }
  if (classless.count() > 0) {
    log::warning("{} records have no {} and are not drawn from: {}", classless.count(), sampling.rank,
                 classless.list());
  }
  auto picks = draw_smallest(pool, sampling, classes, std::vector(labels.taxa.size(), sampling.per_class));
  std::vector<std::uint64_t> drawn(labels.taxa.size());
  for (const Pick& pick : picks) ++drawn[classes[pool.spans[pick.record_span].record]];
  Examples short_classes;
  for (std::size_t taxon = 0; taxon < drawn.size(); ++taxon) {
    if (labels.taxa[taxon].column != column || drawn[taxon] == sampling.per_class) continue;
    short_classes.add(fmt::format("{} ({})", labels.taxa[taxon].name, drawn[taxon]));
  }
  if (short_classes.count() > 0) {
    log::warning("{} classes have too little sequence for {} fragments, and give what they have: {}",
                 short_classes.count(), sampling.per_class, short_classes.list());
  }
  return picks;
}

std::vector<Pick> draw_whole(const RecordPool& pool) {
  std::vector<Pick> picks;
  picks.reserve(pool.spans.size());
  for (std::uint32_t record_span = 0; record_span < pool.spans.size(); ++record_span) {
    picks.push_back({record_span, 0, static_cast<std::uint32_t>(pool.spans[record_span].span.size()), 1});
  }
  return picks;
}

}  // namespace

std::vector<Pick> all_fragments(const RecordPool& pool, std::uint32_t length) {
  std::vector<Pick> picks;
  for (std::uint32_t place = 0; place < pool.spans.size(); ++place) {
    const RecordSpan& record_span = pool.spans[place];
    std::uint64_t clean_from = record_span.span.begin;
    const auto add_until = [&](std::uint64_t end) {
      const auto first = static_cast<std::uint32_t>((clean_from + length - 1) / length);
      const auto last = static_cast<std::uint32_t>(end / length);
      if (last > first) picks.push_back({place, first * length, length, last - first});
    };
    for (const OddRun& run :
         runs_in(pool.packed_files[record_span.packed_file].odd, record_span.in_packed_file(record_span.span))) {
      const std::uint64_t position = run.position - record_span.first_base + record_span.span.begin;
      add_until(position);
      clean_from = position + run.length;
    }
    add_until(record_span.span.end);
  }
  return picks;
}

std::uint64_t n50(const std::vector<Record>& records) {
  if (records.empty()) return 0;
  std::vector<std::uint64_t> lengths(records.size());
  std::transform(records.begin(), records.end(), lengths.begin(), [](const Record& record) { return record.length; });
  std::sort(lengths.rbegin(), lengths.rend());
  const std::uint64_t total = std::accumulate(lengths.begin(), lengths.end(), std::uint64_t{0});
  std::uint64_t reached = 0;
  return *std::find_if(lengths.begin(), lengths.end(), [&](auto length) { return 2 * (reached += length) >= total; });
}

bool suits_whole_records(std::uint64_t n50, std::optional<std::uint64_t> median_query_length) {
  return median_query_length ? n50 <= 4 * *median_query_length : n50 < kWholeBelowBases;
}

Draw draw_references(const RecordPool& pool, const Sampling& asked, std::optional<std::uint64_t> median_query_length) {
  Draw draw{settle(pool, asked, median_query_length), {}};
  const Sampling& sampling = draw.sampling;
  if (sampling.mode == Mode::kWhole) draw.picks = draw_whole(pool);
  if (sampling.mode == Mode::kFragments) draw.picks = all_fragments(pool, sampling.fragment_length);
  if (sampling.mode == Mode::kProportional) draw.picks = draw_proportional(pool, sampling);
  if (sampling.mode == Mode::kBalanced) draw.picks = draw_balanced(pool, sampling);
  if (draw.picks.empty()) {
    refuse(
        "the references give no fragment of {} bases of A, C, G and T: lower --fragment-length, or use --sampling "
        "whole",
        sampling.fragment_length);
  }
  return draw;
}

}  // namespace ncdseq::database
