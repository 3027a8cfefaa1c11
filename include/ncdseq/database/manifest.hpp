#pragma once

#include <string>

#include "ncdseq/database/draw.hpp"

namespace ncdseq::database {

/// The references of an exported manifest table, found again in `pool`.
Draw redraw_from_table(const RecordPool& pool, const sequence::Source& table);

/// The references of a database or result, with its settings, found again in `pool`.
Draw redraw_from_catalogue(const RecordPool& pool, const Catalogue& listed, const std::string& name);

}  // namespace ncdseq::database
