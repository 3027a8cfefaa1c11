#include "ncdseq/sequence/bam.hpp"

#ifdef NCDSEQ_HAS_HTSLIB
#include <htslib/bgzf.h>
#include <htslib/sam.h>
#include <unistd.h>
#endif

#include <algorithm>

#include "ncdseq/sequence/bases.hpp"
#include "ncdseq/sequence/input.hpp"
#include "ncdseq/support/file.hpp"

namespace ncdseq::sequence {

#ifdef NCDSEQ_HAS_HTSLIB

namespace {

void append_fastq(const bam1_t& read, std::string& text) {
  constexpr std::string_view kBaseOfCode = "NACMGRSVTWYHKDBN";  // Code 0 is '=', which only the aligner's genome knows.
  constexpr int kNoQuality = 0xFF;
  constexpr int kAssumedQuality = 1;  // The default in the manual of samtools fastq.
  const std::uint16_t flags = read.core.flag;
  const int mate = (flags & BAM_FPAIRED) != 0 ? flags & (BAM_FREAD1 | BAM_FREAD2) : 0;
  std::string bases(read.core.l_qseq, 'N');
  std::string qualities(bases.size(), '!');
  for (std::size_t i = 0; i < bases.size(); ++i) {
    bases[i] = kBaseOfCode[bam_seqi(bam_get_seq(&read), i)];
    const int quality = bam_get_qual(&read)[i];
    qualities[i] = static_cast<char>(std::min<int>('!' + (quality == kNoQuality ? kAssumedQuality : quality), '~'));
  }
  if ((flags & BAM_FREVERSE) != 0) {
    bases = reverse_complement(bases);
    std::ranges::reverse(qualities);
  }
  const char* mark = mate == BAM_FREAD1 ? "/1" : mate == BAM_FREAD2 ? "/2" : "";
  fmt::format_to(std::back_inserter(text), "@{}{}\n{}\n+\n{}\n", bam_get_qname(&read), mark, bases, qualities);
}

}  // namespace

struct BamText::Handles {
  std::unique_ptr<BGZF, decltype(&bgzf_close)> file{nullptr, bgzf_close};
  std::unique_ptr<bam1_t, decltype(&bam_destroy1)> read{bam_init1(), bam_destroy1};
};

std::optional<std::string> htslib_version() { return hts_version(); }

BamText::BamText(const std::string& path) : handles_(std::make_unique<Handles>()) {
  if (is_stream(path)) refuse("{}: BAM cannot be piped here: give the file itself", path);
  [[maybe_unused]] static const bool is_quiet = (hts_set_log_level(HTS_LOG_OFF), true);
  // By descriptor, since htslib would take some names for addresses.
  handles_->file.reset(bgzf_dopen(::dup(File::input(path).descriptor()), "r"));
  sam_hdr_t* header = handles_->file ? bam_hdr_read(handles_->file.get()) : nullptr;
  if (header == nullptr) throw DamagedData("the BAM header is invalid");
  sam_hdr_destroy(header);
}

std::string_view BamText::read() {
  constexpr std::size_t kTextBytes = 256 << 10;
  BGZF* const file = handles_->file.get();
  const bam1_t& record = *handles_->read;
  text_.clear();
  while (fault_.empty() && text_.size() < kTextBytes) {
    const int status = bam_read1(file, handles_->read.get());
    if (status < -1) fault_ = "a BAM record is cut short or invalid";
    // A file that is cut between two blocks shows it in no other way.
    if (status == -1 && bgzf_check_EOF(file) != 1) fault_ = "BAM's end-of-file block is missing";
    if (status < 0) break;
    if ((record.core.flag & (BAM_FSECONDARY | BAM_FSUPPLEMENTARY)) == 0) append_fastq(record, text_);
  }
  file_offset_ = file->block_address;
  if (text_.empty() && !fault_.empty()) throw DamagedData(fault_);
  return text_;
}

#else

struct BamText::Handles {};

std::optional<std::string> htslib_version() { return std::nullopt; }

BamText::BamText(const std::string& path) {
  refuse("{}: this is BAM, and ncdseq was built without htslib: build it with that, or convert with samtools fastq",
         path);
}

std::string_view BamText::read() { return text_; }

#endif

BamText::~BamText() = default;

}  // namespace ncdseq::sequence
