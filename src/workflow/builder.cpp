#include <filesystem>
#include <set>

#include "ncdseq/reference/manifest.hpp"
#include "ncdseq/reference/scan.hpp"
#include "ncdseq/sequence/files.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/sealed_file.hpp"
#include "ncdseq/support/text.hpp"
#include "ncdseq/workflow/build.hpp"
#include "ncdseq/workflow/compressor_choice.hpp"
#include "ncdseq/workflow/plan.hpp"

namespace ncdseq::workflow {
namespace {

constexpr const char* kScanService = "scan";
constexpr const char* kDescribeService = "describe";

void scan(std::string_view /*job*/, std::string_view request, std::size_t /*threads*/) {
  sequence::Source source;
  const std::string scan_path(unpack(request, source));
  reference::scan_file(source, scan_path);
}

void describe(std::string_view job, std::string_view request, std::size_t threads) {
  reference::Layout layout;
  distance::Method method{};
  Range range;
  unpack(job, layout, method);
  const std::string path(unpack(request, range));
  write_sealed(path, distance::describe_references(method, reference::PackedReferences(layout), range, threads));
}

void note_resumed(const char* stage, std::size_t left, std::size_t all) {
  if (left < all) log::note("{}: resuming with {} of {} done", stage, all - left, all);
}

}  // namespace

cluster::Services build_services() {
  return {{kScanService, cluster::simple_service(scan)}, {kDescribeService, cluster::simple_service(describe)}};
}

Builder::Builder(cluster::Farm& farm, Run& run, const ReferenceOptions& options, const store::Database* earlier)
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
    const auto [source, checksum] = run.read_input(path);
    if (!known.emplace(base_name(path), checksum).second) {
      repeated.add(path);
      continue;
    }
    if (earlier_paths.contains(path) && !is_stream(path)) {
      refuse("{} has changed since it went into {}: build the database afresh", path, earlier->layout.path);
    }
    run.add_input({"reference", path, checksum});
    sources_.push_back(source);
    files_.push_back(
        {{path, checksum}, run.workspace().path(fmt::format("scan-{:016x}", hash_bytes(base_name(path), checksum)))});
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

reference::Stock Builder::read_references() {
  std::vector<Bytes> requests;
  for (std::size_t i = 0; i < files_.size(); ++i) {
    if (!is_sealed(files_[i].scan_path)) requests.push_back(pack(sources_[i]) + files_[i].scan_path);
  }
  note_resumed("reading references", requests.size(), files_.size());
  farm_.run_each(kScanService, {}, requests, "reading references");
  const reference::StockOptions stock_options{label_sources_, options_.skip_unlabelled};
  if (earlier_ == nullptr) return reference::take_stock(files_, stock_options, nullptr);
  const reference::EarlierDatabase earlier{earlier_->catalogue, earlier_->layout};
  return reference::take_stock(files_, stock_options, &earlier);
}

reference::Stock& Builder::stock() {
  if (stock_) return *stock_;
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
    stock_ = read_references();
  } catch (const std::exception&) {
    refuse_changed_files();
    throw;
  }
  refuse_changed_files();
  return *stock_;
}

distance::Method Builder::method(std::optional<std::uint64_t> median_query_length) {
  if (method_) return *method_;
  const auto [method, reason] = choose_compressor(options_, stock().catalogue, median_query_length);
  if (!reason.empty()) log::note("compressor: {}, as {}", distance::name_of(method), reason);
  if (distance::learns_model(method)) reference::join_genomes(stock());
  return method_.emplace(method);
}

reference::Draw Builder::draw(const reference::Sampling& sampling, std::optional<std::uint64_t> median_query_length) {
  if (manifest_.path.empty()) return reference::draw_references(stock(), sampling, median_query_length);
  if (!store::is_hdf5(manifest_.path)) return reference::redraw_from_table(stock(), manifest_);
  const store::H5File file(manifest_.path, store::H5File::Access::kRead, manifest_.name);
  store::read_kind(file);
  return reference::redraw_from_catalogue(stock(), store::read_catalogue(file), manifest_.name);
}

store::Database Builder::draft(const reference::Sampling& sampling, std::optional<std::uint64_t> median_query_length) {
  const distance::Method chosen = method(median_query_length);
  const auto settings = earlier_ != nullptr ? earlier_->provenance.settings : settings_of(options_, sampling, chosen);
  const std::string path = run_.workspace().path(fmt::format("database-{:016x}.h5", hash_bytes(pack(settings))));
  if (std::filesystem::exists(path)) {
    try {
      return store::open_database(path);
    } catch (const InputError&) {
      std::filesystem::remove(
          path);  // An unfinished draft. A killed job's ranks may still map it, so it is not reused.
    }
  }
  reference::Sampling asked = sampling;
  if (stock().catalogue.joins_genomes) asked.mode = reference::Mode::kWhole;
  const reference::Draw drawn = draw(asked, median_query_length);
  return store::draft_database(path, run_.provenance(settings), chosen, reference::Assembly(stock(), drawn), earlier_);
}

void Builder::complete(store::Database& draft) {
  if (draft.complete) return;
  const auto ranges = distance::description_ranges(draft.method, reference::PackedReferences(draft.layout));
  fit_build_into_memory(farm_, draft, ranges);
  std::vector<std::string> paths;
  std::vector<Bytes> requests;
  for (const Range range : ranges) {
    const std::string name = fmt::format("description-{:016x}-{}-{}", draft.layout.digest, range.begin, range.end);
    if (!is_sealed(paths.emplace_back(run_.workspace().path(name)))) requests.push_back(pack(range) + paths.back());
  }
  note_resumed("compressing references", requests.size(), ranges.size());
  farm_.run_each(kDescribeService, pack(draft.layout, draft.method), requests, "compressing references",
                 distance::learns_model(draft.method));
  store::complete_database(draft, ranges, paths);
}

}  // namespace ncdseq::workflow
