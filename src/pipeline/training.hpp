#pragma once

// Data-parallel training. Rank 0 draws each batch and deals it out with the weights; it adds up the gradients that come
// back and takes the step. A window depends only on the seed, the step and its place, so the layout of ranks and
// threads changes nothing but the rounding.

#include "ncdseq/engines/neural/model_file.hpp"
#include "ncdseq/engines/neural/optimiser.hpp"
#include "ncdseq/pipeline/train.hpp"
#include "ncdseq/pipeline/workspace.hpp"
#include "ncdseq/runtime/ordered.hpp"
#include "pipeline/network_service.hpp"

namespace ncdseq::pipeline {

class Training final : public runtime::OrderedSchedule {
 public:
  /// Trains `content`'s model and writes its history, from where the workspace's checkpoint left off.
  Training(const Networks& networks, const Workspace& workspace, double checkpoint_seconds, const Recipe& recipe,
           const neural::Split& split, const database::PackedBases& bases, neural::ModelFile& content);

 private:
  /// A round is one step's batch, or one validation.
  struct State {
    neural::Optimiser optimiser;
    neural::Centres centres;
    double seconds = 0;                    ///< When the round began.
    std::uint64_t validation_windows = 0;  ///< 0 unless the round is a validation.
    bool is_over = false;                  ///< No step is left.
    neural::Answers answers;               ///< For the round's windows that have come back.
    double loss = 0;                       ///< Since the last validation,
    std::uint64_t learnt = 0;              ///< on so many windows.
    NCDSEQ_FIELDS(optimiser, centres, seconds, validation_windows, is_over, answers, loss, learnt)
  };

  std::optional<runtime::Order> cut(std::size_t threads) override;
  void take(std::string_view result) override;
  void commit() override;

  [[nodiscard]] double seconds() const { return earlier_seconds_ + watch_.seconds(); }
  [[nodiscard]] double progress(double seconds) const;
  [[nodiscard]] bool validates() const { return state_.validation_windows > 0; }
  // Of this round:
  [[nodiscard]] std::uint64_t windows_cut() const { return classes_.size() / model_.shape.heads.size(); }
  [[nodiscard]] std::uint64_t windows_taken() const {
    return state_.answers.embeddings.size() / model_.shape.sizes.width;
  }
  [[nodiscard]] std::uint64_t windows_left() const;
  void add_window(neural::Windows& windows);
  void take_step();
  void conclude_validation();

  const Networks& networks_;
  const std::string checkpoint_path_;
  const std::uint64_t key_;
  const Recipe& recipe_;
  const neural::Split& split_;
  const database::PackedBases& bases_;
  neural::ModelFile& content_;
  neural::Model& model_;
  const std::vector<neural::Slot> slots_;
  const std::vector<std::int64_t> classes_of_rows_;

  State state_;
  std::vector<std::int64_t> classes_;  // Of the round's windows that were cut, head by head.
  double earlier_seconds_ = 0;
  Stopwatch watch_;
};

}  // namespace ncdseq::pipeline
