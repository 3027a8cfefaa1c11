#include "ncdseq/engines/neural/model_file.hpp"

#include <algorithm>

#include "ncdseq/support/error.hpp"
#include "ncdseq/support/file.hpp"
#include "ncdseq/support/text.hpp"
#include "store/columns.hpp"

namespace ncdseq::neural {
namespace {

template <class AnyModelFile, class Visit>
void for_each_column(AnyModelFile& content, Visit visit) {
  visit("model/head_classes", content.model.shape.heads, &Head::classes);
  visit("model/head_chained", content.model.shape.heads, &Head::chained);
  visit("training/step", content.history, &Validation::step);
  visit("training/seconds", content.history, &Validation::seconds);
  visit("training/loss", content.history, &Validation::loss);
}

bool is_sound(const Model& model, const labels::Labels& labels) {
  const auto& heads = model.shape.heads;
  const auto is_taxon = [&](labels::TaxonId id) { return id >= labels::kNone && id < std::ssize(labels.taxa); };
  return !heads.empty() && heads.size() == labels.columns.size() && !heads[0].chained &&
         !std::ranges::contains(heads, 0U, &Head::classes) && model.taxa.size() == model.shape.class_count() &&
         std::ranges::all_of(model.taxa, is_taxon);
}

}  // namespace

std::uint64_t ModelFile::digest() const {
  std::uint64_t sum = catalogue.digest();
  for (const Head& head : model.shape.heads) sum = hash_bytes(pack(head.classes, head.chained), sum);
  return hash_bytes(pack(model.shape.sizes, model.taxa, model.weights), sum);
}

void write_model(const std::string& path, const std::string& draft_folder, const ModelFile& content) {
  Draft draft(path, draft_folder);
  store::H5File file(draft.path(), store::H5File::Access::kCreate, path);
  const Model& model = content.model;
  write_header(file, store::Kind::kModel, content.provenance);
  write_catalogue(file, content.catalogue, false);
  file.set_attributes("model", model.shape.sizes.settings());
  file.set_attributes("model", {{"digest", fmt::format("{:016x}", content.digest())}});
  for_each_column(content, [&](const char* name, auto& rows, auto member) { write_column(file, name, rows, member); });
  file.write("model/class_label", model.taxa);
  for (const auto& [name, tensor] : tensors_of(model.shape, model.weights))
    file.write("weights/" + name, tensor.values, tensor.dimensions[1] > 1 ? tensor.dimensions[1] : 0);
  std::vector<float> accuracies;
  for (const Validation& each : content.history) std::ranges::copy(each.accuracies, std::back_inserter(accuracies));
  file.write("training/accuracy", accuracies, model.shape.heads.size());
  file.close();
  draft.publish();
}

ModelFile read_model(const store::H5File& file) {
  require_kind(file, store::Kind::kModel);
  ModelFile content{read_provenance(file), read_catalogue(file), {}, {}};
  Model& model = content.model;
  auto attributes = file.attributes("model");
  for (const SizeField& field : kSizeFields) {
    const std::uint32_t size = parse_number<std::uint32_t>(attributes[field.name]).value_or(0);
    file.require(size >= field.least && size <= field.most);
    model.shape.sizes.*field.member = size;
  }
  for_each_column(content, [&](const char* name, auto& rows, auto member) { read_column(file, name, rows, member); });
  model.taxa = file.read<labels::TaxonId>("model/class_label");
  file.require(is_sound(model, content.catalogue.labels));
  for (const Slot& slot : slots_of(model.shape)) {
    std::ranges::copy(file.read<float>("weights/" + slot.name), std::back_inserter(model.weights));
    file.require(model.weights.size() == slot.values.end);
  }
  const auto accuracies = file.read<float>("training/accuracy");
  const std::size_t heads = model.shape.heads.size();
  file.require(accuracies.size() == heads * content.history.size() &&
               attributes["digest"] == fmt::format("{:016x}", content.digest()));
  for (std::size_t i = 0; i < accuracies.size(); ++i) content.history[i / heads].accuracies.push_back(accuracies[i]);
  return content;
}

}  // namespace ncdseq::neural
