#include "ncdseq/workflow/versions.hpp"

#include <archive.h>
#include <bzlib.h>
#include <fmt/chrono.h>
#include <lzma.h>
#include <zlib.h>

#include "ncdseq/engines/ncd/compressor.hpp"
#include "ncdseq/runtime/communicator.hpp"
#include "ncdseq/sequence/bam.hpp"
#include "ncdseq/store/hdf5.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::workflow {

std::string program_version() { return NCDSEQ_VERSION; }

std::map<std::string, std::string> library_versions() {
  return {{"zlib", zlibVersion()},
          {"bzip2", std::string(split(BZ2_bzlibVersion(), ',')[0])},
          {"liblzma", lzma_version_string()},
          {"libarchive", std::string(split(archive_version_string(), ' ').back())},
          {"htslib", sequence::htslib_version().value_or("none")},
          {"HDF5", store::hdf5_version()},
          {"MPI", runtime::mpi_version()},
          {"Highway", NCDSEQ_HIGHWAY_VERSION},
          {"instruction set", engines::instruction_set()}};
}

std::map<std::string, std::string> notes_for(const std::string& command_line) {
  constexpr std::size_t kMaxCommandBytes = 32 << 10;  // A glob can be far longer, and the inputs are listed anyway.
  auto notes = library_versions();
  notes["ncdseq"] = program_version();
  notes["command"] = command_line.substr(0, kMaxCommandBytes);
  notes["created"] = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
  return notes;
}

}  // namespace ncdseq::workflow
