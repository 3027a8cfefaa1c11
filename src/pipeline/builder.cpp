#include "pipeline/builder.hpp"

#include <filesystem>
#include <set>

#include "ncdseq/database/manifest.hpp"
#include "ncdseq/database/scan.hpp"
#include "ncdseq/engines/indexer.hpp"
#include "ncdseq/pipeline/build.hpp"
#include "ncdseq/pipeline/compressor_choice.hpp"
#include "ncdseq/sequence/files.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/sealed_file.hpp"
#include "ncdseq/support/text.hpp"
#include "pipeline/plan.hpp"

namespace ncdseq::pipeline {
namespace {

constexpr const char* kScanService = "scan";
constexpr const char* kIndexService = "index";
// The peaks of building a million contigs with ids of 13 bytes, divided among them: with labels from a table, and with
// a label of its own for each.
constexpr std::uint64_t kBytesToPoolRecord = 640;
constexpr std::uint64_t kBytesToPoolOwnLabel = 1040;

Bytes scan(std::string_view /*job*/, std::string_view request) {
  sequence::Source source;
  const std::string scan_path(unpack(request, source));
  database::scan_file(source, scan_path);
  return {};
}

Bytes build_index(std::string_view job, std::string_view request) {
  database::Layout layout;
  database::Method method{};
  std::size_t pass = 0;
  std::string path;
  unpack(job, layout, method, pass);
  const std::string_view task = unpack(request, path);
  write_sealed(path, engines::indexer_of(method)->index(database::PackedReferences(layout), pass, task),
               Durability::kRemade);
  return {};
}

void note_resumed(std::string_view stage, std::size_t left, std::size_t all) {
  if (left < all) log::note("{}: resuming with {} of {} done", stage, all - left, all);
}

}  // namespace

runtime::Services build_services() {
  return {{kScanService, runtime::simple_service(scan)}, {kIndexService, runtime::simple_service(build_index)}};
}

Builder::Builder(runtime::Farm& farm, Run& run, const ReferenceOptions& options, const store::Database* earlier)
    : farm_(farm), run_(run), options_(options), earlier_(earlier) {
  std::set<std::pair<std::string, std::uint64_t>> known;
  std::set<std::string> earlier_paths;
  if (earlier != nullptr) {
    for (const auto& input : earlier->provenance.inputs) run.add_input(input);
    for (const auto& file : earlier->catalogue.files) {
      known.emplace(base_name(file.path), file.checksum);
      earlier_paths.insert(file.path);
    }
  }
  Examples repeated;
  for (const auto& path : sequence::find_sequence_files(options.paths)) {
    if (!is_stream(path)) watch_.add("reference", path);
    const sequence::Source source = run.open_input(path);
    const std::uint64_t checksum = checksum_file(source.path);
    if (!known.emplace(base_name(path), checksum).second) {
      repeated.add(path);
      continue;
    }
    if (earlier_paths.contains(path) && !is_stream(path)) {
      refuse("{} has changed since it went into {}: build the database afresh", path, earlier->layout.path);
    }
    run.add_input({"reference", path, checksum});
    sources_.push_back(source);
    files_.push_back({{path, checksum},
                      run.workspace().path(
                          fmt::format("{}{:016x}", Workspace::kScanPrefix, hash_bytes(base_name(path), checksum)))});
  }
  if (repeated.count() > 0)
    log::note("{} reference files are there already and count once: {}", repeated.count(), repeated.list());

  const auto add_input = [&](const std::string& role, const std::string& path) {
    if (!is_stream(path)) watch_.add(role, path);
    return run.add_input(role, path);
  };
  if (!options.labels.empty()) label_sources_.table = add_input("labels", options.labels);
  if (!options.manifest.empty()) manifest_ = add_input("manifest", options.manifest);
  if (options.taxonomy.empty()) return;
  for (const auto& file : labels::Taxonomy::files(options.taxonomy))
    label_sources_.taxonomy = add_input("taxonomy", file);
  if (!is_stream(options.taxonomy)) label_sources_.taxonomy = options.taxonomy;
}

database::RecordPool Builder::read_references() {
  std::vector<Bytes> requests;
  for (std::size_t i = 0; i < files_.size(); ++i) {
    if (!is_sealed(files_[i].scan_path)) requests.push_back(pack(sources_[i]) + files_[i].scan_path);
  }
  note_resumed("reading references", requests.size(), files_.size());
  farm_.run_each(kScanService, {}, requests, "reading references");
  std::uint64_t records = earlier_ != nullptr ? earlier_->catalogue.records.size() : 0;
  for (const auto& file : files_) records += database::count_scanned_records(file.scan_path);
  const bool has_labels = !options_.labels.empty() || !options_.taxonomy.empty();
  // The other ranks of its node hold next to nothing while rank 0 does this.
  require_room_for_records(
      records, engines::catalogue_bytes(0, 0) + records * (has_labels ? kBytesToPoolRecord : kBytesToPoolOwnLabel),
      farm_.rank_memory_bytes() * farm_.most_ranks_on_a_node());
  const database::PoolOptions pool_options{label_sources_, options_.skip_unlabelled};
  if (earlier_ == nullptr) return database::pool_records(files_, pool_options, nullptr);
  const database::EarlierDatabase earlier{earlier_->catalogue, earlier_->layout};
  return database::pool_records(files_, pool_options, &earlier);
}

database::RecordPool& Builder::pool() {
  if (pool_) return *pool_;
  // A scan goes by the checksum that its file had at the start.
  const auto refuse_changed_files = [&] {
    for (const auto& path : watch_.changed_paths()) {
      for (const auto& file : files_) {
        if (file.file.path == path) std::filesystem::remove(file.scan_path);
      }
    }
    watch_.require_unchanged();
  };
  try {
    pool_ = read_references();
  } catch (const std::exception&) {
    refuse_changed_files();
    throw;
  }
  refuse_changed_files();
  return *pool_;
}

database::Method Builder::method(std::optional<std::uint64_t> median_query_length) {
  if (method_) return *method_;
  const auto [method, reason] = choose_compressor(options_, pool().catalogue, median_query_length);
  if (!reason.empty()) log::note("compressor: {}, as {}", database::name_of(method), reason);
  if (engines::indexer_of(method)->takes_whole_genomes()) database::join_genomes(pool());
  return method_.emplace(method);
}

database::Draw Builder::draw(const database::Sampling& sampling, std::optional<std::uint64_t> median_query_length) {
  if (manifest_.path.empty()) return database::draw_references(pool(), sampling, median_query_length);
  if (!store::is_hdf5(manifest_.path)) return database::redraw_from_table(pool(), manifest_);
  const store::H5File file(manifest_.path, store::H5File::Access::kRead, manifest_.name);
  store::read_kind(file);
  return database::redraw_from_catalogue(pool(), store::read_whole_catalogue(file), manifest_.name);
}

store::Database Builder::draft(const database::Sampling& sampling, std::optional<std::uint64_t> median_query_length) {
  const database::Method chosen = method(median_query_length);
  const auto settings = earlier_ != nullptr ? earlier_->provenance.settings : settings_of(options_, sampling, chosen);
  const std::string path =
      run_.workspace().path(fmt::format("{}{:016x}.h5", Workspace::kDraftPrefix, hash_bytes(pack(settings))));
  if (std::filesystem::exists(path)) {
    try {
      return store::open_database(path);
    } catch (const InputError&) {
      std::filesystem::remove(
          path);  // An unfinished draft. A killed job's ranks may still map it, so it is not reused.
    }
  }
  database::Sampling asked = sampling;
  if (pool().catalogue.joins_genomes) asked.mode = database::Mode::kWhole;
  const database::Draw drawn = draw(asked, median_query_length);
  return store::draft_database(path, run_.provenance(settings), chosen, !pool().catalogue.joins_genomes,
                               database::Assembly(pool(), drawn), earlier_);
}

store::Database Builder::pack_genomes() {
  database::join_genomes(pool());
  database::Sampling sampling = options_.sampling;
  sampling.mode = database::Mode::kWhole;
  const std::string path = run_.workspace().path(fmt::format("{}genomes.h5", Workspace::kDraftPrefix));
  std::filesystem::remove(path);
  return store::draft_database(path, {}, {}, false, database::Assembly(pool(), draw(sampling, std::nullopt)), nullptr);
}

void Builder::complete(store::Database& draft) {
  if (draft.complete) return;
  const auto indexer = engines::indexer_of(draft.method);
  fit_threads(farm_, plan_index(draft).memory);
  std::vector<std::string> paths;
  for (std::size_t number = 0; number < indexer->passes(); ++number) {
    const engines::IndexPass pass = indexer->plan_pass(draft, number, std::exchange(paths, {}));
    std::vector<Bytes> requests;
    for (const Bytes& task : pass.tasks) {
      paths.push_back(run_.workspace().path(
          fmt::format("{}{:016x}-{:016x}", Workspace::kIndexPrefix, draft.layout.digest, hash_bytes(task, number))));
      if (!is_sealed(paths.back())) requests.push_back(pack(paths.back()) + task);
    }
    note_resumed(pass.stage, requests.size(), pass.tasks.size());
    farm_.run_each(kIndexService, pack(draft.layout, draft.method, number), requests, pass.stage);
  }
  store::complete_database(draft, paths);
}

engines::IndexPlan plan_index(const store::Database& database) {
  engines::IndexPlan plan;
  if (!database.complete) plan = engines::indexer_of(database.method)->plan(database);
  plan.memory.rank_bytes += engines::catalogue_bytes(database.catalogue);
  plan.disk_bytes += std::filesystem::file_size(database.layout.path);
  return plan;
}

}  // namespace ncdseq::pipeline
