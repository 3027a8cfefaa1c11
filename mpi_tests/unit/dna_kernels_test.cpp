// The vectorised and bit-packed steps of the `dna` compressor, each beside a plain loop.

#include <set>

#include "dna_kit.hpp"
#include "engines/dna/base_seeds.hpp"
#include "engines/dna/context_coder.hpp"
#include "engines/dna/protein_extension.hpp"
#include "engines/dna/sketches.hpp"
#include "ncdseq/database/packed_bases.hpp"

namespace ncdseq::engines::dna {
namespace {

std::int32_t cheapest_path(const ContextColumn& column, std::span<const FrameWords> steps) {
  const auto entry_cost = [&](int state) { return state < 6 ? column.coding_entry_cost : column.noncoding_entry_cost; };
  const std::size_t words = column.costs.size() / 2;
  std::array<std::int32_t, 7> totals{};
  for (int state = 0; state < 7; ++state) totals[state] = entry_cost(state);
  for (std::size_t step = 0; step < steps.size(); ++step) {
    const std::int32_t best = std::ranges::min(totals);
    for (int state = 0; state < 7; ++state) {
      if (step % kBlockSteps == 0) totals[state] = std::min(totals[state], best + kSwitchCost + entry_cost(state));
      totals[state] += column.costs[state < 6 ? steps[step][state] % words : words + steps[step][1] % words];
    }
  }
  return std::ranges::min(totals);
}

TEST(DnaKernels, ContextCostsMatchAPlainViterbi) {
  std::mt19937 random(1);
  const auto random_column = [&](std::size_t words) {
    ContextColumn column{std::vector<std::uint8_t>(2 * words), static_cast<std::uint8_t>(random()),
                         static_cast<std::uint8_t>(random())};
    std::ranges::generate(column.costs, random);
    return column;
  };
  for (const std::size_t count : {1, 37, 64}) {
    std::vector<ContextModel> models(count);
    for (ContextModel& model : models) model = {random_column(1024), random_column(count == 37 ? 256 : 0)};
    const Bytes packed = ContextModels::pack(models);
    for (const std::uint32_t length : {1, 14, 15, 1365}) {
      std::vector<FrameWords> steps(length + kStepsAhead);
      for (FrameWords& step : steps) std::ranges::generate(step, [&] { return random() % (1U << (2 * kWordBases)); });
      const std::int32_t ceiling = length == 14 ? 1500 : INT32_MAX;
      std::vector<float> expected(kRowBytes, 1);
      for (std::size_t i = 0; i < count; ++i) {
        const std::int32_t usual = cheapest_path(models[i].usual, std::span(steps).first(length));
        const std::int32_t acquired =
            count == 37 ? cheapest_path(models[i].acquired, std::span(steps).first(length)) : usual;
        const std::int32_t mixed = std::min((usual + acquired) / 2, std::min(usual, acquired) + 2 * kUnitsPerBit);
        expected[i] += static_cast<float>(7 + std::min(mixed, ceiling));
      }
      on_each_instruction_set([&] {
        std::vector<float> costs(kRowBytes, 1);
        const ContextModels view(packed);
        add_context_costs(view.tiles, view.rows, steps.data(),
                          std::array{StepRun{0, length, ceiling, 7, costs.data()}});
        EXPECT_EQ(costs, expected);
      });
    }
  }
}

/// Seeds of random keys below `key_limit` and random checks, and their section.
std::pair<std::vector<Seed>, Bytes> random_section(const TableShape& shape, std::size_t count, std::uint32_t key_limit,
                                                   double kept_share, std::mt19937_64& random) {
  std::vector<Seed> seeds(count);
  Bytes packed(count * Seed::packed_bytes(shape.check_bytes) + kMostCheckBytes, '\0');
  for (std::size_t i = 0; i < count; ++i) {
    seeds[i] = {static_cast<std::uint32_t>(random() % key_limit) | 1, Place(random() >> (64 - shape.place_bits)),
                random()};
    seeds[i].write(&packed[i * Seed::packed_bytes(shape.check_bytes)]);
  }
  const std::vector<std::vector<std::string_view>> files{{{packed.data(), packed.size() - kMostCheckBytes}}};
  return {seeds, pack_section(shape, files, kept_share)};
}

TEST(DnaKernels, ASectionHoldsEachSeedInItsBucketInOrder) {
  std::mt19937_64 random(2);
  for (const std::uint32_t place_bits : {1, 9, 32, 33, 44}) {
    const TableShape shape{9, 0, place_bits % 2 == 0 ? 1U : 3U, place_bits, 0, 1};
    auto [seeds, bytes] = random_section(shape, 3000, 1 << kKeyBits, 1, random);
    const SeedSection section(shape, bytes);
    std::ranges::stable_sort(seeds, {}, [&](const Seed& seed) { return seed.key >> (kKeyBits - 9); });
    for (std::size_t entry = 0; entry < seeds.size(); ++entry) {
      const Range bucket = section.entries_of(seeds[entry].key);
      ASSERT_TRUE(bucket.contains(entry));
      ASSERT_EQ(section.place_of(entry).code(), seeds[entry].place.code());
      for (std::size_t row = 0; row < shape.check_bytes; ++row)
        ASSERT_EQ(section.checks_of(bucket)[row * bucket.size() + entry - bucket.begin],
                  seeds[entry].check >> 8 * row & 255);
    }
    const Bytes thinned = random_section(shape, 3000, 1 << kKeyBits, 0.25, random).second;
    EXPECT_EQ(SeedSection(shape, thinned).entries_of((1 << kKeyBits) - 1).end, 750U);
  }
}

TEST(DnaKernels, ScreeningMatchesScoringEachSketch) {
  std::mt19937_64 random(3);
  Residues query(60);
  std::ranges::generate(query, [&] { return random() % (kAminoAcids + 1); });
  for (const std::uint32_t sketch_bytes : {3, 8}) {
    const TableShape shape{14, 0, sketch_bytes, 40, 0, 1};
    auto [seeds, bytes] = random_section(shape, 4000, 20 << (kKeyBits - 14), 1, random);
    std::ranges::stable_sort(seeds, {}, [&](const Seed& seed) { return shape.bucket_of(seed.key); });
    std::vector<ProteinProbe> probes;
    std::vector<std::pair<std::uint32_t, std::uint32_t>> expected;
    for (std::uint32_t position = 5; position < 45; ++position) {
      const ProteinProbe probe = probes.emplace_back(position, (position - 5) << (kKeyBits - 15) | 1, position % 3 * 4);
      for (std::uint32_t entry = 0; entry < seeds.size(); ++entry) {
        if (shape.bucket_of(seeds[entry].key) != shape.bucket_of(probe.key())) continue;
        int total = -probe.bias() * ProteinProbe::kBiasStep * static_cast<int>(sketch_bytes) / 8;
        for (std::size_t i = 0; i < 2 * sketch_bytes; ++i)
          total +=
              kLetterScores[query[position + kSketchOffsets[i]]][seeds[entry].check >> 4 * i & 15] - kLetterScoreOffset;
        if (total >= -8) expected.emplace_back(position, entry);
      }
    }
    ASSERT_GT(expected.size(), 100U);
    on_each_instruction_set([&, section = SeedSection(shape, bytes)] {
      std::vector<SeedHit> hits;
      EXPECT_FALSE(screen_sketches(section, query.data(), probes, -8, expected.size() - 1, hits));
      hits.clear();
      EXPECT_TRUE(screen_sketches(section, query.data(), probes, -8, expected.size(), hits));
      decltype(expected) found;
      for (const SeedHit hit : hits) found.emplace_back(hit.position, hit.entry);
      EXPECT_EQ(found, expected);
    });
  }
}

/// Step by step, against a translated gene.
std::pair<int, int> best_length_and_score(const Residues& own, const Residues& gene, int first, int direction) {
  std::pair best{0, 0};
  for (int steps = 1, score = 0, at = first; own[at] != kStop && gene[at] != kStop; ++steps, at += direction) {
    score += kBlosum62[own[at]][gene[at]];
    if (score > best.second) best = {steps, score};
    if (steps % kBlockCodons == 0 && score <= best.second - kMaxProteinDrop) break;
  }
  return best;
}

TEST(DnaKernels, ExtendingOnPackedBasesMatchesThePlainRecurrence) {
  std::mt19937 random(4);
  const std::string text = random_genome(random, 3000, 1);
  Bases bases;
  encode_bases(text, bases);
  Residues gene(kResiduePadding, kStop);
  for (std::size_t at = 0; at < bases.size(); at += 3) gene.push_back(residue_at(&bases[at]));
  gene.resize(gene.size() + kResiduePadding, kStop);
  // The query goes on beyond the reference, whose neighbours must not count.
  Residues own = gene;
  for (std::size_t at = 0; at < own.size(); ++at) {
    if (random() % 1000 > at || gene[at] == kStop) own[at] = random() % 50 == 0 ? kStop : random() % kAminoAcids;
  }
  for (const bool is_reversed : {false, true}) {
    std::vector<database::OddRun> odd_runs;
    const std::string packed = database::pack_bases(
        random_bases(random, 65) + (is_reversed ? reverse_complement(text) : text) + random_bases(random, 64), 0,
        odd_runs);
    for (int codon = 0; codon < 1000; ++codon) {
      const int at = codon + int{kResiduePadding};
      const auto [after, score_after] = best_length_and_score(own, gene, at, 1);
      const auto [before, score_before] = best_length_and_score(own, gene, at - 1, -1);
      const ProteinExtension found =
          extend_protein(&own[at], values_in<std::uint8_t>(packed).data(),
                         Place(is_reversed ? 3065 : 65, is_reversed).after(3 * codon), {65, 3065});
      ASSERT_EQ(std::tuple(found.before, found.after, found.score),
                std::tuple(before, after, score_before + score_after));
    }
  }
}

TEST(DnaKernels, BaseSeedsAreThePatternsWordsOnEitherStrand) {
  std::mt19937 random(5);
  for (const std::size_t length : {16, 18, 22}) {
    const std::string half = random_bases(random, 700);
    const std::string text = half + "N" + reverse_complement(half);
    const auto has_pattern = [&](const std::string& word) {
      const auto is_purine = [](char base) { return base == 'A' || base == 'G'; };
      return is_purine(word[length / 2 - 2]) && std::ranges::none_of(word.substr(length / 2 - 1, 3), is_purine);
    };
    std::set<std::uint64_t> expected;
    for (std::size_t at = 0; at + length <= text.size(); ++at) {
      const std::string word = text.substr(at, length);
      if (word.find('N') != std::string::npos) continue;
      if (has_pattern(word)) expected.insert(Place(at + length / 2, false).code());
      if (has_pattern(reverse_complement(word))) expected.insert(Place(at + length / 2, true).code());
    }
    Bases bases;
    encode_bases(text, bases);
    std::vector<BaseSeed> seeds;
    for_each_base_seed(bases, static_cast<int>(length), [&](const BaseSeed& seed) { seeds.push_back(seed); });
    ASSERT_EQ(seeds.size(), expected.size());
    for (std::size_t i = 0; i < seeds.size(); ++i) {
      const BaseSeed& mirror = seeds[seeds.size() - 1 - i];
      ASSERT_TRUE(expected.contains(seeds[i].centre.code()));
      ASSERT_EQ(std::tie(seeds[i].key, seeds[i].check, seeds[i].is_sparse),
                std::tie(mirror.key, mirror.check, mirror.is_sparse));
    }
    EXPECT_NEAR(std::ranges::count(seeds, true, &BaseSeed::is_sparse), seeds.size() / 2.0, 25);
  }
}

TEST(DnaKernels, OpenFramesAreTheRunsBetweenStops) {
  std::mt19937 random(6);
  for (int round = 0; round < 200; ++round) {
    std::string text = random_bases(random, round < 10 ? round : random() % 900);
    if (round % 2 == 1) text[random() % text.size()] = 'N';
    Strands strands;
    encode_strands(text, strands);
    const std::uint32_t least = 1 + random() % 20;
    std::set<std::array<std::uint32_t, 3>> expected;
    for (std::uint32_t strand = 0; strand < 2; ++strand) {
      const auto is_open = [&](std::uint32_t at) {
        return at + 3 <= text.size() && residue_at(&strands[strand][at]) != kStop;
      };
      for (std::uint32_t start = 0; start < text.size(); ++start) {
        std::uint32_t codons = 0;
        while (is_open(start + 3 * codons)) ++codons;
        if (codons >= least && (start < 3 || !is_open(start - 3))) expected.insert({strand, start, codons});
      }
    }
    std::vector<OpenFrame> frames;
    find_open_frames(strands, least, frames);
    ASSERT_EQ(frames.size(), expected.size());
    for (const auto [strand, start, codons] : frames) ASSERT_TRUE(expected.contains({strand, start, codons}));
  }
}

}  // namespace
}  // namespace ncdseq::engines::dna
