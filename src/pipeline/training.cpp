#include "pipeline/training.hpp"

#include <algorithm>
#include <cmath>

#include "ncdseq/engines/neural/tokens.hpp"
#include "ncdseq/sequence/bases.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/sealed_file.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::pipeline {
namespace {

constexpr int kValidations = 10;
constexpr std::uint64_t kMostValidationWindows = 1000;
constexpr std::uint64_t kValidationRound = UINT64_MAX;  // Seeds its windows, which are the same each time.
constexpr double kShortestWindow = 50;

}  // namespace

Training::Training(const Networks& networks, const Workspace& workspace, double checkpoint_seconds,
                   const Recipe& recipe, const neural::Split& split, const database::PackedBases& bases,
                   neural::ModelFile& content)
    : OrderedSchedule(networks.farm(), checkpoint_seconds),
      networks_(networks),
      checkpoint_path_(workspace.path("training")),
      key_(workspace.key()),
      recipe_(recipe),
      split_(split),
      bases_(bases),
      content_(content),
      model_(content.model),
      slots_(neural::slots_of(model_.shape)),
      classes_of_rows_(neural::classes_of_rows(content.catalogue.labels, model_)) {
  state_.centres = neural::Centres(model_.shape);
  const auto saved = read_sealed(checkpoint_path_);
  std::uint64_t key = 0;
  if (!saved || !saved->starts_with(pack(key_))) return;
  unpack(*saved, key, earlier_seconds_, state_, model_.weights, content_.history);
  neural::Windows done;
  while (windows_cut() < windows_taken()) add_window(done);
  log::note("training: resuming after step {}", with_commas(state_.optimiser.steps));
}

void Training::commit() {
  write_sealed(checkpoint_path_, pack(key_, seconds(), state_, model_.weights, content_.history));
}

double Training::progress(double seconds) const {
  return std::max(recipe_.steps ? static_cast<double>(state_.optimiser.steps) / *recipe_.steps : 0,
                  recipe_.seconds ? seconds / std::max(*recipe_.seconds, 1e-9) : 0);
}

std::uint64_t Training::windows_left() const {
  const std::uint64_t cut = windows_cut();
  if (validates()) return state_.validation_windows - cut;
  // A large batch takes minutes, so the budget may end in the middle of one.
  return state_.is_over || (cut > 0 && progress(seconds()) >= 1) ? 0 : recipe_.batch_size - cut;
}

void Training::add_window(neural::Windows& windows) {
  Random random(
      hash_pair(hash_pair(recipe_.seed, validates() ? kValidationRound : state_.optimiser.steps), windows_cut()));
  const std::size_t window = model_.shape.sizes.window;
  std::uint64_t length = window;
  if (!validates() && random.unit() < recipe_.short_windows)
    length = std::llround(window * std::pow(std::min(1.0, kShortestWindow / window), random.unit()));
  const auto drawn = (validates() ? split_.validation : split_.training).draw(bases_, length, random);
  const std::size_t heads = model_.shape.heads.size();
  const auto classes = std::span(classes_of_rows_).subspan(drawn.label_row * heads, heads);
  std::ranges::copy(classes, std::back_inserter(classes_));
  neural::append_tokens(drawn.bases, window, windows.tokens);
  if (validates()) return;
  if (recipe_.objective.strand > 0)
    neural::append_tokens(sequence::reverse_complement(drawn.bases), window, windows.reversed_tokens);
  std::ranges::copy(classes, std::back_inserter(windows.classes));
  std::ranges::copy(state_.centres.of(model_.shape, classes), std::back_inserter(windows.centres));
  windows.seeds.push_back(random.next());
}

std::optional<runtime::Order> Training::cut(std::size_t threads) {
  std::uint64_t left = windows_left();
  if (left == 0 && is_all_taken() && windows_taken() > 0) {
    validates() ? conclude_validation() : take_step();
    left = windows_left();
  }
  const std::uint64_t round = validates() ? state_.validation_windows : recipe_.batch_size;
  const std::uint64_t all_threads = networks_.farm().total_threads();
  const std::uint64_t slice = std::min((round + all_threads - 1) / all_threads, networks_.slice_windows(!validates()));
  if (left == 0) return std::nullopt;
  std::vector<neural::Windows> slices;
  for (std::uint64_t i = 0; i < std::min(left, slice * threads); ++i)
    add_window(i % slice == 0 ? slices.emplace_back() : slices.back());
  return Networks::order(slices, model_.weights);
}

void Training::take(std::string_view result) { state_.answers.add(unpacked<neural::Answers>(result)); }

void Training::take_step() {
  const std::uint64_t windows = windows_taken();
  const neural::Answers answers = std::exchange(state_.answers, {});
  const double before = progress(state_.seconds);
  state_.optimiser.step(slots_, answers.gradient, windows, recipe_.rates, before, model_.weights);
  if (!std::ranges::all_of(model_.weights, [](float weight) { return std::isfinite(weight); }))
    refuse("training diverged at step {}: lower --learning-rate", state_.optimiser.steps);
  state_.centres.move_towards(model_.shape, std::exchange(classes_, {}), answers.embeddings);
  state_.loss += answers.loss;
  state_.learnt += windows;
  state_.seconds = seconds();

  const double now = progress(state_.seconds);
  state_.is_over = now >= 1;
  const double share = std::min(now, 0.999);
  log::sink().progress(share,
                       fmt::format("training: step {}, loss {:.3f}, {} left", with_commas(state_.optimiser.steps),
                                   state_.loss / state_.learnt, as_duration(state_.seconds * (1 / share - 1))));
  if (std::floor(now * kValidations) == std::floor(before * kValidations)) return;
  // No more windows than were learnt from, so that validation stays a small part of a short run.
  state_.validation_windows = split_.validation.empty() ? 0 : std::min(kMostValidationWindows, state_.learnt);
  if (!validates()) conclude_validation();
}

void Training::conclude_validation() {
  const labels::Labels& labels = content_.catalogue.labels;
  const std::size_t heads = labels.columns.size();
  const std::size_t class_count = model_.shape.class_count();
  std::vector<labels::TaxonId> calls;
  std::vector<float> confidences;
  for (std::size_t i = 0; i < windows_taken(); ++i) {
    neural::call_classes(labels, model_, std::span(state_.answers.probabilities).subspan(i * class_count, class_count),
                         calls, confidences);
  }
  neural::Validation validation{state_.optimiser.steps, seconds(), state_.loss / state_.learnt, {}};
  std::string shown;
  for (std::size_t head = 0; head < heads; ++head) {
    float named = 0;
    float right = 0;
    for (std::size_t cell = head; cell < calls.size(); cell += heads) {
      if (classes_[cell] < 0) continue;
      const labels::TaxonId truth = model_.taxa[model_.shape.classes_of(head).begin + classes_[cell]];
      named += truth != labels::kNone ? 1 : 0;
      right += truth != labels::kNone && calls[cell] == truth ? 1 : 0;
    }
    validation.accuracies.push_back(named > 0 ? right / named : NAN);
    if (named > 0)
      shown += fmt::format("{} {} {:.3f}", shown.empty() ? "; held-out accuracy:" : ",", labels.columns[head],
                           right / named);
  }
  log::note("training: step {}, {}, loss {:.3f}{}", with_commas(validation.step), as_duration(validation.seconds),
            validation.loss, shown);
  content_.history.push_back(std::move(validation));
  classes_.clear();
  state_.answers = {};
  state_.loss = 0;
  state_.validation_windows = state_.learnt = 0;
}

}  // namespace ncdseq::pipeline
