#include "analysis/peer_calls.hpp"

#include <unordered_map>

#include "ncdseq/support/text.hpp"

namespace ncdseq::analysis {
namespace {

/// Kraken2 lists every k-mer's hit, so a chromosome's line is long.
constexpr std::size_t kMaxLineBytes = std::size_t{1} << 31;

struct Call {
  std::string_view query;
  std::string_view target;
  double bit_score = 0;
};

/// The digits of "562" or "Escherichia coli (taxid 562)"; none for 0, which is unclassified.
std::optional<std::string_view> taxid_of(std::string_view field) {
  constexpr std::string_view kTag = "(taxid ";
  if (const std::size_t tag = field.rfind(kTag); tag != std::string_view::npos && field.ends_with(')'))
    field = field.substr(tag + kTag.size(), field.size() - 1 - tag - kTag.size());
  const auto taxid = parse_number<std::uint32_t>(field);
  if (!taxid) return std::nullopt;
  return *taxid == 0 ? "" : field;
}

std::optional<Call> parse(PeerFormat format, const std::vector<std::string_view>& fields) {
  constexpr std::size_t kM8Fields = 12;
  if (format == PeerFormat::kM8) {
    if (fields.size() < kM8Fields || !parse_number<double>(fields[2])) return std::nullopt;
    const auto bit_score = parse_number<double>(trim(fields[kM8Fields - 1]));
    return bit_score ? std::optional(Call{fields[0], fields[1], *bit_score}) : std::nullopt;
  }
  const bool kraken = format == PeerFormat::kKraken;
  if (fields.size() < 4 ||
      (kraken ? fields[0] != "C" && fields[0] != "U" : parse_number<double>(fields[2]).has_value()))
    return std::nullopt;
  const auto taxid = taxid_of(fields[kraken ? 2 : 1]);
  return taxid ? std::optional(Call{fields[kraken ? 1 : 0], *taxid}) : std::nullopt;
}

std::optional<PeerFormat> detect(const std::vector<std::string_view>& fields) {
  for (const PeerFormat format : {PeerFormat::kM8, PeerFormat::kKraken, PeerFormat::kMmseqsTaxonomy}) {
    if (parse(format, fields)) return format;
  }
  return std::nullopt;
}

/// Keeps each query's hit with the highest bit score, and of equals the first, wherever its lines stand.
class BestHits {
 public:
  void add(const Call& call) {
    const auto [place, is_new] = places_.try_emplace(std::string(call.query), hits_.size());
    if (is_new) hits_.push_back({&place->first, std::string(call.target), call.bit_score});
    Hit& best = hits_[place->second];
    if (call.bit_score > best.bit_score) best = {best.query, std::string(call.target), call.bit_score};
  }

  void give(const PeerVisitor& visit) const {
    for (const Hit& hit : hits_) visit(*hit.query, hit.target);
  }

 private:
  struct Hit {
    const std::string* query;
    std::string target;
    double bit_score;
  };
  std::unordered_map<std::string, std::size_t> places_;
  std::vector<Hit> hits_;
};

}  // namespace

PeerFormat read_peer_calls(const PeerOutput& peer, const PeerVisitor& visit) {
  std::optional<PeerFormat> format = peer.format;
  BestHits best_hits;
  std::size_t number = 1;
  try {
    sequence::Input input(peer.path);
    for (sequence::LineReader lines(input); lines.peek() >= 0; ++number) {
      const std::string_view line = trim(lines.line(kMaxLineBytes));
      if (line.empty() || line.starts_with("# ") || line.starts_with("query\ttarget\t")) continue;
      const auto fields = split(line, '\t');
      if (!format) format = detect(fields);
      if (!format) {
        refuse(
            "{}: line {}: this is not an ncdseq result, Kraken2's per-read output, or MMseqs2's taxonomy or m8 table",
            peer.path, number);
      }
      const auto call = parse(*format, fields);
      if (!call) {
        refuse("{}: line {}: it is not in the {} format", peer.path, number,
               kPeerFormatNames[static_cast<std::size_t>(*format)]);
      }
      *format == PeerFormat::kM8 ? best_hits.add(*call) : visit(std::string(call->query), call->target);
    }
  } catch (const sequence::DamagedData& fault) {
    refuse("{}: line {}: {}", peer.path, number, fault.what());
  }
  best_hits.give(visit);
  // A search without a single hit leaves an empty table.
  return format.value_or(PeerFormat::kM8);
}

}  // namespace ncdseq::analysis
