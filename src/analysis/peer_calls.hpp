#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "ncdseq/analysis/evaluate.hpp"

namespace ncdseq::analysis {

/// `target` is a taxid, or the id of the query's best hit; it is empty for no call.
using PeerVisitor = std::function<void(const std::string& query, std::string_view target)>;

/// Gives each query of another program's output to `visit`, and returns the format that it had.
PeerFormat read_peer_calls(const PeerOutput& peer, const PeerVisitor& visit);

}  // namespace ncdseq::analysis
