#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "ncdseq/labels/lineage.hpp"

namespace ncdseq::labels {

/// Numbers distinct annotations, and holds them in four bytes a label. As maps they would take over a hundred.
class AnnotationSet {
 public:
  using ColumnAndLabel = std::pair<std::string, Label>;

  std::uint32_t add(const Annotation& annotation);
  [[nodiscard]] Annotation operator[](std::uint32_t number) const;
  /// Those of all annotations, each once, in the order in which they came.
  [[nodiscard]] const std::vector<ColumnAndLabel>& labels() const { return labels_; }

 private:
  std::vector<ColumnAndLabel> labels_;
  std::unordered_map<std::string, std::uint32_t> label_numbers_;
  std::unordered_map<std::u32string, std::uint32_t> numbers_;  // By the numbers of the labels.
  std::vector<const std::u32string*> rows_;
};

}  // namespace ncdseq::labels
