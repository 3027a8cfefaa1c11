#pragma once

#include "ncdseq/engines/engine.hpp"

namespace ncdseq::pipeline {

/// A query made from the references, whose labels are therefore known.
struct Probe {
  calls::Query query;
  std::uint32_t label_row = 0;
  bool decoy = false;  ///< Shuffled or random bases, or a simple repeat: no call is right.
  engines::ProbeOrigin origin{};

  /// Whether it is of the organism that it was cut from, and so serves in every view.
  [[nodiscard]] bool is_own() const { return !decoy && !origin.is_sister && !origin.host; }
};

/// Probes of one class, and the views that stand for the ways in which a real query may be new.
class ProbeSet {
 public:
  /// Depends on the database alone.
  ProbeSet(const engines::Engine& engine, calls::QueryClass query_class);

  [[nodiscard]] const std::vector<Probe>& probes() const { return probes_; }
  [[nodiscard]] const std::vector<std::vector<std::uint32_t>>& view_keys() const { return view_keys_; }
  /// What a call of a probe teaches, if anything.
  [[nodiscard]] std::optional<calls::Trial> trial_of(const Probe& probe, std::size_t view, labels::TaxonId call,
                                                     const calls::Features& features) const;

  /// From the trials of these probes, by label column.
  [[nodiscard]] std::vector<calls::Accuracy> accuracies(const database::Catalogue& catalogue,
                                                        std::span<const std::vector<calls::Trial>> trials) const;

  static runtime::Workload expected_load(const engines::Engine& engine, calls::QueryClass query_class);

 private:
  void find_sisters(const database::Catalogue& catalogue);
  void choose_views(const database::Catalogue& catalogue, const engines::ProbeDesign& design);

  const labels::Labels& labels_;
  std::optional<std::size_t> species_column_;
  std::vector<bool> holds_host_;
  std::vector<bool> has_sister_;  // By label row.
  double sister_surplus_ = 1;
  std::vector<Probe> probes_;
  std::vector<std::vector<std::uint32_t>> view_keys_;
  std::vector<double> view_weights_;  // How often each view's case is assumed to arise; they add up to 1.
};

}  // namespace ncdseq::pipeline
