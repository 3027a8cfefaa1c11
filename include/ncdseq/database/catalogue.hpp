#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ncdseq/database/sampling.hpp"
#include "ncdseq/database/segment.hpp"
#include "ncdseq/labels/labels.hpp"

namespace ncdseq::database {

struct SourceFile {
  std::string path;
  std::uint64_t checksum = 0;
};

struct Record {
  std::string id;
  std::uint32_t file = 0;
  std::uint32_t place = 0;  ///< In its file.
  std::uint32_t genome = 0;
  std::uint32_t label_row = 0;
  std::uint64_t length = 0;
  std::uint64_t digest = 0;  ///< Of its bases.
};

struct Genome {
  std::string name;
  bool is_record = false;  ///< Nothing grouped it with other records, so it goes by its record's id.
};

/// All that is known of a set of references but their bases. Databases and results both hold one.
struct Catalogue {
  Sampling sampling;
  bool joins_genomes = false;  ///< A reference is all of a genome's records that share their labels.
  std::vector<SourceFile> files;
  std::vector<Record> records;
  std::vector<Genome> genomes;
  labels::Labels labels;
  std::vector<Segment> segments;

  [[nodiscard]] std::uint64_t reference_count() const { return count_references(segments); }
  [[nodiscard]] const Record& record_of(std::uint64_t reference) const {
    return records[segments[find_segment(segments, reference)].record];
  }
  [[nodiscard]] std::uint64_t base_count() const;
  /// Whether the references are whole genes or the like, and neither genomes nor their fragments.
  [[nodiscard]] bool holds_genes() const;
  /// The column that holds the manifest's classes, if there is one.
  [[nodiscard]] std::optional<std::size_t> class_column() const;
  /// The columns of the top rank and of the one below it, as far as there is a lineage.
  [[nodiscard]] std::vector<std::size_t> top_ranks() const;
  /// Each record's class in the manifest.
  [[nodiscard]] std::vector<labels::TaxonId> classes() const;
  /// Without the references.
  [[nodiscard]] Catalogue labels_only() const { return {sampling, joins_genomes, {}, {}, {}, labels, {}}; }
  /// A hash of all that can affect a result.
  [[nodiscard]] std::uint64_t digest() const;
};

/// Gives references unique ids: RECORD for a whole one, RECORD:START-END for a fragment. A record id that recurs is
/// prefixed with its file's name (FILE/RECORD) and, within one file, numbered (RECORD#2).
class ReferenceNames {
 public:
  explicit ReferenceNames(const Catalogue& catalogue);
  [[nodiscard]] std::string operator()(std::uint64_t reference) const;

 private:
  void name_genomes();

  const Catalogue& catalogue_;
  std::vector<std::string> record_names_;
};

/// What tells each file's records from others': its name without suffixes, or its path where two have that name.
std::vector<std::string> file_prefixes(const Catalogue& catalogue);

/// For each record, how many records before it in its file have its id.
std::vector<std::uint32_t> count_earlier_namesakes(const Catalogue& catalogue);

}  // namespace ncdseq::database
