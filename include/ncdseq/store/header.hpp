#pragma once

#include <cstdint>
#include <string>

#include "ncdseq/database/catalogue.hpp"
#include "ncdseq/store/hdf5.hpp"
#include "ncdseq/store/provenance.hpp"

namespace ncdseq::store {

inline constexpr std::int64_t kFormatVersion = 2;

enum class Kind { kDatabase, kResult, kMatrix, kModel };

/// Marks a new file as ncdseq's and records how it was made.
void write_header(H5File& file, Kind kind, const Provenance& provenance);

/// Refuses a file that is not ncdseq's, or that a newer version wrote.
Kind read_kind(const H5File& file);
void require_kind(const H5File& file, Kind kind);
std::string name_of(Kind kind);
Provenance read_provenance(const H5File& file);

/// The labels, the records and the manifest. `mappable` leaves the manifest's ranges uncompressed.
void write_catalogue(H5File& file, const database::Catalogue& catalogue, bool mappable);
database::Catalogue read_catalogue(const H5File& file);

/// Only an abridged result has it.
inline constexpr const char* kHitReferencesGroup = "references";
/// Of any file with a catalogue.
std::uint64_t count_references(const H5File& file, const database::Catalogue& catalogue);
/// Refuses an abridged result.
database::Catalogue read_whole_catalogue(const H5File& file);

}  // namespace ncdseq::store
