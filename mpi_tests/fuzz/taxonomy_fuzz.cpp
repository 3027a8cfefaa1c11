#include <filesystem>
#include <fstream>

#include "ncdseq/labels/taxonomy.hpp"
#include "ncdseq/support/text.hpp"
#include "target.hpp"

// The input is nodes.dmp, names.dmp and merged.dmp, with a '~' between them.
void ncdseq::parse(std::string_view bytes) {
  static const auto folder = std::filesystem::temp_directory_path() / fmt::format("ncdseq-fuzz-{}", ::getpid());
  std::filesystem::remove_all(folder);  // Truncating a file would wait for the disk.
  std::filesystem::create_directory(folder);
  auto parts = split(bytes, '~');
  parts.resize(3);
  std::ofstream(folder / "nodes.dmp") << parts[0];
  std::ofstream(folder / "names.dmp") << parts[1];
  std::ofstream(folder / "merged.dmp") << parts[2];
  const labels::Taxonomy taxonomy(folder.string());
  for (std::uint32_t taxid = 0; taxid < 10; ++taxid) {
    for (const auto& [rank, label] : taxonomy.lineage(taxid).value_or(labels::Annotation())) {
      promise(labels::rank_of(rank) && !label.name.empty() && label.name.find_first_of("\t\r") == std::string::npos);
    }
  }
}
