#include "ncdseq/sequence/cutter.hpp"

#include <fcntl.h>

#include <algorithm>

#include "ncdseq/support/file.hpp"
#include "sequence/framing.hpp"
#include "sequence/gunzip.hpp"
#include "sequence/record_stream.hpp"
#include "sequence/seekable.hpp"

namespace ncdseq::sequence {
namespace {

/// Reads a lane from its start and counts its records, which keeps mates in step. Offsets are in the first file's text.
class StreamCutter final : public LaneCutter {
 public:
  StreamCutter(const QueryFiles& files, std::size_t lane, Options options)
      : lane_(lane),
        records_in_query_(files.pairing_of(lane) == Pairing::kInterleaved ? 2 : 1),
        options_(std::move(options)),
        file_size_(FileStamp::of(files.lane(lane)[0].path).size) {
    for (const Source& source : files.lane(lane)) streams_.emplace_back(source.path, options_.check_lane);
    while (!streams_[0].is_at_end() && file_offset() < static_cast<double>(options_.file_bytes.begin)) pass_query();
  }

  std::uint64_t offset() override {
    return std::ranges::all_of(streams_, &RecordStream::is_at_end) ? Extent::kEndOfLane : streams_[0].offset();
  }
  bool is_done() override {
    return offset() == Extent::kEndOfLane || file_offset() >= static_cast<double>(options_.file_bytes.end);
  }
  double file_offset() override {
    return streams_[0].is_at_end() ? static_cast<double>(file_size_) : streams_[0].file_offset();
  }

  Portion cut(Allowance& allowance, std::uint64_t limit) override {
    Portion portion{.extent = {lane_, {offset(), 0}}, .texts = std::vector<std::string>(streams_.size())};
    portion.spill_paths.resize(streams_.size());
    const std::function<void(std::size_t)> spill_part = [&](std::size_t file) { spill(portion, file); };
    do {
      const bool is_kept = pass_query(
          [&](std::size_t file, std::string_view record, bool is_wanted) {
            if (!is_wanted) return portion.extent.sums[file].add(record);
            portion.texts[file] += record;
            allowance.bases -= share_of_bases(streams_[file].is_fastq()) * static_cast<double>(record.size());
            // Summing a whole text is quicker, but the sum must take the records in order.
            if (options_.keeps_next) portion.extent.sums[file].add(record);
          },
          spill_part);
      allowance.queries -= is_kept ? 1 : 0;
    } while (!allowance.is_spent() && offset() < limit && !is_done());
    portion.extent.offsets.end = offset();
    for (std::size_t file = 0; file < streams_.size(); ++file) {
      if (!options_.keeps_next) portion.extent.sums[file].add(portion.texts[file]);
      portion.is_fastq[file] = streams_[file].is_fastq();
    }
    return portion;
  }

  void skip_to(std::uint64_t end) override {
    while (offset() < end) pass_query();
  }

  Extent sum_to(std::uint64_t end) override {
    Extent extent{lane_, {offset(), 0}};
    while (offset() < end)
      pass_query([&](std::size_t file, std::string_view record, bool /*is_wanted*/) { extent.sums[file].add(record); });
    extent.offsets.end = offset();
    return extent;
  }

 private:
  void spill(Portion& portion, std::size_t file) const {
    std::string& path = portion.spill_paths[file];
    const int mode = path.empty() ? O_TRUNC : O_APPEND;
    path = fmt::format("{}{}-{}-{}", options_.spill_prefix, lane_, portion.extent.offsets.begin, file);
    File(path, O_WRONLY | O_CREAT | mode).write(portion.texts[file]);
    if (!options_.keeps_next) portion.extent.sums[file].add(portion.texts[file]);
    portion.texts[file].clear();
  }

  /// `on_part` is called after each part that `take` got of a very long record.
  template <class Take>
  bool pass_query(Take take, const std::function<void(std::size_t file)>& on_part = {}) {
    constexpr std::uint64_t kQueriesBetweenReports = 4096;
    if (++passed_ % kQueriesBetweenReports == 0 && options_.on_progress) options_.on_progress();
    const bool is_wanted = !options_.keeps_next || options_.keeps_next();
    for (std::size_t file = 0; file < streams_.size(); ++file) {
      const auto take_part = [&](std::string_view part) {
        take(file, part, is_wanted);
        if (is_wanted && on_part) on_part(file);
      };
      for (int record = 0; record < records_in_query_; ++record)
        take(file, streams_[file].take(std::cref(take_part)), is_wanted);
    }
    return is_wanted;
  }
  void pass_query() {
    pass_query([](std::size_t /*file*/, std::string_view /*record*/, bool /*is_wanted*/) {});
  }

  std::size_t lane_;
  int records_in_query_;
  Options options_;
  std::uint64_t file_size_;
  std::deque<RecordStream> streams_;
  std::uint64_t passed_ = 0;
};

Input::Text carried_text(const Portion& portion, std::size_t file) {
  const std::string& path = portion.spill_paths[file];
  return [spilled = path.empty() ? nullptr : std::make_shared<Gunzip>(File(path, O_RDONLY)),
          rest = std::string_view(portion.texts[file])]() mutable {
    const std::string_view text = spilled ? spilled->read() : "";
    return text.empty() ? std::exchange(rest, {}) : text;
  };
}

}  // namespace

std::unique_ptr<LaneCutter> LaneCutter::open(const QueryFiles& files, std::size_t lane, Options options) {
  const bool counts_records = files.has_mates(lane) || options.keeps_next;
  if (auto cutter = counts_records ? nullptr : open_offset_cutter(files.lane(lane)[0].path, lane, options.file_bytes))
    return cutter;
  return std::make_unique<StreamCutter>(files, lane, std::move(options));
}

Extent parse_portion(const QueryFiles& files, const Portion& portion, const std::function<void(Query&&)>& take) {
  Extent extent = portion.extent;
  const Source& first = files.lane(extent.lane)[0];
  std::vector<Input::Text> texts;
  texts.reserve(portion.texts.size() + 1);
  for (std::size_t file = 0; file < portion.texts.size(); ++file) texts.push_back(carried_text(portion, file));
  if (portion.form != Portion::Form::kText) texts.push_back(text_of(first.path, portion, extent.sums[0]));
  LaneReader reader(files, extent.lane, std::move(texts));
  for (Query query; reader.next(query);) take(std::move(query));
  for (std::size_t file = 0; file < reader.readers().size(); ++file) {
    const Reader& each = reader.readers()[file];
    if (each.records_read() > 0 && each.is_fastq() != portion.is_fastq[file])
      refuse("{}: FASTA and FASTQ records are mixed", each.name());
  }
  // Inodes may differ from one node to the next.
  const FileStamp stamp = portion.form == Portion::Form::kText ? portion.stamp : FileStamp::of(first.path);
  if (stamp.size != portion.stamp.size || stamp.modified_nanoseconds != portion.stamp.modified_nanoseconds)
    refuse("{}: the query file was changed during the run, or differs between nodes", first.name);
  return extent;
}

}  // namespace ncdseq::sequence
