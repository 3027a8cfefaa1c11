#include "ncdseq/engines/neural/published.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "ncdseq/engines/neural/torch_file.hpp"
#include "ncdseq/labels/table.hpp"
#include "ncdseq/support/log.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::neural {
namespace {

using labels::kNone;

constexpr std::uint32_t kPublishedWindow = 1500;
constexpr auto kLevels = std::to_array<std::string_view>({"superkingdom", "phylum", "genus"});
constexpr std::array<std::uint32_t, kLevels.size()> kPublishedClassCounts{4, 44, 156};
constexpr std::string_view kPublishedClasses =
#include "engines/neural/icctax_classes.inc"
    ;

std::string slot_name(std::string name) {
  constexpr std::pair<std::string_view, std::string_view> kRenamings[] = {
      {"supk_decoder.output_transform.", "heads.0."},
      {"phyl_decoder.output_transform.", "heads.1."},
      {"genus_decoder.output_transform.", "heads.2."},
      {".mixer.layer.", ".mixer."},
      {".mlp.layer.", ".mlp."}};
  for (const auto& [theirs, ours] : kRenamings) {
    if (const std::size_t at = name.find(theirs); at != std::string::npos) name.replace(at, theirs.size(), ours);
  }
  for (const std::string_view prefix : {"module.", "model.", "backbone."}) {
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
  }
  return name;
}

std::uint32_t length_of(const Pretrained& published, const std::string& tensor) {
  const auto found = published.tensors.find(tensor);
  if (found == published.tensors.end()) refuse("{}: the tensor {} is missing", published.file, tensor);
  return found->second.values.size();
}

struct ListedClass {
  std::string name;
  std::string parent;
  std::string place;
};
using ListedClasses = std::vector<std::map<std::uint32_t, ListedClass>>;

ListedClasses read_classes(labels::TableReader& table, const Shape& shape) {
  const auto level = table.find("level");
  const auto id = table.find("id");
  const auto name = table.find("name");
  const auto parent = table.find("parent");
  if (!level || !id || !name) refuse("{}: a table of classes needs the columns level, id and name", table.name());
  ListedClasses listed(kLevels.size());
  for (std::vector<std::string> cells; table.next(cells);) {
    const std::size_t head = std::ranges::find(kLevels, labels::column_name(cells[*level])) - kLevels.begin();
    if (head == kLevels.size())
      refuse("{}: the level '{}' is not {}", table.place(), cells[*level], fmt::join(kLevels, " or "));
    const auto number = labels::whole_number(cells[*id]);
    if (!number || *number >= shape.heads[head].classes)
      refuse("{}: the id '{}' is not from 0 to {}", table.place(), cells[*id], shape.heads[head].classes - 1);
    if (!listed[head].emplace(*number, ListedClass{cells[*name], parent ? cells[*parent] : "", table.place()}).second)
      refuse("{}: {} {} is listed twice", table.place(), kLevels[head], *number);
  }
  for (std::size_t head = 0; head < listed.size(); ++head) {
    if (listed[head].size() == shape.heads[head].classes) continue;
    refuse("{}: it lists {} classes of {}, and the weights have {}", table.name(), listed[head].size(), kLevels[head],
           shape.heads[head].classes);
  }
  return listed;
}

labels::TaxonId find_parent(const labels::Labels& labels, const ListedClass& child, std::uint32_t head) {
  if (head == 0 || labels.lineage_depth == 0) return kNone;
  for (auto taxon = static_cast<labels::TaxonId>(labels.taxa.size()); taxon-- > 0;) {
    if (labels.taxa[taxon].column < head && labels.taxa[taxon].name == child.parent) return taxon;
  }
  refuse("{}: the parent of {}, '{}', is no class of a higher level", child.place, child.name, child.parent);
}

}  // namespace

void Pretrained::copy_to(Model& model, bool with_heads) const {
  for (const Slot& slot : slots_of(model.shape)) {
    if (slot.is_backbone() || (with_heads && slot.role != Role::kLevelWeight))
      take_tensor(tensors, slot, file, model.weights);
  }
}

Pretrained read_published(const sequence::Source& source) {
  Pretrained published{source.name, {}, {}};
  for (auto& [name, tensor] : read_torch_file(source)) published.tensors[slot_name(name)] = std::move(tensor);
  Sizes& sizes = published.sizes;
  sizes.window = kPublishedWindow;
  sizes.width = length_of(published, "ln_f.weight");
  sizes.inner_width = length_of(published, "layers.0.mlp.fc1.bias");
  sizes.filter_width = length_of(published, "layers.0.mixer.filter_fn.implicit_filter.0.bias");
  sizes.filter_span = sizes.filter_period = length_of(published, "layers.0.mixer.filter_fn.pos_emb.t");
  while (published.tensors.contains(fmt::format("layers.{}.norm1.weight", sizes.layers))) ++sizes.layers;
  for (const SizeField& field : kSizeFields) {
    if (sizes.*field.member < field.least || sizes.*field.member > field.most)
      refuse("{}: its {} is {}, not from {} to {}", source.name, field.name, sizes.*field.member, field.least,
             field.most);
  }
  return published;
}

Model adopt_published(const Pretrained& published, const std::optional<sequence::Source>& classes,
                      labels::Labels& labels) {
  if (!published.tensors.contains("heads.0.bias"))
    refuse("{} is a backbone without ICCTax's heads: give it to train --backbone", published.file);
  Model model{{published.sizes, {}}, {}, {}};
  for (std::size_t head = 0; head < kLevels.size(); ++head)
    model.shape.heads.push_back({length_of(published, fmt::format("heads.{}.bias", head)), head > 0});
  model.weights = initial_weights(model.shape, 0);
  published.copy_to(model, true);

  if (!classes && !std::ranges::equal(model.shape.heads, kPublishedClassCounts, {}, &Head::classes)) {
    refuse("{}: its heads do not have the published {} classes, so give a table of them with --classes", published.file,
           fmt::join(kPublishedClassCounts, ", "));
  }
  auto table = classes ? labels::TableReader(*classes) : labels::TableReader("ICCTax's classes", kPublishedClasses);
  labels = {{kLevels.begin(), kLevels.end()}, table.find("parent") ? kLevels.size() : 0, {}, {}, false};
  if (labels.lineage_depth == 0)
    log::warning("{} has no parent column, so each level is called alone and calls may not form a lineage",
                 table.name());
  const ListedClasses listed = read_classes(table, model.shape);
  for (std::uint32_t head = 0; head < listed.size(); ++head) {
    for (const auto& [id, each] : listed[head]) {
      const bool is_pooled = each.name.empty() || lower_case(each.name) == "unknown";
      model.taxa.push_back(is_pooled ? kNone : static_cast<labels::TaxonId>(labels.taxa.size()));
      if (!is_pooled) labels.taxa.push_back({each.name, head, find_parent(labels, each, head), 0});
    }
  }
  return model;
}

}  // namespace ncdseq::neural
