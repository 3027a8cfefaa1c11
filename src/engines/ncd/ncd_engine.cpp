// Normalized compression distance, by gzip, bzip2 or lzma: every piece is compressed with every reference.

#include <algorithm>
#include <cmath>

#include "engines/indexers.hpp"
#include "engines/ncd/gzip/deflate_format.hpp"
#include "engines/ncd/ncd_scorer.hpp"
#include "ncdseq/support/error.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::engines {
namespace {

using calls::QueryClass;
using database::Method;
using runtime::Workload;

/// A pair costs the bases of its two texts, and this.
constexpr double kPairOverheadBases = 100;
constexpr std::size_t kMostStripPieces = 1024;
constexpr std::uint64_t kMostStripBases = 1 << 19;

std::uint64_t thread_bytes(Method method) { return (method == Method::kLzma ? 48 : 16) << 20; }

/// zlib's window, bzip2's block at level 9, and xz's dictionary at preset 6.
std::uint64_t reach_of(Method method) {
  return method == Method::kGzip ? gzip::kWindowBytes : method == Method::kBzip2 ? 900'000 : 8 << 20;
}

class NcdEngine final : public Engine {
 public:
  NcdEngine(std::shared_ptr<store::Database> opened, const EngineOptions& options)
      : Engine(std::move(opened), options),
        method_(database().method),
        window_(catalogue().sampling.fragment_length),
        base_count_(catalogue().base_count()),
        references_(database().layout),
        width_(NcdScorer(method_, references_, options).width()) {}

  // The last window ends with the mate, so that it is full and no base is left out.
  void cut(std::span<const std::uint32_t> mates, std::vector<calls::Piece>& pieces) const override {
    for (std::uint8_t mate = 0; mate < static_cast<std::uint8_t>(mates.size()); ++mate) {
      const std::uint32_t length = piece_length(mates[mate]);
      for (std::uint32_t start = 0; start < mates[mate]; start += length)
        pieces.push_back({mate, false, std::min(start, mates[mate] - length), length});
    }
  }

  [[nodiscard]] std::unique_ptr<Scorer> make_scorer(std::size_t /*thrift*/) const override {
    return std::make_unique<NcdScorer>(method_, references_, options());
  }

  [[nodiscard]] double cost(Workload load, Range references) const override {
    const auto pieces = static_cast<double>(load.rows);
    return static_cast<double>(references.size()) * (static_cast<double>(load.letters) + pieces * kPairOverheadBases) +
           pieces * static_cast<double>(references_.bases_in(references));
  }

  // A scorer prepares a tile's pieces and references anew, which only wide and tall tiles repay.
  [[nodiscard]] std::size_t strip_height(std::span<const std::uint32_t> lengths, double tile_cost) const override {
    const Range wide{0, std::min(references_.count(), 16 * width_)};
    Workload load;
    while (load.rows < std::min(lengths.size(), kMostStripPieces)) {
      load += {1, lengths[load.rows]};
      if (load.rows % width_ == 0 && (load.letters >= kMostStripBases || cost(load, wide) >= tile_cost)) break;
    }
    return load.rows;
  }

  // Preparing a strip takes gzip as long as some tens of references, so a narrower tile would save a thread no time.
  [[nodiscard]] std::uint64_t tile_end(Workload load, Range references, double tile_cost) const override {
    const std::uint64_t least_width = method_ == Method::kGzip ? 256 : 1;
    constexpr double kMostSeconds = 0.25;
    const double most_cost = kMostSeconds / usual_seconds_per_cost();
    return longest_fitting_end(references, references.size(), [&](Range run) {
      return cost(load, run) <= (run.size() <= least_width ? std::max(tile_cost, most_cost) : tile_cost);
    });
  }

  [[nodiscard]] std::uint64_t least_chunk_rows() const override { return kMostStripPieces; }

  [[nodiscard]] std::vector<MemoryNeeds> memory_needs(std::size_t /*nodes*/) const override {
    return {{catalogue_bytes(catalogue()), thread_bytes(method_)}};
  }

  // Scores ever more references until the clock can tell.
  [[nodiscard]] double seconds_per_cost(std::span<const calls::PieceText> examples) const override {
    constexpr double kEnoughSeconds = 0.002;
    constexpr std::uint64_t kMostTimed = 2048;
    if (examples.empty()) return usual_seconds_per_cost();
    NcdScorer scorer(method_, references_, options());
    examples = examples.first(std::min(examples.size(), width_));
    Workload load;
    for (const auto& example : examples) load += {1, example.bases.size()};
    const Range timed{0, std::min(references_.count(), kMostTimed)};
    double earlier_seconds = INFINITY;
    double earlier_cost = 0;
    for (double wanted = 1e4;; wanted *= 4) {
      const Range references{0, tile_end(load, timed, wanted)};
      const double actual = cost(load, references);
      if (actual > wanted && references != timed && earlier_cost > 0) continue;
      const double seconds = scorer.time(examples, references);
      // The difference between two runs leaves out what a compressor spends on its queries.
      const bool grew = actual > earlier_cost;
      if (grew && seconds > kEnoughSeconds && seconds > 2 * earlier_seconds)
        return (seconds - earlier_seconds) / (actual - earlier_cost);
      if (seconds > 100 * kEnoughSeconds || (!grew && wanted > 8 * actual)) return seconds / actual;
      earlier_seconds = seconds;
      earlier_cost = actual;
    }
  }

  // NCD only tells sequences of like length apart.
  void check_length(std::uint64_t median) const override {
    warn_beyond_reach(piece_length(median));
    constexpr std::uint64_t kFarLonger = 10;
    if (median * (window_ == 0 ? kFarLonger : 2) > mean_reference_length()) return;
    log::warning(
        "the queries (median {} bases) are far shorter than the references ({} bases), so calls will be poor: rebuild "
        "the database with --sampling {} --fragment-length {}",
        median, mean_reference_length(), window_ == 0 ? "fragments" : catalogue().sampling.settings()["sampling"],
        median);
  }

  [[nodiscard]] std::optional<QueryClass> class_of(calls::MateLengths mates) const override {
    if (window_ == 0) return QueryClass{};
    std::uint64_t pieces = 0;
    for (const std::uint32_t length : mates) pieces += length == 0 ? 0 : (length - 1) / piece_length(length) + 1;
    return QueryClass{pieces <= 1 ? 1U : pieces == 2 ? 2U : pieces <= 7 ? 4U : 12U, window_};
  }

  // Single reads or genes under gzip, and pairs or the slow compressors where that costs a build little.
  [[nodiscard]] std::vector<QueryClass> usual_classes() const override {
    constexpr double kMostSeconds = 3;
    std::vector<QueryClass> classes;
    // Whole genomes are slow, and as a rule a mistake that `classify` warns of.
    if (mean_reference_length() > engines::gzip::kWindowBytes) return classes;
    for (std::uint32_t pieces = 1; pieces <= (window_ > 0 ? 2 : 1); ++pieces) {
      const std::uint64_t rows = pieces * probe_design({pieces, window_}).probes;
      const double seconds = cost({rows, rows * mean_reference_length()}, columns()) * usual_seconds_per_cost();
      if (seconds <= kMostSeconds || (pieces == 1 && method_ == Method::kGzip)) classes.push_back({pieces, window_});
    }
    return classes;
  }

  // Enough for a few per cent of calibration error, and fewer where each costs much. NCD cannot tell a shuffled read
  // from a real one, so many decoys would just lower all confidence.
  [[nodiscard]] ProbeDesign probe_design(QueryClass query_class) const override {
    const auto references = static_cast<double>(references_.count());
    const double affordable_bases = method_ == Method::kGzip ? 8e9 : 1e8;
    const double most =
        std::min({512.0, references / 3, 1.5e7 / references, affordable_bases / static_cast<double>(base_count_)});
    return {static_cast<std::size_t>(std::max(96.0, most / std::cbrt(query_class.pieces))), 16, 0.06};
  }

  [[nodiscard]] bool keeps_forward() const override { return options().wants_forward_too; }

 private:
  // A reference's bases meet those of the query that lie within the compressor's reach. Homologues lie a query's length
  // apart.
  void warn_beyond_reach(std::uint64_t query_length) const {
    const std::uint64_t reach = reach_of(method_);
    const std::string name = database::name_of(method_);
    const std::string advice =
        fmt::format("--compressor dna has no such limit{}", method_ == Method::kGzip ? ", and lzma's is 8 Mbp" : "");
    if (query_length >= reach) {
      return log::warning(
          "{} looks back only {} bases, and a typical query has {}: even equal sequences of that length get a distance "
          "near 1. {}",
          name, with_commas(reach), with_commas(query_length), advice);
    }
    std::uint64_t too_long = 0;
    if (window_ == 0)
      too_long = std::ranges::count_if(database::whole_lengths(catalogue().segments),
                                       [&](std::uint64_t length) { return length >= reach; });
    if (window_ >= reach) too_long = references_.count();
    if (too_long == 0) return;
    log::warning(
        "{} looks back only {} bases, and {} of the {} references are longer: the rest of such a sequence is compared "
        "with nothing, and makes it seem far from all others. {}",
        name, with_commas(reach), with_commas(too_long), with_commas(references_.count()), advice);
  }

  /// Against fragments, a mate of twice their length or more is cut into windows.
  [[nodiscard]] std::uint32_t piece_length(std::uint32_t mate) const {
    return window_ > 0 && mate >= 2 * window_ ? window_ : mate;
  }
  [[nodiscard]] std::uint64_t mean_reference_length() const { return base_count_ / references_.count(); }
  /// For 126-base reads, from docs/performance.md.
  [[nodiscard]] double usual_seconds_per_cost() const {
    const double one_strand = method_ == Method::kGzip ? 1.6e-10 : method_ == Method::kBzip2 ? 1.4e-8 : 4e-8;
    return one_strand * (options().both_strands ? 2 : 1);
  }

  Method method_;
  std::uint32_t window_;
  std::uint64_t base_count_;
  database::PackedReferences references_;
  std::uint64_t width_;
};

class NcdIndexer final : public Indexer {
 public:
  explicit NcdIndexer(Method method) : method_(method) {}

  [[nodiscard]] bool takes_whole_genomes() const override { return false; }

  [[nodiscard]] calls::Rule settle_rule(std::optional<calls::Rule> asked) const override {
    if (asked == calls::Rule::kPosterior)
      refuse("--rule posterior weighs code lengths, which only --compressor dna gives");
    return asked.value_or(calls::Rule::kNearest);
  }

  [[nodiscard]] IndexPlan plan(const store::Database& draft) const override {
    // Roughly, for references of a read's length.
    const double seconds_per_base = method_ == Method::kGzip ? 1e-8 : 5e-7;
    return {.memory = {0, thread_bytes(method_)},
            .core_seconds = seconds_per_base * static_cast<double>(draft.catalogue.base_count())};
  }

  [[nodiscard]] IndexPass plan_pass(const store::Database& draft, std::size_t /*pass*/,
                                    std::span<const std::string> /*earlier*/) const override {
    const std::uint64_t bases_each = method_ == Method::kGzip ? 4 << 20 : 1 << 19;  // Well under a second.
    std::vector<Range> ranges;
    std::uint64_t bases = bases_each;
    const auto& segments = draft.catalogue.segments;
    database::for_each_reference(segments, {0, draft.catalogue.reference_count()},
                                 [&](std::uint64_t reference, std::size_t segment) {
                                   if (bases >= bases_each) {
                                     ranges.push_back({reference, reference});
                                     bases = 0;
                                   }
                                   ++ranges.back().end;
                                   bases += segments[segment].length;
                                 });
    IndexPass pass{"compressing references", {}};
    for (const Range range : ranges) pass.tasks.push_back(pack(range));
    return pass;
  }

  // C(y) of each reference. Those that the draft has from an earlier database are not computed again.
  [[nodiscard]] Bytes index(const database::PackedReferences& references, std::size_t /*pass*/,
                            std::string_view task) const override {
    const auto range = unpacked<Range>(task);
    const auto compressor = make_compressor(method_);
    const auto known = references.sizes(range);
    std::vector<std::uint32_t> sizes(known.begin(), known.end());
    database::Texts texts;
    for (auto first = sizes.begin(); (first = std::find(first, sizes.end(), 0)) != sizes.end();) {
      const auto last = std::find_if(first, sizes.end(), [](std::uint32_t size) { return size != 0; });
      references.unpack({range.begin + (first - sizes.begin()), range.begin + (last - sizes.begin())}, texts);
      compressor->sizes(texts.each, {first, last});
      first = last;
    }
    references.release(range);
    return Bytes(bytes_of<std::uint32_t>(sizes));
  }

  [[nodiscard]] std::shared_ptr<Engine> open(std::shared_ptr<store::Database> database,
                                             const EngineOptions& options) const override {
    return std::make_shared<NcdEngine>(std::move(database), options);
  }

 private:
  Method method_;
};

}  // namespace

std::unique_ptr<Indexer> ncd_indexer(Method method) { return std::make_unique<NcdIndexer>(method); }

}  // namespace ncdseq::engines
