#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ncdseq/labels/lineage.hpp"
#include "ncdseq/sequence/input.hpp"

namespace ncdseq::labels {

/// An NCBI taxdump, from before or after NCBI renamed the top rank.
class Taxonomy {
 public:
  /// From a folder or a tar or zip archive with nodes.dmp, names.dmp and, if it has one, merged.dmp.
  explicit Taxonomy(const sequence::Source& source);

  /// The taxon's ancestors at the seven main ranks and the subspecies, or nothing for an unknown or deleted taxid.
  /// Any other taxon below a species is its own strain.
  [[nodiscard]] std::optional<Annotation> lineage(std::uint32_t taxid) const;

  /// The files that the constructor reads.
  static std::vector<std::string> files(const std::string& path);

 private:
  struct Node {
    std::uint32_t taxid;
    std::uint32_t parent;
    std::int8_t rank;  ///< In kRanks, or -1.
  };
  struct Name {
    std::uint32_t taxid;
    std::uint32_t size;
    std::size_t offset;
  };
  struct Merge {
    std::uint32_t taxid;
    std::uint32_t into;
  };

  void read(const std::string& member, sequence::Input& input);
  [[nodiscard]] Label label_of(std::uint32_t taxid) const;

  std::string source_name_;
  std::vector<Node> nodes_;
  std::vector<Name> names_;
  std::vector<Merge> merges_;
  std::string name_text_;
};

}  // namespace ncdseq::labels
