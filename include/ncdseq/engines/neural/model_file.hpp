#pragma once

#include <string>
#include <vector>

#include "ncdseq/engines/neural/model.hpp"
#include "ncdseq/store/header.hpp"

namespace ncdseq::neural {

/// How training stood at one validation.
struct Validation {
  std::uint64_t step = 0;
  double seconds = 0;
  double loss = 0;                ///< Of a training window, since the validation before.
  std::vector<float> accuracies;  ///< For each label column; NaN where no held-out window has a named class.
  NCDSEQ_FIELDS(step, seconds, loss, accuracies)
};

struct ModelFile {
  store::Provenance provenance;
  database::Catalogue catalogue;  ///< What it learnt from. An imported model's has only labels.
  Model model;
  std::vector<Validation> history;

  /// A hash of all that can affect a result.
  [[nodiscard]] std::uint64_t digest() const;
};

/// The draft lies in `draft_folder`.
void write_model(const std::string& path, const std::string& draft_folder, const ModelFile& content);
ModelFile read_model(const store::H5File& file);

}  // namespace ncdseq::neural
