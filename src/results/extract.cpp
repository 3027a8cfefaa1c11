#include "ncdseq/results/extract.hpp"

#include <algorithm>
#include <filesystem>

#include "ncdseq/results/taxon_tree.hpp"
#include "ncdseq/sequence/files.hpp"
#include "ncdseq/sequence/query_files.hpp"
#include "ncdseq/sequence/verbatim_reader.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/output.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::results {
namespace {

/// The taxa that were asked for.
class TaxonChoice {
 public:
  TaxonChoice(const store::ResultReader& result, const std::vector<std::string>& typed)
      : labels_(result.catalogue().labels), taxids_(assign_taxids(labels_)), is_chosen_(labels_.taxa.size()) {
    for (const std::string& word : typed) {
      if (lower_case(word) == "unclassified" || word == "0") {
        takes_unclassified_ = true;
      } else if (const auto taxa = find(word); !taxa.empty()) {
        for (const labels::TaxonId taxon : taxa) is_chosen_[taxon] = true;
      } else if (lower_case(word) == "root" || word == "1") {
        takes_classified_ = true;
      } else {
        std::vector<std::string> names(labels_.taxa.size());
        std::ranges::transform(labels_.taxa, names.begin(), &labels::Taxon::name);
        refuse("--taxon {}: the references of {} have no such name or taxid{}", word, result.path(),
               suggestion(word, names));
      }
    }
  }

  /// A call comes with those above it.
  [[nodiscard]] bool takes(std::span<const labels::TaxonId> calls) const {
    const bool is_classified = analysis::deepest_call(calls, analysis::at_or_below(labels_, 0)) != labels::kNone;
    return (is_classified ? takes_classified_ : takes_unclassified_) ||
           std::ranges::any_of(calls,
                               [&](labels::TaxonId taxon) { return taxon != labels::kNone && is_chosen_[taxon]; });
  }

 private:
  /// A name may recur down one lineage, as GTDB's placeholders do. Namesakes elsewhere need a taxid.
  [[nodiscard]] std::vector<labels::TaxonId> find(const std::string& word) const {
    const auto taxid = parse_number<std::uint32_t>(word);
    const std::string name = lower_case(trim(word));
    std::vector<labels::TaxonId> found;
    std::vector<std::string> choices;
    for (labels::TaxonId taxon = 0; taxon < std::ssize(labels_.taxa); ++taxon) {
      const labels::Taxon& each = labels_.taxa[taxon];
      if (taxids_[taxon] != taxid && lower_case(each.name) != name) continue;
      labels::TaxonId above = each.parent;
      while (above != labels::kNone && !std::ranges::contains(found, above)) above = labels_.taxa[above].parent;
      if (above != labels::kNone) continue;
      found.push_back(taxon);
      choices.push_back(fmt::format("{} for the {}{}{}", taxids_[taxon], labels_.columns[each.column],
                                    each.parent == labels::kNone ? "" : " in ", labels_.name(each.parent)));
    }
    if (found.size() > 1)
      refuse("--taxon {}: several taxa have that name. Give a taxid: {}", word, join(choices, "; "));
    return found;
  }

  const labels::Labels& labels_;
  std::vector<std::uint32_t> taxids_;
  std::vector<bool> is_chosen_;
  bool takes_unclassified_ = false;
  bool takes_classified_ = false;
};

sequence::QueryFiles query_files_of(const store::ResultReader& result, const std::vector<std::string>& moved) {
  const store::Provenance& provenance = result.provenance();
  if (!provenance.setting("shard").empty()) refuse("{} is a shard: merge the shards first", result.path());
  if (!provenance.setting("subsample").empty())
    refuse("{} has calls for only a subsample of the reads: classify them all", result.path());
  sequence::QueryFiles files = result.lanes();
  if (!moved.empty()) {
    const auto paths = sequence::find_query_files(moved, files.pairing);
    if (paths.size() != files.sources.size())
      refuse("--query: {} was made from {} files, not {}", result.path(), files.sources.size(), paths.size());
    files.sources.assign(paths.begin(), paths.end());
    return files;
  }
  for (const sequence::Source& file : files.sources) {
    if (is_stream(file.path) || !std::filesystem::exists(file.path))
      refuse("{}: its reads were in {}, which is not there now: give them with --query", result.path(), file.path);
  }
  return files;
}

/// Reads the query files in step with the result's rows, and refuses any that are not the ones it was made from.
class OriginalReads {
 public:
  OriginalReads(const store::ResultReader& result, sequence::QueryFiles files)
      : result_(result), files_(std::move(files)) {}

  const sequence::VerbatimReader& read(const calls::Rows& rows, std::size_t row) {
    pass_lanes_before(files_.lane_of(rows.files[row]));
    if (!reader().next(query_)) refuse_lane(fmt::format("it ends before read {}", rows.ids[row]));
    if (query_.id != rows.ids[row] || query_.mates[0].size() != rows.lengths[2 * row])
      refuse_lane(fmt::format("it has {} ({} bases) for {} ({})", query_.id, query_.mates[0].size(), rows.ids[row],
                              rows.lengths[2 * row]));
    return reader();
  }
  [[nodiscard]] std::size_t mates() const { return query_.mates.size(); }
  void finish() { pass_lanes_before(files_.lane_count()); }

 private:
  sequence::VerbatimReader& reader() { return reader_ ? *reader_ : reader_.emplace(files_, lane_); }

  void pass_lanes_before(std::size_t lane) {
    for (; lane_ < lane; ++lane_, reader_.reset()) {
      if (reader().next(query_)) refuse_lane(fmt::format("read {} has no call", query_.id));
      const auto& extents = result_.query_record().extents;
      const auto extent = std::ranges::find(extents, lane_, &sequence::Extent::lane);
      if (extent != extents.end() && extent->sums != reader().sums()) refuse_lane("its text has another checksum");
    }
  }

  [[noreturn]] void refuse_lane(const std::string& cause) const {
    const auto lane = files_.lane(lane_);
    refuse("{}{} is not what {} was made from: {}", lane[0].name, lane.size() > 1 ? " or " + lane[1].name : "",
           result_.path(), cause);
  }

  const store::ResultReader& result_;
  sequence::QueryFiles files_;
  std::size_t lane_ = 0;
  std::optional<sequence::VerbatimReader> reader_;
  sequence::Query query_;
};

class ReadOutput {
 public:
  explicit ReadOutput(const std::string& path) : out(path) {
    if (sequence::has_bam_suffix(path)) refuse("{}: reads are written as FASTQ or FASTA, and not as BAM", path);
  }

  void write(std::string_view record, const std::string& source) {
    if (std::exchange(marker_, record[0]) == (record[0] == '>' ? '@' : '>'))
      refuse("{}: FASTA and FASTQ reads cannot share an output: classify such files apart", source);
    out.write(record);
    if (!record.ends_with('\n')) out.write("\n");
  }

  TextOutput out;

 private:
  char marker_ = 0;
};

}  // namespace

void extract_reads(const ExtractOptions& options) {
  const store::ResultReader result(options.result);
  const TaxonChoice choice(result, options.taxa);
  const sequence::QueryFiles files = query_files_of(result, options.queries);
  const bool has_pairs = files.has_mates(0);
  const bool is_mixed = has_pairs && !files.has_mates(files.lane_count() - 1);
  if (!options.mates.empty() && !has_pairs) refuse("--mates: {} was made from single reads", result.path());
  if (is_mixed && options.singles.empty())
    refuse("{} was made from both pairs and single reads: add --singles with a file for the latter", result.path());
  if (!is_mixed && !options.singles.empty())
    refuse("--singles: {} was not made from both pairs and single reads", result.path());
  OriginalReads originals(result, files);
  std::deque<ReadOutput> outputs;
  outputs.emplace_back(options.output);
  if (!options.mates.empty()) outputs.emplace_back(options.mates);
  const std::size_t mate_outputs = outputs.size();
  if (is_mixed) outputs.emplace_back(options.singles);

  const std::size_t width = result.shape().label_columns;
  std::uint64_t written = 0;
  result.for_each({.hits = false}, [&](calls::Rows& rows) {
    rows.withhold_below(options.min_confidence);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const sequence::VerbatimReader& reader = originals.read(rows, row);
      if (choice.takes(std::span(rows.calls).subspan(row * width, width)) == options.excludes) continue;
      ++written;
      for (std::size_t mate = 0; mate < originals.mates(); ++mate) {
        ReadOutput& output = is_mixed && originals.mates() == 1 ? outputs.back() : outputs[mate % mate_outputs];
        output.write(reader.text_of(mate), files.sources[rows.files[row]].name);
      }
    }
  });
  originals.finish();
  for (ReadOutput& each : outputs) each.out.close();
  for (ReadOutput& each : outputs) each.out.finish();
  log::note("wrote {} of {} {}", with_commas(written), with_commas(result.shape().queries),
            is_mixed    ? "pairs and single reads"
            : has_pairs ? "pairs"
                        : "reads");
}

}  // namespace ncdseq::results
