#include "ncdseq/results/tables.hpp"

#include "ncdseq/analysis/bins.hpp"
#include "ncdseq/analysis/table.hpp"
#include "ncdseq/results/taxon_tree.hpp"
#include "ncdseq/support/error.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::results {
namespace {

constexpr int kDistanceDecimals = 6;
constexpr int kConfidenceDecimals = 4;
constexpr int kEmbeddingDecimals = 6;

void write_alignment(const calls::HitAlignment& alignment, const store::HitReferences& references, TextOutput& out) {
  constexpr int kIdentityDecimals = 4;
  if (alignment.bases == 0) return out.write("\t\t\t0\t");
  const auto [record, start] = references.locate(alignment.position);
  out.next_cell(record);
  out.print("\t{}\t{}\t", start, alignment.bases);
  out.number(alignment.identity(), kIdentityDecimals);
}

}  // namespace

void write_calls(const store::ResultReader& result, double min_confidence, TextOutput& out) {
  const labels::Labels& labels = result.catalogue().labels;
  const TaxonTree tree(labels, {});
  out.write("id\tlength\tdistance");
  for (const auto& column : labels.columns) {
    out.next_cell(column);
    out.next_cell(column + "_confidence");
  }
  out.write("\tfile\ttaxid\n");
  result.for_each({.hits = false}, [&](calls::Rows& rows) {
    rows.withhold_below(min_confidence);
    for (std::size_t query = 0, cell = 0; query < rows.size(); ++query) {
      out.cell(rows.ids[query]);
      out.print("\t{}\t", rows.length(query));
      out.number(rows.distances[query], kDistanceDecimals);
      for (const std::size_t end = cell + labels.columns.size(); cell < end; ++cell) {
        out.next_cell(labels.name(rows.calls[cell]));
        out.write("\t");
        if (rows.calls[cell] != labels::kNone) out.number(rows.confidences[cell], kConfidenceDecimals);
      }
      out.next_cell(result.query_files()[rows.files[query]].path);
      out.print("\t{}\n", tree.taxid_of(std::span(rows.calls).first(cell).last(labels.columns.size())));
    }
  });
}

void write_hits(const store::ResultReader& result, TextOutput& out) {
  const store::HitReferences references = result.hit_references();
  const std::size_t k = result.shape().k;
  if (result.is_neural()) log::warning("{}: a neural model finds no neighbours, so there are no hits", result.path());
  out.write("query\tplace\treference\tdistance\tstrand");
  out.write(result.shape().has_alignments ? "\trecord\tposition\taligned\tidentity\n" : "\n");
  result.for_each({.calls = false, .alignments = true}, [&](const calls::Rows& rows) {
    for (std::size_t hit = 0; hit < rows.hit_references.size(); ++hit) {
      if (rows.hit_references[hit] < 0) continue;
      out.cell(rows.ids[hit / k]);
      out.print("\t{}", hit % k + 1);
      out.next_cell(references.name(rows.hit_references[hit]));
      out.write("\t");
      out.number(rows.hit_distances[hit], kDistanceDecimals);
      out.write(rows.hit_reversed[hit] != 0 ? "\t-" : "\t+");
      if (result.shape().has_alignments) write_alignment(rows.alignment(hit), references, out);
      out.write("\n");
    }
  });
}

void write_bins(const store::ResultReader& result, double min_confidence, TextOutput& out) {
  const labels::Labels& labels = result.catalogue().labels;
  const TaxonTree tree(labels, {});
  analysis::Table table{
      {"file", "contigs", "bases", "call", "rank", "taxid", "support", "new_from", "nearest", "identity", "aligned"},
      {}};
  for (const auto& column : labels.columns) table.header.insert(table.header.end(), {column, column + "_support"});
  table.header.insert(table.header.end(), {"disagreeing_bases", "disagreeing_contigs"});
  const std::vector<analysis::Bin> bins = analysis::call_bins(result, min_confidence);
  // Mates are one query, of the first file.
  const sequence::QueryFiles lanes = result.lanes();
  for (std::size_t lane = 0; lane < lanes.lane_count(); ++lane) {
    const std::size_t file = lanes.first_file_of(lane);
    const analysis::Bin& bin = bins[file];
    const labels::TaxonId call = analysis::deepest_call(bin.calls, analysis::at_or_below(labels, 0));
    const bool is_called = call != labels::kNone;
    auto& row = table.rows.emplace_back(std::vector<analysis::Table::Cell>{
        result.query_files()[file].path, bin.contigs, bin.bases, std::string(labels.name(call)),
        is_called ? labels.columns[labels.taxa[call].column] : "", std::uint64_t{tree.taxid_of(call)},
        is_called ? bin.supports[labels.taxa[call].column] : NAN, bin.new_from ? labels.columns[*bin.new_from] : "",
        bin.nearest, bin.identity, bin.aligned});
    for (std::size_t column = 0; column < bin.calls.size(); ++column)
      row.insert(row.end(), {std::string(labels.name(bin.calls[column])), bin.supports[column]});
    row.insert(row.end(), {bin.disagreeing_bases, join(bin.disagreeing, " ")});
  }
  analysis::write_tsv(table, out);
}

void write_embeddings(const store::ResultReader& result, TextOutput& out) {
  const std::size_t width = result.shape().embedding_width;
  if (width == 0)
    refuse("{} has no embeddings: classify --model keeps them, unless given --no-embeddings", result.path());
  out.write("id");
  for (std::size_t i = 1; i <= width; ++i) out.print("\te{}", i);
  out.write("\n");
  result.for_each({.hits = false, .calls = false, .embeddings = true}, [&](const calls::Rows& rows) {
    for (std::size_t query = 0; query < rows.size(); ++query) {
      out.cell(rows.ids[query]);
      for (const float value : std::span(rows.embeddings).subspan(query * width, width)) {
        out.write("\t");
        out.number(value, kEmbeddingDecimals);
      }
      out.write("\n");
    }
  });
}

void for_each_manifest_row(const database::Catalogue& catalogue, const std::function<bool(const ManifestRow&)>& visit) {
  const database::ReferenceNames names(catalogue);
  const auto classes = catalogue.classes();
  for (const database::Segment& segment : catalogue.segments) {
    const database::Record& record = catalogue.records[segment.record];
    for (auto reference = segment.first_reference; reference < segment.first_reference + segment.count; ++reference) {
      const std::uint64_t start = segment.start_of(reference);
      if (!visit({names(reference), catalogue.files[record.file].path, record.id, start, start + segment.length,
                  catalogue.labels.name(classes[segment.record])}))
        return;
    }
  }
}

void write_manifest(const database::Catalogue& catalogue, TextOutput& out) {
  out.write("reference\tfile\trecord\tstart\tend\tclass\n");
  for_each_manifest_row(catalogue, [&](const ManifestRow& row) {
    out.cell(row.reference);
    out.next_cell(row.file);
    out.next_cell(row.record);
    out.print("\t{}\t{}", row.start, row.end);
    out.next_cell(row.class_name);
    out.write("\n");
    return true;
  });
}

std::map<std::string_view, std::uint64_t> count_references_by_class(const database::Catalogue& catalogue) {
  const auto classes = catalogue.classes();
  std::map<std::string_view, std::uint64_t> counts;
  for (std::size_t i = 0; i < catalogue.segments.size(); ++i) {
    const auto& segment = catalogue.segments[i];
    const bool continues_genome = i > 0 && catalogue.segments[i - 1].first_reference == segment.first_reference;
    if (!continues_genome) counts[catalogue.labels.name(classes[segment.record])] += segment.count;
  }
  return counts;
}

}  // namespace ncdseq::results
