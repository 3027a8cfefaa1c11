#include "ncdseq/sequence/files.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "ncdseq/support/error.hpp"
#include "ncdseq/support/file.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::sequence {
namespace {

namespace fs = std::filesystem;

constexpr auto kCompressionSuffixes = std::to_array<std::string_view>({".gz", ".bgz", ".bz2", ".xz", ".zst", ".zstd"});
constexpr auto kSequenceSuffixes =
    std::to_array<std::string_view>({".fa", ".fasta", ".fna", ".fas", ".fsa", ".mfa", ".ffn", ".frn", ".fq", ".fastq"});
constexpr auto kBamSuffixes = std::to_array<std::string_view>({".bam", ".ubam"});

bool remove_suffix(std::string& name, std::span<const std::string_view> suffixes) {
  const std::string lower = lower_case(name);
  const auto found = std::find_if(suffixes.begin(), suffixes.end(), [&](auto end) { return lower.ends_with(end); });
  if (found != suffixes.end()) name.resize(name.size() - found->size());
  return found != suffixes.end();
}

// NCBI ships a genome's coding and RNA sequences beside it, under the same suffix.
bool is_wanted(const fs::path& path, Wanted wanted) {
  std::string name = path.filename();
  if (has_bam_suffix(name)) return wanted == Wanted::kReads;
  remove_suffix(name, kCompressionSuffixes);
  const bool ncbi_extract = name == "rna.fna" || name.ends_with("cds_from_genomic.fna") ||
                            name.ends_with("rna_from_genomic.fna") ||
                            (name.starts_with("GC") && name.ends_with("_rna.fna"));
  return !ncbi_extract && remove_suffix(name, kSequenceSuffixes);
}

// A Nanopore run keeps the same reads in bam_pass/ and fastq_pass/, and an alignment often lies beside its reads.
void refuse_two_forms(const std::string& folder, const std::vector<std::string>& files) {
  const auto bam = std::ranges::find_if(files, has_bam_suffix);
  const auto text = std::ranges::find_if_not(files, has_bam_suffix);
  if (bam != files.end() && text != files.end())
    refuse("{}: it holds both {} and {}, which may be the same reads: name the files or folders that you mean", folder,
           *bam, *text);
}

}  // namespace

std::vector<std::string> list_folder(const std::string& folder, Wanted wanted, Examples& others) {
  std::vector<std::string> files;
  try {
    fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink);
    for (; entry != fs::recursive_directory_iterator(); ++entry) {
      if (entry->path().filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (entry->is_directory()) {
        continue;
      } else if (is_wanted(entry->path(), wanted)) {
        files.push_back(entry->path());
      } else {
        others.add(entry->path().filename());
      }
    }
  } catch (const fs::filesystem_error& fault) {
    refuse("{}: cannot list it: {}", folder, fault.code().message());
  }
  if (files.empty())
    refuse("{}: this folder holds no FASTA or FASTQ file (.fa, .fna, .fasta, .fq, .fastq){}", folder,
           wanted == Wanted::kReads ? ", and no .bam" : "");
  std::sort(files.begin(), files.end());
  refuse_two_forms(folder, files);
  return files;
}

std::vector<std::string> find_sequence_files(const std::vector<std::string>& paths, Wanted wanted) {
  std::vector<std::string> files;
  for (const auto& path : paths) {
    std::error_code ignored;
    Examples others;
    for (auto& file : fs::is_directory(path, ignored) ? list_folder(path, wanted, others) : std::vector{path}) {
      if (!is_stream(file)) File::input(file);
      files.push_back(std::move(file));
    }
    if (others.count() > 0) log::note("{}: passed over {} other files: {}", path, others.count(), others.list());
  }
  return files;
}

bool has_bam_suffix(std::string name) { return remove_suffix(name, kBamSuffixes); }

bool has_sequence_suffix(std::string name) {
  remove_suffix(name, kCompressionSuffixes);
  return remove_suffix(name, kSequenceSuffixes) || has_bam_suffix(name);
}

std::string file_stem(const std::string& path) {
  std::string name = base_name(path);
  remove_suffix(name, kCompressionSuffixes);
  if (!remove_suffix(name, kSequenceSuffixes)) remove_suffix(name, kBamSuffixes);
  return name;
}

}  // namespace ncdseq::sequence
