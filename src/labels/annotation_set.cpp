#include "ncdseq/labels/annotation_set.hpp"

#include "ncdseq/support/bytes.hpp"

namespace ncdseq::labels {

std::uint32_t AnnotationSet::add(const Annotation& annotation) {
  std::u32string row;
  row.reserve(annotation.size());
  for (const auto& [column, label] : annotation) {
    const auto [known, is_new] = label_numbers_.try_emplace(pack(label.taxid, column) + label.name, labels_.size());
    if (is_new) labels_.emplace_back(column, label);
    row.push_back(known->second);
  }
  const auto [known, is_new] = numbers_.try_emplace(std::move(row), rows_.size());
  if (is_new) rows_.push_back(&known->first);
  return known->second;
}

Annotation AnnotationSet::operator[](std::uint32_t number) const {
  Annotation annotation;
  for (const char32_t label : *rows_[number]) annotation.insert(annotation.end(), labels_[label]);
  return annotation;
}

}  // namespace ncdseq::labels
