#include "ncdseq/labels/label_table.hpp"
#include "target.hpp"

void ncdseq::parse(std::string_view bytes) {
  const MemoryFile file(bytes);
  labels::LabelTable table(file.path(), nullptr);
  while (table.next()) {
    std::string text = table.key() + table.genome();
    for (const auto& [column, label] : table.annotation().value_or(labels::Annotation())) {
      promise(!column.empty() && !label.name.empty());
      text += column + label.name;
    }
    promise(text.find_first_of("\t\r\n") == std::string::npos);
  }
}
