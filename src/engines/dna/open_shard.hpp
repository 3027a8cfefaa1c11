#pragma once

#include <algorithm>

#include "engines/dna/index/index.hpp"

namespace ncdseq::engines::dna {

/// The shard that a thread is searching.
struct OpenShard {
  OpenShard(const Index& whole, std::size_t number, bool is_streamed)
      : index(whole),
        outline(whole.outline().shards[number]),
        bases(whole.bases_of(number)),
        links(whole.links_of(number)),
        streams(is_streamed) {}

  /// Calls `visit(section, its probes)` for each section of a table that some of the `probes` fall in, until that
  /// returns false. They are in the order of the sections. A streamed section then leaves memory.
  template <class Probe, class Visit>
  bool for_each_section(TableKind kind, std::span<const Probe> probes, Visit visit) const {
    const TableShape& table = outline.tables[kind];
    while (!probes.empty() && table.sections > 0) {
      const auto is_in_first = [&](const Probe& probe) {
        return table.section_of(probe.key()) == table.section_of(probes[0].key());
      };
      const std::size_t count = std::ranges::partition_point(probes, is_in_first) - probes.begin();
      const SeedSection section = index.section_of(table, probes[0].key());
      const bool goes_on = visit(section, probes.first(count));
      if (streams) index.release(section);
      if (!goes_on) return false;
      probes = probes.subspan(count);
    }
    return true;
  }

  const Index& index;
  const Shard& outline;
  const std::uint8_t* bases;
  Links links;
  bool streams;
};

}  // namespace ncdseq::engines::dna
