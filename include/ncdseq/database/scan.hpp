#pragma once

// A reference file is read once, into a scratch file of packed bases that sampling then draws from.

#include <cstdint>
#include <string>
#include <vector>

#include "ncdseq/database/packed_bases.hpp"
#include "ncdseq/sequence/input.hpp"

namespace ncdseq::database {

struct ScannedRecord {
  std::string id;
  std::string description;
  std::uint64_t length = 0;
  std::uint64_t digest = 0;
  std::uint64_t first_base = 0;
  NCDSEQ_FIELDS(id, description, length, digest, first_base)
};

struct Scan {
  std::vector<ScannedRecord> records;
  std::vector<OddRun> odd;
  NCDSEQ_FIELDS(records, odd)
};

/// Writes a sealed file that starts with the packed bases of `source` and ends with their `Scan`.
void scan_file(const sequence::Source& source, const std::string& scan_path);

Scan read_scan(const std::string& scan_path);
/// Without reading them.
std::uint64_t count_scanned_records(const std::string& scan_path);

}  // namespace ncdseq::database
