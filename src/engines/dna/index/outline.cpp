#include "engines/dna/index/outline.hpp"

#include <algorithm>
#include <numeric>

#include "engines/dna/index/clade_choice.hpp"
#include "ncdseq/database/sampling.hpp"

namespace ncdseq::engines::dna {
namespace {

// Raise the low digits whenever the layout or a setting of training changes. An index with another tag is made again.
constexpr std::uint64_t kFormatTag = 0x6e6364'646e61'0003;

/// A batch ends with the first genus that takes it past the one size, or else within a genus at the other.
constexpr std::uint64_t kUsualBatchBases = 16 << 20;
constexpr std::uint64_t kMostBatchBases = 128 << 20;
constexpr std::uint64_t kMostSliceBases = 32 << 20;

// By the share of bases, unlike `Catalogue::holds_genes`: chance copies come with bases, so genomes that hold most of
// them need the cautious model, however many genes lie beside them.
ReferenceKind kind_of(const ReferenceMap& references) {
  std::uint64_t bases_in_genes = 0;
  std::uint64_t bases_in_genomes = 0;
  for (std::size_t i = 0; i < references.size(); ++i)
    (references[i].length < database::kWholeBelowBases ? bases_in_genes : bases_in_genomes) += references[i].length;
  return bases_in_genes > bases_in_genomes ? ReferenceKind::kGenes : ReferenceKind::kGenomes;
}

/// By their labels, and then from the longest.
std::vector<std::uint32_t> taxonomic_order(const labels::Labels& labels, const ReferenceMap& references) {
  std::vector<std::uint32_t> order(references.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::uint32_t a, std::uint32_t b) {
    const Reference& first = references[a];
    const Reference& second = references[b];
    const auto [own, other] = std::ranges::mismatch(labels.row(first.label_row), labels.row(second.label_row));
    if (own != labels.row(first.label_row).end()) return *own < *other;
    return std::pair(second.length, first.identity) < std::pair(first.length, second.identity);
  });
  return order;
}

/// So long that a seed of a read meets an equal word by chance about once in ten.
std::uint32_t seed_bases_for(std::uint64_t shard_bases) {
  std::uint32_t seed_bases = 16;
  while (std::uint64_t{1} << 2 * seed_bases < 16 * shard_bases) seed_bases += 2;
  return seed_bases;
}

void join_neighbours(std::vector<Range>& positions) {
  constexpr std::uint64_t kMostStrayBases = 8;
  std::ranges::sort(positions, {}, &Range::begin);
  std::vector<Range> joined;
  for (const Range each : positions) {
    if (joined.empty() || each.begin > joined.back().end + kMostStrayBases) joined.push_back(each);
    joined.back().end = each.end;
  }
  positions = std::move(joined);
}

void add_slice(const Slice& slice, std::uint32_t shard, std::uint64_t& batch_bases, std::vector<SliceBatch>& batches) {
  const bool ends_batch = batches.empty() || batches.back().shard != shard ||
                          batch_bases + slice.positions.size() > kMostBatchBases ||
                          (batch_bases >= kUsualBatchBases && batches.back().slices.back().genus != slice.genus);
  if (ends_batch) {
    batches.emplace_back().shard = shard;
    batch_bases = 0;
  }
  batches.back().slices.push_back(slice);
  batch_bases += slice.positions.size();
}

}  // namespace

std::uint64_t Shard::bases() const {
  return std::transform_reduce(positions.begin(), positions.end(), std::uint64_t{0}, std::plus(),
                               [](Range each) { return each.size(); });
}

std::uint64_t SliceBatch::expected(double ProteinTableDesign::* bytes_per_base) const {
  double bytes = 0;
  for (const Slice& slice : slices) {
    bytes += static_cast<double>(slice.positions.size()) *
             design_of(protein_table_of(slice.reference_length), density_of(is_compact)).*bytes_per_base;
  }
  return static_cast<std::uint64_t>(bytes);
}

Bytes Outline::packed() const { return pack(kFormatTag, *this); }

std::optional<Outline> Outline::in_part(std::string_view part) {
  std::uint64_t tag = 0;
  part = unpack(part, tag);
  return tag == kFormatTag ? std::optional(unpacked<Outline>(part)) : std::nullopt;
}

Blueprint draw_blueprint(const database::Catalogue& catalogue, const ReferenceMap& references,
                         std::uint64_t most_shard_bases) {
  const labels::Labels& labels = catalogue.labels;
  const std::vector<std::uint32_t> order = taxonomic_order(labels, references);
  Blueprint blueprint;
  auto& [outline, batches] = blueprint;
  outline.kind = kind_of(references);
  outline.is_compact = catalogue.base_count() >= kLeastCompactBases;
  outline.clades = choose_clades(labels, references, order, outline.kind, density_of(outline.is_compact));

  // Each shard costs every read its look-ups again, so they are as few as may be, and of one size.
  const std::uint64_t all_bases = catalogue.base_count();
  const std::uint64_t shard_bases = all_bases / ((all_bases - 1) / most_shard_bases + 1) + 1;
  const std::size_t genus_depth =
      std::min(labels.find_column("genus").value_or(SIZE_MAX - 1) + 1, labels.lineage_depth);
  std::uint64_t bases_before = 0;
  std::uint64_t last_share = UINT64_MAX;
  std::uint64_t batch_bases = 0;
  for (const std::uint32_t number : order) {
    const Reference& reference = references[number];
    const std::uint64_t share = (bases_before + reference.length / 2) / shard_bases;
    if (std::exchange(last_share, share) != share) outline.shards.emplace_back();
    bases_before += reference.length;
    outline.shards.back().positions.push_back(reference.positions);

    const std::uint32_t clade = outline.clades.of_reference[number];
    Slice slice{{},
                reference.length,
                hash_bytes(bytes_of(labels.row(reference.label_row).first(genus_depth))),
                outline.clades.representatives[clade] == number ? std::int64_t{clade} : -1};
    const auto [begin, end] = reference.positions;
    const std::uint64_t slices = (end - begin) / kMostSliceBases + 1;
    for (std::uint64_t i = 0; i < slices; ++i, slice.clade = -1) {
      slice.positions = {begin + (end - begin) * i / slices, begin + (end - begin) * (i + 1) / slices};
      // Genes are chosen by the seeds that they share with a query, so each keeps all of its own.
      if (slices > 1 || outline.kind == ReferenceKind::kGenes) slice.genus = slice.positions.begin;
      add_slice(slice, outline.shards.size() - 1, batch_bases, batches);
    }
  }
  for (Shard& shard : outline.shards) {
    join_neighbours(shard.positions);
    shard.seed_bases = seed_bases_for(shard.bases());
  }
  for (SliceBatch& batch : batches) {
    batch.seed_bases = outline.shards[batch.shard].seed_bases;
    batch.kind = outline.kind;
    batch.is_compact = outline.is_compact;
  }
  return blueprint;
}

}  // namespace ncdseq::engines::dna
