#include <algorithm>
#include <stdexcept>

#include "engines/dna/base_copies.hpp"
#include "engines/dna/context_model.hpp"
#include "engines/dna/masks.hpp"
#include "engines/dna/protein_seeds.hpp"
#include "ncdseq/database/sampling.hpp"
#include "ncdseq/engines/dna/dna_model.hpp"

namespace ncdseq::engines::dna {

std::vector<std::size_t> part_ends(std::span<const std::uint64_t> reference_lengths) {
  // About 400 MB. Each part repeats a query's look-ups, so smaller ones would be slower.
  constexpr std::uint64_t kMaxPartBases = 110'000'000;
  constexpr std::size_t kMaxPartReferences = 16'384;
  std::vector<std::size_t> ends;
  std::uint64_t bases = 0;
  std::size_t references = 0;
  for (std::size_t i = 0; i < reference_lengths.size(); ++i) {
    if (references == kMaxPartReferences || (references > 0 && bases + reference_lengths[i] > kMaxPartBases)) {
      ends.push_back(i);
      bases = references = 0;
    }
    bases += reference_lengths[i];
    ++references;
  }
  if (references > 0) ends.push_back(reference_lengths.size());
  return ends;
}

// By the share of bases, unlike `Catalogue::holds_genes`: chance copies come with bases, so genomes that hold most of
// them need the cautious model, however many genes lie beside them.
ReferenceKind reference_kind(std::span<const std::uint64_t> reference_lengths) {
  std::uint64_t bases_in_genes = 0;
  std::uint64_t bases_in_genomes = 0;
  for (const std::uint64_t length : reference_lengths)
    (length < database::kWholeBelowBases ? bases_in_genes : bases_in_genomes) += length;
  return bases_in_genes > bases_in_genomes ? ReferenceKind::kGenes : ReferenceKind::kGenomes;
}

PartDraft draft_part(std::span<const std::string_view> references, ReferenceKind kind, int threads) {
  // Positions have 32 bits, and references are padded.
  std::uint64_t bases = 0;
  for (const std::string_view reference : references) bases += reference.size() + 8;
  if (bases >= 4'000'000'000) throw std::length_error("the dna compressor takes references of under 4 billion bases");
  threads = std::max(threads, 1);

  PartDraft part;
  part.kind = {kind};
  for (const std::string_view reference : references) part.lengths.push_back(reference.size());
  std::vector<Strands> strands(references.size());
  std::vector<std::vector<OpenFrame>> genes(references.size());
#pragma omp parallel for num_threads(threads) schedule(dynamic)
  for (std::size_t i = 0; i < references.size(); ++i) {
    encode_reference(references[i], strands[i]);
    genes[i] = find_genes(strands[i]);
  }
  train_context_models(strands, genes, threads, part);
  index_bases(strands, threads, part);
  index_genes(strands, genes, threads, part);
  return part;
}

std::vector<std::byte> train_part(std::span<const std::string_view> references, ReferenceKind kind, int threads) {
  return pack_part<std::vector<std::byte>>(draft_part(references, kind, threads));
}

}  // namespace ncdseq::engines::dna
