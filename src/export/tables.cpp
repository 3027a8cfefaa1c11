#include "ncdseq/export/tables.hpp"

namespace ncdseq::exports {
namespace {

constexpr int kDistanceDecimals = 6;
constexpr int kConfidenceDecimals = 4;

}  // namespace

void write_calls(const store::ResultReader& result, double min_confidence, TextOutput& out) {
  const labels::Labels& labels = result.catalogue().labels;
  out.write("id\tlength\tdistance");
  for (const auto& column : labels.columns) out.print("\t{0}\t{0}_confidence", column);
  out.write("\tfile\n");
  result.for_each({.hits = false}, [&](neighbours::Rows& rows) {
    rows.withhold_below(min_confidence);
    for (std::size_t query = 0, cell = 0; query < rows.size(); ++query) {
      out.print("{}\t{}\t", rows.ids[query], rows.length(query));
      out.number(rows.distances[query], kDistanceDecimals);
      for (const std::size_t end = cell + labels.columns.size(); cell < end; ++cell) {
        out.write("\t");
        out.write(labels.name(rows.calls[cell]));
        out.write("\t");
        if (rows.calls[cell] != labels::kNone) out.number(rows.confidences[cell], kConfidenceDecimals);
      }
      out.print("\t{}\n", result.query_files()[rows.files[query]].path);
    }
  });
}

void write_hits(const store::ResultReader& result, TextOutput& out) {
  const reference::ReferenceNames names(result.catalogue());
  const std::size_t k = result.shape().k;
  out.write("query\tplace\treference\tdistance\tstrand\n");
  result.for_each({.calls = false}, [&](const neighbours::Rows& rows) {
    for (std::size_t hit = 0; hit < rows.hit_references.size(); ++hit) {
      if (rows.hit_references[hit] < 0) continue;
      out.print("{}\t{}\t{}\t", rows.ids[hit / k], hit % k + 1, names(rows.hit_references[hit]));
      out.number(rows.hit_distances[hit], kDistanceDecimals);
      out.write(rows.hit_reversed[hit] != 0 ? "\t-\n" : "\t+\n");
    }
  });
}

void write_manifest(const reference::Catalogue& catalogue, TextOutput& out) {
  const reference::ReferenceNames names(catalogue);
  const auto classes = catalogue.classes();
  out.write("reference\tfile\trecord\tstart\tend\tclass\n");
  for (const reference::Segment& segment : catalogue.segments) {
    const reference::Record& record = catalogue.records[segment.record];
    for (auto reference = segment.first_reference; reference < segment.first_reference + segment.count; ++reference) {
      const std::uint64_t start = segment.start_of(reference);
      out.print("{}\t{}\t{}\t{}\t{}\t{}\n", names(reference), catalogue.files[record.file].path, record.id, start,
                start + segment.length, catalogue.labels.name(classes[segment.record]));
    }
  }
}

}  // namespace ncdseq::exports
