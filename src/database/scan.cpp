#include "ncdseq/database/scan.hpp"

#include "ncdseq/labels/lineage.hpp"
#include "ncdseq/sequence/reader.hpp"
#include "ncdseq/support/hash.hpp"
#include "ncdseq/support/sealed_file.hpp"

namespace ncdseq::database {

void scan_file(const sequence::Source& source, const std::string& scan_path) {
  SealedWriter out(scan_path);
  Scan scan;
  sequence::Reader reader(source);
  for (sequence::Record record; reader.next(record);) {
    // Only a lineage is of use later, and the descriptions of a large collection would fill memory.
    if (!labels::may_hold_lineage(record.id, record.description)) record.description.clear();
    const std::uint64_t first_base = 4 * out.size();
    scan.records.push_back({record.id, record.description, record.bases.size(), hash_bytes(record.bases), first_base});
    out.write(pack_bases(record.bases, first_base, scan.odd));
  }
  out.write(pack(scan, out.size()));
  out.seal(Durability::kRemade);
}

Scan read_scan(const std::string& scan_path) {
  const MappedFile file(scan_path);
  const std::string_view content = sealed_content(file);
  return unpacked<Scan>(
      content.substr(unpacked<std::uint64_t>(content.substr(content.size() - sizeof(std::uint64_t)))));
}

}  // namespace ncdseq::database
