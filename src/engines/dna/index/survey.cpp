// A survey is a list of where its fields start, and the fields: the links, each file of seeds, and the context models.

#include "engines/dna/index/survey.hpp"

#include "engines/dna/index/link_finder.hpp"
#include "engines/dna/masks.hpp"
#include "engines/dna/protein_seeds.hpp"

namespace ncdseq::engines::dna {
namespace {

constexpr std::size_t kLinksField = 0;
constexpr std::size_t kFirstSeedField = 1;
constexpr std::size_t kModelsField = kFirstSeedField + kTableKinds * Survey::kFiles;

/// Says which of a genome's followings holds some bases.
class Followings {
 public:
  Followings() = default;
  explicit Followings(std::vector<Following> each) : each_(std::move(each)) {}

  [[nodiscard]] const std::vector<Following>& each() const { return each_; }
  /// It is quick where calls are near each other.
  const Following* holding(Range bases) {
    if (each_.empty()) return nullptr;
    while (next_ + 1 < each_.size() && each_[next_ + 1].bases.begin <= bases.begin) ++next_;
    while (next_ > 0 && each_[next_].bases.begin > bases.begin) --next_;
    const Range held = each_[next_].bases;
    return held.begin <= bases.begin && bases.end <= held.end ? &each_[next_] : nullptr;
  }

 private:
  std::vector<Following> each_;
  std::size_t next_ = 0;
};

class SeedFile {
 public:
  void add(const Seed& seed, std::size_t check_bytes) {
    if (size_ + Seed::packed_bytes(kMostCheckBytes) > bytes_.size()) bytes_.resize(size_ + size_ / 2 + 256);
    seed.write(&bytes_[size_]);
    size_ += Seed::packed_bytes(check_bytes);
  }
  [[nodiscard]] std::string_view bytes() const { return {bytes_.data(), size_}; }

 private:
  std::vector<char> bytes_;
  std::size_t size_ = 0;
};

class Surveyor {
 public:
  Surveyor(const database::PackedReferences& references, const SliceBatch& batch)
      : references_(references),
        batch_(batch),
        density_(density_of(batch.is_compact)),
        link_finder_(references.unchecked_bases()) {}

  void add(const Slice& slice, bool starts_genus, bool ends_genus) {
    encode_reference(letters_of(slice.positions), strands_);
    const std::vector<OpenFrame> genes = find_genes(strands_);
    if (slice.clade >= 0)
      models_[slice.clade] = train_context_model(strands_, genes, slice.reference_length, batch_.kind);

    const bool is_thinned = density_.thins_base_seeds && is_large(slice.reference_length);
    base_seeds_.clear();
    for_each_base_seed(strands_[0], static_cast<int>(batch_.seed_bases), [&](const BaseSeed& seed) {
      if (seed.is_sparse || !is_thinned) base_seeds_.push_back(seed);
    });
    if (starts_genus) link_finder_.start_genus();
    followings_ = Followings(link_finder_.find(strands_[0], base_seeds_));
    add_links(slice);
    add_base_seeds(slice);
    if (!ends_genus) link_finder_.add_leader(slice.positions, base_seeds_);
    for (const OpenFrame& gene : genes) add_protein_seeds(slice, gene);
  }

  Bytes finish() {
    const Bytes models = pack(models_);
    std::vector<std::string_view> fields{bytes_of<Link>(links_)};
    for (const SeedFile& file : files_) fields.push_back(file.bytes());
    fields.push_back(models);
    std::vector<std::uint64_t> starts{(fields.size() + 1) * sizeof(std::uint64_t)};
    for (const std::string_view field : fields) starts.push_back(starts.back() + field.size());
    Bytes survey;
    survey.reserve(starts.back());
    survey += bytes_of<std::uint64_t>(starts);
    for (const std::string_view field : fields) survey += field;
    return survey;
  }

 private:
  /// The stray bases between records are unknown.
  [[nodiscard]] std::string letters_of(Range positions) const {
    std::string letters = references_.bases_at(positions);
    const auto segments = references_.segments();
    auto next = std::ranges::upper_bound(segments, positions.begin, {}, &database::Segment::first_base);
    for (; next != segments.end() && next->first_base < positions.end; ++next) {
      const std::uint64_t end = next[-1].first_base + next[-1].length;
      // Where there are none, a record gives up its last base.
      for (auto at = std::max(std::min(end, next->first_base - 1), positions.begin); at < next->first_base; ++at)
        letters[at - positions.begin] = 'N';
    }
    return letters;
  }

  void file(TableKind table, const Seed& seed) {
    files_[table * Survey::kFiles + (seed.key >> (kKeyBits - kMostSectionBits))].add(seed,
                                                                                     check_bytes_of(table, density_));
  }

  void add_links(const Slice& slice) {
    for (const auto& [bases, leader] : followings_.each()) {
      const bool is_reversed = leader.is_reversed();
      links_.push_back({leader.point() - (is_reversed ? bases.size() : 0),
                        Place(slice.positions.begin + (is_reversed ? bases.end : bases.begin), is_reversed),
                        bases.size()});
    }
  }

  /// Leaves in `base_seeds_` those that are indexed.
  void add_base_seeds(const Slice& slice) {
    std::erase_if(base_seeds_, [&](const BaseSeed& seed) {
      const Range word{seed.centre.point() - batch_.seed_bases / 2, seed.centre.point() + batch_.seed_bases / 2};
      const Following* const following = followings_.holding(word);
      return following != nullptr && link_finder_.leader_has(strands_[0], *following, word);
    });
    for (const auto& [centre, key, check, is_sparse] : base_seeds_)
      file(kBaseSeeds, {key, Place(slice.positions.begin + centre.point(), centre.is_reversed()), check});
  }

  void add_protein_seeds(const Slice& slice, const OpenFrame& gene) {
    residues_.assign(kResiduePadding, kStop);
    translate(strands_, gene, residues_);
    residues_.resize(residues_.size() + 2 * kSeedRun, kStop);
    const TableKind table = protein_table_of(slice.reference_length);
    const Place first = Place(gene.strand == 0 ? 0 : strands_[0].size(), gene.strand != 0).after(gene.start);
    const std::uint32_t kept_in_run = design_of(table, density_).kept_in_run;
    const std::uint8_t* const residues = &residues_[kResiduePadding];
    for (std::uint32_t start = 0; start + kLeastSeedResidues <= gene.codons; start += kSeedRun) {
      const std::uint32_t count = std::min(kSeedRun, gene.codons - kLeastSeedResidues + 1 - start);
      const auto [begin, end] = std::minmax(
          {first.after(3 * start).point(), first.after(3 * (start + count - 1 + kLeastSeedResidues)).point()});
      if (followings_.holding({begin, end}) != nullptr) continue;
      const std::array kept = sturdiest_first(residues + start);
      for (const std::uint32_t i : std::span(kept).first((kept_in_run * count + kSeedRun / 2) / kSeedRun)) {
        if (i >= count) continue;
        const Place place = first.after(3 * (start + i));
        file(table,
             {protein_key(residues + start + i), Place(slice.positions.begin + place.point(), place.is_reversed()),
              sketch_of(residues + start + i, density_.sketch_bytes)});
      }
    }
  }

  const database::PackedReferences& references_;
  const SliceBatch& batch_;
  const Density& density_;
  LinkFinder link_finder_;
  std::vector<Link> links_;
  std::vector<SeedFile> files_{kTableKinds * Survey::kFiles};
  std::map<std::uint64_t, ContextModel> models_;

  // Of the slice at hand.
  Strands strands_;
  std::vector<BaseSeed> base_seeds_;
  Followings followings_;
  Residues residues_;
};

}  // namespace

Bytes survey_batch(const database::PackedReferences& references, const SliceBatch& batch) {
  Surveyor surveyor(references, batch);
  const std::vector<Slice>& slices = batch.slices;
  for (std::size_t i = 0; i < slices.size(); ++i) {
    surveyor.add(slices[i], i == 0 || slices[i - 1].genus != slices[i].genus,
                 i + 1 == slices.size() || slices[i + 1].genus != slices[i].genus);
  }
  return surveyor.finish();
}

std::string_view Survey::fields(Range numbers) const {
  const auto starts = values_in<std::uint64_t>(bytes_);
  return bytes_.substr(starts[numbers.begin], starts[numbers.end] - starts[numbers.begin]);
}

std::string_view Survey::seeds(TableKind table, Range files) const {
  const std::size_t first = kFirstSeedField + table * kFiles;
  return fields({first + files.begin, first + files.end});
}

std::span<const Link> Survey::links() const { return values_in<Link>(fields({kLinksField, kLinksField + 1})); }

std::map<std::uint64_t, ContextModel> Survey::context_models() const {
  return unpacked<std::map<std::uint64_t, ContextModel>>(fields({kModelsField, kModelsField + 1}));
}

}  // namespace ncdseq::engines::dna
