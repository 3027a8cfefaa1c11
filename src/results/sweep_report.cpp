#include <algorithm>
#include <set>

#include "ncdseq/results/overwriting.hpp"
#include "ncdseq/results/report.hpp"
#include "ncdseq/support/text.hpp"
#include "results/charts.hpp"
#include "results/report_parts.hpp"

namespace ncdseq::results {
namespace {

using analysis::Setting;

constexpr auto kDrawnMeasures = std::to_array<std::string_view>(
    {"accuracy", "macro_f1", "composition_l1", "called_share", "mean_confidence", "mean_distance"});

/// What the x axis shows: the number of references, unless the sweep varies only another number.
class Abscissa {
 public:
  explicit Abscissa(const std::vector<Setting>& settings) {
    for (const auto& axis : {"per-class", "fraction", "fragment-length", "k"}) {
      std::set<std::string> values;
      for (const Setting& setting : settings) {
        if (setting.coordinates.contains(axis)) values.insert(setting.coordinates.at(axis));
      }
      if (values.size() < 2) continue;
      if (!is_size(axis)) axis_ = axis;
      break;
    }
  }

  [[nodiscard]] std::string title() const { return axis_.empty() ? "references" : axis_; }

  /// NaN for a setting on which the axis has no bearing. Other rules than a vote stand at a k of 1.
  [[nodiscard]] double value(const Setting& setting) const {
    if (axis_.empty()) return setting.references;
    if (!setting.coordinates.contains(axis_)) return axis_ == "k" ? 1 : NAN;
    return parse_number<double>(setting.coordinates.at(axis_)).value_or(NAN);
  }

  /// The coordinates that the axis does not show.
  [[nodiscard]] std::string curve_name(const Setting& setting) const {
    std::vector<std::string> parts;
    for (const auto& [axis, value] : setting.coordinates) {
      if (axis_.empty() ? !is_size(axis) : axis != axis_) parts.push_back(fmt::format("{} {}", axis, value));
    }
    return parts.empty() ? "mean" : join(parts, ", ");
  }

 private:
  static bool is_size(std::string_view axis) { return axis == "per-class" || axis == "fraction"; }

  std::string axis_;
};

/// 0 for a measure that is no score.
int sign_of_better(std::string_view measure) {
  if (measure == "composition_l1") return -1;
  return measure == "accuracy" || measure == "macro_f1" ? 1 : 0;
}

Html measure_card(const std::vector<Setting>& settings, std::size_t measure, std::string name) {
  const Abscissa abscissa(settings);
  std::vector<Curve> curves;
  for (const Setting& setting : settings) {
    const Curve::Point point{abscissa.value(setting), setting.figures[measure].mean,
                             setting.figures[measure].deviation};
    if (std::isnan(point.x) || std::isnan(point.y)) continue;
    auto curve = std::ranges::find(curves, abscissa.curve_name(setting), &Curve::name);
    if (curve == curves.end()) curve = curves.insert(curve, {abscissa.curve_name(setting), {}});
    curve->points.insert(std::ranges::upper_bound(curve->points, point.x, {}, &Curve::Point::x), point);
  }
  if (curves.empty()) return {};
  std::string caption = "The mean over seeds, within one standard deviation.";
  if (const int sign = sign_of_better(name); sign != 0) {
    const auto merit = [&](const Curve::Point& point) { return sign * point.y; };
    const auto best_of = [&](Curve& curve) { return std::ranges::max_element(curve.points, {}, merit); };
    Curve& curve = *std::ranges::max_element(curves, {}, [&](Curve& each) { return merit(*best_of(each)); });
    best_of(curve)->is_best = true;
    caption += fmt::format(" The best is {:.3f}: {}, at {} {:g}.", best_of(curve)->y, curve.name, abscissa.title(),
                           best_of(curve)->x);
  }
  std::ranges::replace(name, '_', ' ');
  Html charts;
  for (std::size_t first = 0; first < curves.size(); first += kColours) {
    const auto some = std::span(curves).subspan(first, std::min(kColours, curves.size() - first));
    charts += chart_card(fmt::format("{} against {}", name, abscissa.title()), caption,
                         line_chart(some, abscissa.title(), name));
  }
  return charts;
}

Html label_section(const analysis::Trials& trials, const std::vector<Setting>& settings) {
  std::vector<std::string> axes = trials.axes;
  std::erase(axes, "seed");
  analysis::Table figures{axes, {}};
  figures.header.insert(figures.header.end(), {"seeds", "references"});
  for (const Setting& setting : settings) {
    auto& row = figures.rows.emplace_back();
    for (const auto& axis : axes)
      row.emplace_back(setting.coordinates.contains(axis) ? setting.coordinates.at(axis) : "");
    row.insert(row.end(), {std::uint64_t{setting.trials.size()}, std::uint64_t(std::llround(setting.references))});
  }
  Html charts;
  for (std::size_t i = 0; i < trials.measures.size(); ++i) {
    if (!std::ranges::contains(kDrawnMeasures, trials.measures[i])) continue;
    charts += measure_card(settings, i, trials.measures[i]);
    figures.header.insert(figures.header.end(), {trials.measures[i], "±"});
    for (std::size_t row = 0; row < settings.size(); ++row) {
      const auto [mean, deviation] = settings[row].figures[i];
      figures.rows[row].insert(figures.rows[row].end(), {mean, deviation});
    }
  }
  return cards(charts) + cards(card("Settings", "sweep --collect gives every figure of every point.", table(figures)));
}

}  // namespace

void write_sweep_report(const std::string& plan, const analysis::Trials& trials, const std::string& output) {
  std::set<std::string> points;
  std::set<std::string> finished;
  std::vector<std::string> labels;
  for (const analysis::SweepTrial& trial : trials.all) {
    points.insert(trial.result);
    if (!trial.finished()) continue;
    if (finished.insert(trial.result).second) keep_from_overwriting(trial.result, output);
    if (!std::ranges::contains(labels, trial.label)) labels.push_back(trial.label);
  }
  Html body = tiles({{"tasks", with_commas(trials.all.back().task)},
                     {"points", with_commas(points.size())},
                     {"points finished", with_commas(finished.size())},
                     {"axes", join(trials.axes, ", ")}});
  if (const auto tasks = trials.unfinished_tasks(); !tasks.empty())
    body += warning("Unfinished tasks: " + join(tasks, ", "));
  for (const auto& label : labels) {
    auto settings = analysis::over_seeds(trials);
    std::erase_if(settings, [&](const Setting& setting) { return setting.label != label; });
    body += fold(label, label == labels[0], label_section(trials, settings));
  }
  if (!finished.empty()) {
    const store::ResultReader first(*finished.begin());
    body += fold("How one point was made: " + base_name(first.path()), false,
                 provenance_cards(first.provenance()) + manifest_cards(first.catalogue()));
  }
  TextOutput out(output);
  out.write(page(base_name(plan), body).markup());
  out.finish();
}

}  // namespace ncdseq::results
