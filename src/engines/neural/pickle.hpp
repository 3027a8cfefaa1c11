#pragma once

// Reads a Python pickle as data. Nothing that it names is imported or called: a call is only written down.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ncdseq::neural {

struct Pickle {
  enum class Kind { kOther, kInteger, kText, kSequence, kGlobal, kCall, kPersistent };

  /// Values refer to each other by their places in `values`.
  struct Value {
    Kind kind = Kind::kOther;
    std::int64_t integer = 0;
    std::string text = {};                ///< Of a global, its module, a dot and its name.
    std::vector<std::size_t> items = {};  ///< Of a call, what is called and its arguments; of a persistent id, the id.
    std::vector<std::size_t> entries = {};  ///< Keys and values in turn, where it is a dictionary.
  };

  std::vector<Value> values;
  std::size_t root = 0;
};

/// Throws an InputError with the cause alone.
Pickle read_pickle(std::string_view bytes);

}  // namespace ncdseq::neural
