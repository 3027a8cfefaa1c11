// Cuts a lane of queries into portions that any rank can parse. A plain or BGZF file of single reads is cut by offset
// and read by the rank. Other input can only be read from its start, so a portion carries its text,
// or leaves it in a scratch file if it holds a very long record.
#pragma once

#include <memory>

#include "ncdseq/sequence/extent.hpp"
#include "ncdseq/sequence/query_reader.hpp"
#include "ncdseq/support/watch.hpp"

namespace ncdseq::sequence {

struct Portion {
  enum class Form : std::uint8_t { kText, kPlainFile, kBgzfFile };

  Form form = Form::kText;
  Extent extent{};  ///< Whoever reads the text takes its sums.
  std::array<bool, 2> is_fastq{};
  std::vector<std::string> texts{};        ///< Of each file, as `kText`.
  FileStamp stamp{};                       ///< Of the file, otherwise.
  std::vector<std::string> spill_paths{};  ///< Of each file, where the text that comes before `texts` lies, if any.
  NCDSEQ_FIELDS(form, extent, is_fastq, texts, stamp, spill_paths)
};

/// The most that a portion should hold. A cutter takes off what it used, as far as it knows.
struct Allowance {
  double queries = 0;
  double bases = 0;

  [[nodiscard]] bool is_spent() const { return queries < 1 || bases < 1; }
};

/// Offsets rise through a lane, and are the same whenever the same files are cut.
class LaneCutter {
 public:
  struct Options {
    Range file_bytes{0, UINT64_MAX};     ///< Only the queries that start there, in the first file as it lies on disk.
    std::function<bool()> keeps_next{};  ///< If given, it is asked once for each query from the lane's start.
    std::function<void()> on_progress{};
    /// Before a record grows very large, this is called to refuse any fault in the lane.
    std::function<void()> check_lane{};
    std::string spill_prefix{};  ///< Of the paths of scratch files, which all ranks must see.
  };
  static std::unique_ptr<LaneCutter> open(const QueryFiles& files, std::size_t lane, Options options);
  virtual ~LaneCutter() = default;

  /// Of the next query, or `Extent::kEndOfLane`.
  [[nodiscard]] virtual std::uint64_t offset() = 0;
  /// Whether all queries within `Options::file_bytes` are cut.
  [[nodiscard]] virtual bool is_done() = 0;
  /// About where in the first file that offset lies.
  [[nodiscard]] virtual double file_offset() = 0;
  /// One query at least, and none from `limit` on.
  virtual Portion cut(Allowance& allowance, std::uint64_t limit) = 0;
  virtual void skip_to(std::uint64_t offset) = 0;
  /// Moves on likewise, and takes the sums of what it passes.
  virtual Extent sum_to(std::uint64_t offset) = 0;
};

/// Gives a portion's queries to `take`, and returns its extent with the sums. Faults are numbered within the portion.
Extent parse_portion(const QueryFiles& files, const Portion& portion, const std::function<void(Query&&)>& take);

}  // namespace ncdseq::sequence
