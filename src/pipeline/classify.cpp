// The main job. `Classification::run` is a read's way from its file to HDF5.

#include "ncdseq/pipeline/classify.hpp"

#include "ncdseq/support/log.hpp"
#include "pipeline/calibration.hpp"
#include "pipeline/query_changes.hpp"
#include "pipeline/references.hpp"
#include "pipeline/result_writing.hpp"

namespace ncdseq::pipeline {
namespace {

/// One pass over the grid, with one result for each of the points.
class Classification {
 public:
  Classification(runtime::Farm& farm, Run& run, const std::vector<ClassifyOptions>& points,
                 const std::shared_ptr<engines::Engine>& opened)
      : farm_(farm),
        run_(run),
        points_(points),
        queries_(farm, run, points[0].queries),
        references_(farm, run, points[0], opened) {
    if (references_.needs_query_length()) median_length_ = median_length_of(queries_.files());
  }

  void run() {
    if (is_finished()) return run_.tidy_after(identity());
    run_.claim(identity());

    // 1. A look at the first queries sizes the run. References given as files become a database.
    queries_.survey(run_.options().dry_run);
    std::shared_ptr<ChunkScorer> work = make_work();
    const Plan plan = make_and_show_plan(*work);
    if (run_.options().dry_run) return;
    if (references_.complete()) work = make_work();
    work->job().thrift = plan.thrift;
    queries_.limit_bases(plan.most_query_bases);
    work->job().files = queries_.files();

    // 2. The calibrations come from the database, and for an unusual rule or query from probes.
    calibrate(*work, queries_.classes(work->engine()), on_farm(farm_, run_));
    report_accuracy(*work);

    // 3. Rank 0 cuts the files into chunks and the grid into tiles. A chunk's owner parses it, has its pieces scored,
    // makes the calls, and hands back a compressed block of rows (chunk_scorer.cpp), which goes into the journal.
    runtime::Checkpoint checkpoint(checkpoint_name(*work));
    check_progress(queries_, checkpoint);
    QueryChunks chunks = queries_.chunks();
    runtime::Grid grid(farm_, work->engine(), plan.grid, chunks, checkpoint);
    while (const auto deferral = grid.run(kGridService, work->describe_job(), work))
      remove_obstacle(unpacked<Obstacle>(*deferral), *work);

    // 4. The ranks turn the blocks into HDF5's chunks, in input order.
    for (std::size_t call = 0; call < points_.size(); ++call) {
      const database::Catalogue& catalogue = work->engine_of(work->job().calls[call])->catalogue();
      write_result(farm_, run_, checkpoint, call, header_of(*work, call), catalogue, points_[call].output);
    }
  }

 private:
  [[nodiscard]] store::Provenance provenance(const ClassifyOptions& point,
                                             std::optional<database::Method> method) const {
    auto settings = references_.settings(point.references.sampling, method);
    settings.merge(queries_.settings());
    settings.merge(call_settings(point, method));
    return run_.provenance(settings);
  }

  [[nodiscard]] store::Provenance identity() const {
    store::Provenance all = provenance(points_[0], references_.method());
    for (const ClassifyOptions& point : std::span(points_).subspan(1))
      all.settings["grid"] += fmt::format("{:x} ", hash_bytes(pack(provenance(point, references_.method()).settings)));
    return all;
  }

  /// It looks at every output, so that none of another run is found late.
  [[nodiscard]] bool is_finished() const {
    return std::ranges::count_if(points_, [&](const ClassifyOptions& point) {
             const auto method = references_.method_behind(point.output, median_length_);
             return is_result_finished(run_, queries_, point.output, provenance(point, method));
           }) == std::ssize(points_);
  }

  /// The largest database is scored, and the others are samples nested in it.
  std::shared_ptr<ChunkScorer> make_work() {
    Engines of_point;
    for (const ClassifyOptions& point : points_)
      of_point.push_back(references_.engine(point.references.sampling, median_length_));
    Engines distinct{
        std::ranges::max(of_point, {}, [](const auto& engine) { return engine->catalogue().reference_count(); })};
    GridJob job{.files = queries_.files()};
    for (std::size_t i = 0; i < points_.size(); ++i) {
      const std::size_t place =
          std::ranges::find(distinct, of_point[i]->spec(), &engines::Engine::spec) - distinct.begin();
      if (place == distinct.size()) distinct.push_back(of_point[i]);
      job.calls.push_back({place, policy_for(points_[i], of_point[i]->database().method)});
    }
    return std::make_shared<ChunkScorer>(distinct, job);
  }

  Plan make_and_show_plan(const ChunkScorer& work) {
    const engines::Engine& engine = work.engine();
    if (const std::string advice = engine.advice(); !advice.empty()) log::note("{}", advice);
    if (const std::uint32_t median = std::ranges::max(queries_.usual_lengths())) engine.check_length(median);
    const QuerySample sample = queries_.sample(engine);
    Plan plan = make_plan(farm_, run_, work, sample);
    auto disk_bytes = static_cast<double>(references_.scratch_bytes());
    for (std::size_t call = 0; call < points_.size(); ++call) {
      constexpr double kJournalAndResult = 0.9;  // Both are compressed.
      const calls::RowShape shape = work.shape_of(call);
      const std::size_t row_bytes =
          60 + (shape.has_alignments ? 25 : 17) * shape.k + 8 * shape.label_columns + 9 * shape.embedding_width;
      disk_bytes +=
          kJournalAndResult * static_cast<double>(row_bytes * sample.queries + 16 * engine.catalogue().segments.size());
    }
    show_plan(farm_, engine, plan, sample, calibration_load(work, queries_.classes(engine)), disk_bytes);
    return plan;
  }

  [[nodiscard]] std::vector<calls::Accuracy> accuracies(const ChunkScorer& work, std::size_t call) const {
    const calls::Calibrations& known = work.job().calls[call].calibrations;
    const auto usual = class_of(work.engine(), queries_.usual_lengths());
    return usual && known.contains(*usual) ? known.at(*usual).accuracies : std::vector<calls::Accuracy>();
  }

  void report_accuracy(const ChunkScorer& work) const {
    const auto& columns = work.engine().catalogue().labels.columns;
    for (std::size_t call = 0; call < points_.size(); ++call) {
      const std::string point = points_.size() > 1 ? base_name(points_[call].output) + ": " : "";
      const auto measured = accuracies(work, call);
      if (const auto line = calls::describe_accuracy(measured, columns); !line.empty())
        log::note("{}calibration: {}", point, line);
      if (const auto line = calls::near_chance_warning(measured, columns); !line.empty())
        log::warning("{}{}", point, line);
    }
  }

  /// Blocks outlast a change to the query files only where that cannot move a shard's bounds or redraw a subsample.
  [[nodiscard]] runtime::CheckpointName checkpoint_name(const ChunkScorer& work) const {
    Bytes depends_on;
    for (const CallSpec& call : work.job().calls) depends_on += pack(work.engine_of(call)->spec().digest);
    if (queries_.options().shard || queries_.options().subsample) {
      for (const store::InputFile& input : identity().inputs) depends_on += pack(input.checksum);
    }
    return run_.checkpoint_name(std::string(Workspace::kScoringPrefix), depends_on);
  }

  void remove_obstacle(const Obstacle& obstacle, ChunkScorer& work) {
    if (!obstacle.fault.empty()) {
      run_.watch().require_unchanged();
      check_lane(queries_.files(), obstacle.lane);
      throw InputError(obstacle.fault);
    }
    calibrate(work, {obstacle.uncalibrated.begin(), obstacle.uncalibrated.end()}, on_farm(farm_, run_));
  }

  [[nodiscard]] store::ResultHeader header_of(const ChunkScorer& work, std::size_t call) const {
    const engines::Engine& engine = *work.engine_of(work.job().calls[call]);
    store::ResultHeader header{provenance(points_[call], engine.database().method), {}, accuracies(work, call), {}};
    static_cast<calls::RowShape&>(header.shape) = work.shape_of(call);
    header.provenance.notes.merge(engine.notes());
    for (const FileStamp& stamp : queries_.stamps())
      header.read.modified_nanoseconds.push_back(stamp.modified_nanoseconds);
    return header;
  }

  runtime::Farm& farm_;
  Run& run_;
  const std::vector<ClassifyOptions>& points_;
  QuerySet queries_;
  References references_;
  std::optional<std::uint64_t> median_length_;
};

}  // namespace

void classify_together(runtime::Farm& farm, const std::vector<ClassifyOptions>& points, const std::string& name,
                       const RunOptions& run_options, const std::shared_ptr<engines::Engine>& opened) {
  Run::hold(name, run_options, [&](Run& run) { Classification(farm, run, points, opened).run(); });
}

void classify(runtime::Farm& farm, const ClassifyOptions& options, const RunOptions& run_options) {
  classify_together(farm, {options}, options.output, run_options);
}

}  // namespace ncdseq::pipeline
