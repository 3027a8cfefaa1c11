#pragma once

#include <string>

#include "ncdseq/reference/draw.hpp"

namespace ncdseq::reference {

/// The references of an exported manifest table, found again in `stock`.
Draw redraw_from_table(const Stock& stock, const sequence::Source& table);

/// The references of a database or result, with its settings, found again in `stock`.
Draw redraw_from_catalogue(const Stock& stock, const Catalogue& listed, const std::string& name);

}  // namespace ncdseq::reference
