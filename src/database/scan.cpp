#include "ncdseq/database/scan.hpp"

#include <deque>
#include <ranges>

#include "ncdseq/labels/lineage.hpp"
#include "ncdseq/sequence/reader.hpp"
#include "ncdseq/support/hash.hpp"
#include "ncdseq/support/sealed_file.hpp"

namespace ncdseq::database {
namespace {

/// Writes a record's bases as they come, so that a chromosome is never held.
class RecordPacker {
 public:
  RecordPacker(SealedWriter& out, std::vector<OddRun>& odd) : out_(out), odd_(odd) {}

  void add(std::string_view bases) {
    hash_.add(bases);
    waiting_ += bases;
    write(waiting_.size() / 4 * 4);
  }

  ScannedRecord finish(const sequence::Record& record) {
    add(record.bases);
    write(waiting_.size());
    return {record.id, record.description, std::exchange(length_, 0), hash_.finish(),
            std::exchange(first_base_, 4 * out_.size())};
  }

 private:
  void write(std::size_t count) {
    const std::size_t earlier = odd_.size();
    out_.write(pack_bases(std::string_view(waiting_).substr(0, count), first_base_ + length_, odd_));
    if (length_ > 0 && earlier > 0 && odd_.size() > earlier) join_runs_at(earlier);
    length_ += count;
    waiting_.erase(0, count);
  }

  void join_runs_at(std::size_t place) {
    OddRun& before = odd_[place - 1];
    if (before.position + before.length != odd_[place].position || before.letter != odd_[place].letter) return;
    before.length += odd_[place].length;
    odd_.erase(odd_.begin() + static_cast<std::ptrdiff_t>(place));
  }

  SealedWriter& out_;
  std::vector<OddRun>& odd_;
  RunningHash hash_;
  std::string waiting_;  // For a byte to fill.
  std::uint64_t first_base_ = 0;
  std::uint64_t length_ = 0;
};

std::string_view packed_scan(const MappedFile& file) {
  const std::string_view content = sealed_content(file);
  return content.substr(unpacked<std::uint64_t>(content.substr(content.size() - sizeof(std::uint64_t))));
}

}  // namespace

void scan_file(const sequence::Source& source, const std::string& scan_path) {
  SealedWriter out(scan_path);
  std::vector<OddRun> odd;
  RecordPacker packer(out, odd);
  sequence::Reader reader(source);
  reader.divert_long_records([&](std::string_view bases) { packer.add(bases); });
  std::deque<char> records;  // Packed, and never held twice: it is not yet known whether memory has room for them all.
  for (sequence::Record record; reader.next(record);) {
    // Only a lineage is of use later, and the descriptions of a large collection would fill memory.
    if (!labels::may_hold_lineage(record.id, record.description)) record.description.clear();
    records.append_range(pack(packer.finish(record)));
  }
  const std::uint64_t start = out.size();
  out.write(pack(reader.records_read()));
  for (const auto part : records | std::views::chunk(1 << 16)) out.write(std::ranges::to<std::string>(part));
  out.write(pack(odd, start));
  out.seal(Durability::kRemade);
}

Scan read_scan(const std::string& scan_path) { return unpacked<Scan>(packed_scan(MappedFile(scan_path))); }

std::uint64_t count_scanned_records(const std::string& scan_path) {
  return unpacked<std::uint64_t>(packed_scan(MappedFile(scan_path)));
}

}  // namespace ncdseq::database
