#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ncdseq/database/catalogue.hpp"
#include "ncdseq/store/hdf5.hpp"

namespace ncdseq::store {

/// What a result knows of the references among its hits. An abridged result has this instead of a catalogue.
class HitReferences {
 public:
  struct Reference {
    std::uint64_t number = 0;
    std::uint32_t label_row = 0;
    std::uint64_t first_base = 0;  ///< Among the packed bases.
    std::uint64_t span = 0;        ///< From there to its end, with a few stray bases between its records.
    std::string name{};
  };
  struct Locus {
    std::string_view record;
    std::uint64_t start;
  };

  /// The catalogue must outlive it.
  explicit HitReferences(const database::Catalogue& catalogue)
      : catalogue_(&catalogue), names_(catalogue), are_genes_(catalogue.holds_genes()) {}
  /// Of an abridged result with so many rows of labels.
  HitReferences(const H5File& file, std::size_t label_rows);

  /// As `Catalogue::holds_genes`.
  [[nodiscard]] bool are_genes() const { return are_genes_; }
  [[nodiscard]] std::string name(std::uint64_t reference) const;
  /// Where references are whole.
  [[nodiscard]] Reference describe(std::uint64_t reference) const;
  /// Of a hit's position.
  [[nodiscard]] Locus locate(std::int64_t position) const;

  /// Adds those of another shard of the run.
  void merge(const HitReferences& other);
  /// Writes what the hits of an abridged result need.
  void write(H5File& file, std::uint64_t reference_count) const;

 private:
  struct Record {
    std::uint64_t first_base = 0;
    std::string id;
  };

  [[nodiscard]] const Reference& listed(std::uint64_t reference) const;
  [[nodiscard]] std::size_t record_count() const { return catalogue_ ? catalogue_->segments.size() : records_.size(); }
  /// Records are in the order of their bases.
  [[nodiscard]] std::size_t record_holding(std::uint64_t position) const;
  [[nodiscard]] Locus record_at(std::size_t place) const;

  // From a catalogue,
  const database::Catalogue* catalogue_ = nullptr;
  std::optional<database::ReferenceNames> names_;
  // or from a file.
  std::string path_;
  std::vector<Reference> references_;
  std::vector<Record> records_;

  bool are_genes_;
};

}  // namespace ncdseq::store
