#include "ncdseq/analysis/trials.hpp"

namespace ncdseq::analysis {

std::vector<std::string> Trials::unfinished_tasks() const {
  std::vector<std::string> tasks;
  for (const SweepTrial& trial : all) {
    const std::string task = std::to_string(trial.task);
    if (!trial.finished() && (tasks.empty() || tasks.back() != task)) tasks.push_back(task);
  }
  return tasks;
}

std::vector<Setting> over_seeds(const Trials& trials) {
  std::vector<Setting> settings;
  std::map<std::pair<Coordinates, std::string>, std::size_t> places;
  for (const SweepTrial& trial : trials.all) {
    if (!trial.finished()) continue;
    Coordinates coordinates = trial.coordinates;
    coordinates.erase("seed");
    const auto [place, is_new] = places.try_emplace({coordinates, trial.label}, settings.size());
    if (is_new) settings.push_back({coordinates, trial.label, {}, 0, {}});
    settings[place->second].trials.push_back(&trial);
  }
  for (Setting& setting : settings) {
    const auto spread = [&](auto figure_of) {
      std::vector<double> values;
      values.reserve(setting.trials.size());
      for (const SweepTrial* trial : setting.trials) values.push_back(figure_of(*trial));
      return spread_of(std::move(values));
    };
    setting.references = spread([](const SweepTrial& trial) { return trial.references; }).mean;
    for (std::size_t i = 0; i < trials.measures.size(); ++i)
      setting.figures.push_back(spread([&](const SweepTrial& trial) { return trial.figures[i]; }));
  }
  return settings;
}

Table trial_table(const Trials& trials) {
  Table table{{"task"}, {}};
  auto& header = table.header;
  header.insert(header.end(), trials.axes.begin(), trials.axes.end());
  header.insert(header.end(), {"status", "references", "label", "queries", "called"});
  header.insert(header.end(), trials.measures.begin(), trials.measures.end());
  header.emplace_back("seeds");
  for (const auto& measure : trials.measures) header.insert(header.end(), {measure + "_mean", measure + "_sd"});
  header.emplace_back("result");

  const auto settings = over_seeds(trials);
  std::map<const SweepTrial*, const Setting*> setting_of;
  for (const Setting& setting : settings) {
    for (const SweepTrial* trial : setting.trials) setting_of[trial] = &setting;
  }
  for (const SweepTrial& trial : trials.all) {
    std::vector<Table::Cell> row{std::uint64_t{trial.task}};
    for (const auto& axis : trials.axes)
      row.emplace_back(trial.coordinates.contains(axis) ? trial.coordinates.at(axis) : "");
    row.emplace_back(trial.finished() ? "finished" : "unfinished");
    if (trial.finished()) {
      row.insert(row.end(), {trial.references, trial.label, trial.queries, trial.called});
      row.insert(row.end(), trial.figures.begin(), trial.figures.end());
      row.emplace_back(std::uint64_t{setting_of[&trial]->trials.size()});
      for (const auto& [mean, deviation] : setting_of[&trial]->figures) row.insert(row.end(), {mean, deviation});
    }
    row.resize(header.size(), double{NAN});
    row.back() = trial.result;
    table.rows.push_back(std::move(row));
  }
  return table;
}

}  // namespace ncdseq::analysis
