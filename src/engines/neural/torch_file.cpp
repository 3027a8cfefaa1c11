#include "ncdseq/engines/neural/torch_file.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>

#include "engines/neural/pickle.hpp"
#include "ncdseq/support/file.hpp"
#include "ncdseq/support/text.hpp"

namespace ncdseq::neural {
namespace {

using enum Pickle::Kind;

constexpr std::uint64_t kMaxFileBytes = std::uint64_t{4} << 30;
constexpr std::uint64_t kMaxPickleBytes = 4 << 20;
constexpr std::size_t kMaxDimensions = 8;

/// By their names below the archive's one folder.
using Members = std::map<std::string, std::string>;

Members read_members(const std::string& path) {
  const File file = File::input(path);
  const std::unique_ptr<archive, decltype(&archive_read_free)> zip(archive_read_new(), archive_read_free);
  archive_read_support_format_zip_seekable(zip.get());
  if (archive_read_open_fd(zip.get(), file.descriptor(), 1 << 16) != ARCHIVE_OK)
    refuse("it is not a whole ZIP archive, as torch.save has written since PyTorch 1.6");
  Members members;
  std::uint64_t total = 0;
  archive_entry* entry = nullptr;
  for (int status = 0; (status = archive_read_next_header(zip.get(), &entry)) != ARCHIVE_EOF;) {
    const char* path_inside = status >= ARCHIVE_WARN ? archive_entry_pathname(entry) : nullptr;
    if (path_inside == nullptr) refuse("its ZIP archive is damaged");
    const std::string name = path_inside;
    const auto size = static_cast<std::uint64_t>(archive_entry_size(entry));
    total += size;
    if (size > kMaxFileBytes || total > kMaxFileBytes) refuse("it is over the limit of {}", as_bytes(kMaxFileBytes));
    std::string& content = members[name.substr(name.find('/') + 1)];
    content.resize(size + 1);  // Reading to the very end checks the CRC.
    if (archive_read_data(zip.get(), content.data(), content.size()) != static_cast<la_ssize_t>(size))
      refuse("its member {} is damaged", name);
    content.pop_back();
  }
  return members;
}

/// Tensors, and the containers of a training run's settings, which a HyenaDNA checkpoint has beside them.
bool is_usual(const std::string& global) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"collections.OrderedDict", "collections.defaultdict", "typing.Any", "torch._utils._rebuild_tensor_v2",
       "torch._utils._rebuild_parameter", "__builtin__.dict", "__builtin__.list", "__builtin__.long",
       "__builtin__.unicode", "__builtin__.set"});
  return std::ranges::contains(kNames, global) || (global.starts_with("torch.") && global.ends_with("Storage")) ||
         global.starts_with("omegaconf.") || global.starts_with("pytorch_lightning.");
}

class Checkpoint {
 public:
  explicit Checkpoint(Members members) : members_(std::move(members)) {
    if (!members_.contains("data.pkl")) refuse("it has no data.pkl, so torch.save did not write it");
    if (members_["data.pkl"].size() > kMaxPickleBytes)
      refuse("its pickle is over the limit of {}", as_bytes(kMaxPickleBytes));
    if (members_["byteorder"] == "big") refuse("a big-endian machine wrote it");
    pickle_ = read_pickle(members_["data.pkl"]);
    for (const Value& value : pickle_.values) {
      if (value.kind == kGlobal && !is_usual(value.text))
        refuse("its pickle names {}, which is no part of a dictionary of weights", value.text);
    }
  }

  Tensors tensors() {
    const auto top = entries_of(pickle_.values[pickle_.root]);
    Tensors tensors;
    for (auto [name, value] : top.contains("state_dict") ? entries_of(*top.at("state_dict")) : top) {
      if (is_call_of(*value, "torch._utils._rebuild_parameter")) value = &item(item(*value, 1), 0);
      if (is_call_of(*value, "torch._utils._rebuild_tensor_v2"))
        read_tensor(std::string(name), item(*value, 1), tensors);
    }
    return tensors;
  }

 private:
  using Value = Pickle::Value;

  static void require(bool sound) {
    if (!sound) refuse("a tensor in it is damaged");
  }
  [[nodiscard]] const Value& item(const Value& value, std::size_t place) const {
    require(place < value.items.size());
    return pickle_.values[value.items[place]];
  }
  [[nodiscard]] std::size_t count(const Value& value, std::size_t place) const {
    const Value& number = item(value, place);
    require(number.kind == kInteger && number.integer >= 0);
    return number.integer;
  }
  [[nodiscard]] bool is_call_of(const Value& value, std::string_view global) const {
    return value.kind == kCall && item(value, 0).text == global;
  }
  [[nodiscard]] std::map<std::string_view, const Value*> entries_of(const Value& dictionary) const {
    std::map<std::string_view, const Value*> entries;
    for (std::size_t i = 0; i + 1 < dictionary.entries.size(); i += 2)
      entries[pickle_.values[dictionary.entries[i]].text] = &pickle_.values[dictionary.entries[i + 1]];
    return entries;
  }

  /// The arguments begin with the storage's id, the offset, the dimensions and the strides.
  void read_tensor(const std::string& name, const Value& arguments, Tensors& tensors) {
    const Value& id = item(item(arguments, 0), 0);
    const std::string& type = item(id, 1).text;
    if (type == "torch.HalfStorage" || type == "torch.BFloat16Storage" || type == "torch.DoubleStorage")
      refuse("the tensor {} is in a {}: save the weights as 32-bit floats", name, type);
    if (type != "torch.FloatStorage") return;
    const auto storage = values_in<float>(members_["data/" + item(id, 2).text]);
    Tensor& tensor = tensors[name];
    std::vector<std::size_t> strides;
    std::size_t size = 1;
    require(item(arguments, 2).items.size() <= kMaxDimensions);
    for (std::size_t axis = 0; axis < item(arguments, 2).items.size(); ++axis) {
      size *= tensor.dimensions.emplace_back(count(item(arguments, 2), axis));
      strides.push_back(count(item(arguments, 3), axis));
      if (size + weights_ > kMaxWeights) refuse("it is over the limit of {} weights", with_commas(kMaxWeights));
    }
    weights_ += size;
    const std::size_t offset = count(arguments, 1);
    for (std::size_t index = 0; index < size; ++index) {
      std::size_t place = offset;
      for (std::size_t axis = strides.size(), rest = index; axis-- > 0; rest /= tensor.dimensions[axis])
        place += rest % tensor.dimensions[axis] * strides[axis];
      require(place < storage.size());
      tensor.values.push_back(storage[place]);
    }
  }

  Members members_;
  Pickle pickle_;
  std::size_t weights_ = 0;
};

}  // namespace

Tensors read_torch_file(const sequence::Source& source) {
  try {
    return Checkpoint(read_members(source.path)).tensors();
  } catch (const InputError& fault) {
    refuse("{}: cannot read it as PyTorch weights: {}", source.name, fault.what());
  }
}

}  // namespace ncdseq::neural
