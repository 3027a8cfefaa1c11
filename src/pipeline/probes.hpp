#pragma once

#include "ncdseq/engines/engine.hpp"

namespace ncdseq::pipeline {

/// A query made from the references, whose labels are therefore known.
struct Probe {
  calls::Query query;
  std::uint32_t label_row = 0;
  bool decoy = false;  ///< Shuffled or random bases, or a simple repeat: no call is right.
};

/// Probes of one class, and the views that stand for the ways in which a real query may be new.
class ProbeSet {
 public:
  /// Depends on the database alone.
  ProbeSet(const engines::Engine& engine, calls::QueryClass query_class);

  [[nodiscard]] const std::vector<Probe>& probes() const { return probes_; }
  [[nodiscard]] const std::vector<std::vector<std::uint32_t>>& view_keys() const { return view_keys_; }
  /// How often each view's case is assumed to arise; they add up to 1.
  [[nodiscard]] const std::vector<double>& view_weights() const { return view_weights_; }

  /// From the trials of these probes, by label column.
  [[nodiscard]] std::vector<calls::Accuracy> accuracies(const database::Catalogue& catalogue,
                                                        std::span<const std::vector<calls::Trial>> trials) const;

  /// Of a decoy's one trial.
  static constexpr float kDecoyWeight = 0.6;

  static runtime::Workload expected_load(const engines::Engine& engine, calls::QueryClass query_class);

 private:
  void choose_views(const database::Catalogue& catalogue);

  std::vector<Probe> probes_;
  std::vector<std::vector<std::uint32_t>> view_keys_;
  std::vector<double> view_weights_;
};

}  // namespace ncdseq::pipeline
