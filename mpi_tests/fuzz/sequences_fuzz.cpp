#include "ncdseq/labels/lineage.hpp"
#include "ncdseq/sequence/query_reader.hpp"
#include "target.hpp"

void ncdseq::parse(std::string_view bytes) {
  const MemoryFile file(bytes);
  sequence::Reader reader(file.path());
  for (sequence::Record record; reader.next(record);) {
    promise(record.bases.find_first_not_of("ACGTRYSWKMBDHVN") == std::string::npos);
    promise(record.id.find_first_of(std::string_view(" \t\r\n\0", 5)) == std::string::npos);
    labels::lineage_in_header(record.id, record.description);
  }
  sequence::LaneReader pairs({{file.path()}, sequence::Pairing::kInterleaved}, 0);
  for (sequence::Query query; pairs.next(query);) promise(query.mates.size() == 2);
  sequence::check_pairing({{file.path(), file.path()}});
}
