// The library: open a database or a model, classify sequences in memory, and read a result. It neither prints nor
// exits, and starts no MPI. Bad input throws `InputError`. One thread at a time may use it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "ncdseq/support/error.hpp"

namespace ncdseq {

/// The best guess in one label column, however weak.
struct Call {
  std::string column;
  std::string name;         ///< Empty for no call.
  std::uint32_t taxid = 0;  ///< 0 unless it came from a taxonomy.
  float confidence = 0;     ///< NaN without a call, or where the references have no labels.
};

struct Neighbour {
  std::string reference;
  double distance = 0;
  bool is_reversed = false;
};

/// One query's row of a result.
struct Answer {
  std::string id;
  double distance = 0;
  std::vector<Call> calls;
  std::vector<Neighbour> neighbours;  ///< Nearest first.
};

/// Bases are read as in a FASTA file: in either case, with U for T, and without gaps.
struct Sequence {
  std::string id;
  std::string bases;
  std::string mate{};  ///< The second of a pair.
};

/// As the options of `ncdseq classify`.
struct ClassifierOptions {
  std::string rule{};  ///< By default the compressor's.
  std::uint32_t k = 5;
  bool both_strands = true;
};

/// Gives the answers that `ncdseq classify` gives.
class Classifier {
 public:
  explicit Classifier(const std::string& database_or_model, const ClassifierOptions& options = {});
  Classifier(Classifier&&) noexcept;
  Classifier& operator=(Classifier&&) noexcept;
  ~Classifier();

  /// In the same order. Thousands at once are much faster than one at a time.
  std::vector<Answer> classify(const std::vector<Sequence>& sequences);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Gives each row of a result file to `visit`, in input order.
void read_result(const std::string& path, const std::function<void(const Answer&)>& visit);

}  // namespace ncdseq
