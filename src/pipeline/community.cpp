#include "pipeline/community.hpp"

#include <algorithm>
#include <filesystem>

#include "ncdseq/labels/labeller.hpp"
#include "ncdseq/sequence/files.hpp"
#include "ncdseq/sequence/reader.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::pipeline {
namespace {

struct Source {
  std::string file;
  sequence::Record record;
  labels::Labelled labelled;
};

/// Names of genomes or labels, which knows the ones that nothing had.
class NameList {
 public:
  explicit NameList(const std::vector<std::string>& words) {
    for (const auto& word : words) {
      if (std::filesystem::is_regular_file(word) || word.starts_with("/dev/")) {
        read(word);
      } else {
        seen_[word];
      }
    }
  }

  bool holds(const Source& source) {
    bool found = see(source.labelled.genome);
    for (const auto& label : source.labelled.annotation) found |= see(label.second.name);
    return found;
  }

  void refuse_unseen(std::string_view option) const {
    Examples unseen;
    for (const auto& [name, seen] : seen_) {
      if (!seen) unseen.add(name);
    }
    if (unseen.count() > 0) refuse("{}: no genome has the name or label {}", option, unseen.list());
  }

 private:
  void read(const std::string& path) {
    constexpr std::size_t kMaxLineBytes = 1 << 20;
    sequence::Input input(path);
    for (sequence::LineReader lines(input); lines.peek() >= 0;) {
      const std::string_view name = trim(split(lines.line(kMaxLineBytes), '\t')[0]);
      if (!name.empty() && !name.starts_with('#')) seen_[std::string(name)];
    }
  }

  bool see(const std::string& name) {
    const auto found = seen_.find(name);
    if (found != seen_.end()) found->second = true;
    return found != seen_.end();
  }

  std::map<std::string, bool> seen_;
};

std::vector<Source> read_sources(const std::vector<std::string>& paths) {
  std::vector<Source> sources;
  for (const auto& file : sequence::find_sequence_files(paths)) {
    sequence::Reader reader(file);
    for (sequence::Record record; reader.next(record);) sources.push_back({file, record, {}});
  }
  return sources;
}

/// Returns the label columns.
std::vector<std::string> label(std::vector<Source>& sources, const CommunityOptions& options) {
  std::vector<labels::Header> headers;
  headers.reserve(sources.size());
  for (const Source& source : sources) headers.push_back({source.file, source.record.id, source.record.description});
  const labels::Labeller labeller({options.labels, options.taxonomy}, headers);
  std::vector<std::string> columns = labeller.table_columns();
  Examples unlabelled;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    labels::Labelled& labelled = sources[i].labelled;
    std::string why_not;
    if (!labeller.has_labels()) {
      labelled.annotation[labels::kIdColumn] = {sources[i].record.id};
    } else if (auto found = labeller.find(headers[i], why_not)) {
      labelled = std::move(*found);
    } else {
      unlabelled.add(fmt::format("{} in {} ({})", headers[i].id, headers[i].file, why_not));
    }
    if (labelled.genome.empty()) labelled.genome = sources[i].record.id;
    for (const auto& each : labelled.annotation) {
      if (!std::ranges::contains(columns, each.first)) columns.push_back(each.first);
    }
  }
  if (unlabelled.count() > 0)
    refuse("{} records have no labels: {}", with_commas(unlabelled.count()), unlabelled.list());
  return columns;
}

void choose_sources(std::vector<Source>& sources, const CommunityOptions& options) {
  NameList only(options.only);
  NameList left_out(options.leave_out);
  std::erase_if(sources, [&](const Source& source) {
    const bool wanted = only.holds(source) || options.only.empty();
    return left_out.holds(source) || !wanted;
  });
  only.refuse_unseen("--only");
  left_out.refuse_unseen("--leave-out");
}

void add_stretches(Community::Genome& genome, const sequence::Record& record, std::uint32_t row, std::size_t span) {
  const auto is_base = [](char letter) { return letter == 'A' || letter == 'C' || letter == 'G' || letter == 'T'; };
  const std::string& bases = record.bases;
  genome.length += bases.size();
  for (auto first = bases.begin(); first != bases.end();) {
    const auto last = std::find_if_not(first, bases.end(), is_base);
    if (const std::size_t size = last - first; size >= span) {
      genome.stretches.push_back({record.id, std::size_t(first - bases.begin()), {first, last}, row, genome.places});
      genome.places += size - span + 1;
    }
    first = std::find_if(last, bases.end(), is_base);
  }
}

}  // namespace

Community read_community(const CommunityOptions& options, std::size_t span) {
  std::vector<Source> sources = read_sources(options.paths);
  labels::LabelsBuilder builder(label(sources, options));
  choose_sources(sources, options);
  std::map<std::string, Community::Genome> genomes;
  for (Source& source : sources) {
    const sequence::Record record = std::move(source.record);  // Freed as its stretches are made.
    add_stretches(genomes[source.labelled.genome], record, builder.add(source.labelled.annotation), span);
  }
  Community community{std::move(builder).finish(), {}};
  Examples too_short;
  for (auto& [name, genome] : genomes) {
    genome.name = name;
    genome.places > 0 ? community.genomes.push_back(std::move(genome)) : too_short.add(name);
  }
  if (community.genomes.empty())
    refuse("none of the {} genomes chosen has {} bases of A, C, G and T in a row", genomes.size(), span);
  if (too_short.count() > 0) {
    log::warning("{} genomes have no {} bases of A, C, G and T in a row, and give no queries: {}",
                 with_commas(too_short.count()), span, too_short.list());
  }
  return community;
}

}  // namespace ncdseq::pipeline
