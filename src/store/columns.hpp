#pragma once

// A vector of structs as one dataset for each member.

#include <type_traits>

#include "ncdseq/store/hdf5.hpp"

namespace ncdseq::store {

template <class Value>
using Stored = std::conditional_t<std::is_same_v<Value, bool>, std::uint8_t, Value>;

template <class Row, class Value>
void write_column(H5File& file, const std::string& name, const std::vector<Row>& rows, Value Row::* member) {
  std::vector<Stored<Value>> values;
  values.reserve(rows.size());
  for (const Row& row : rows) values.push_back(row.*member);
  file.write(name, values);
}

template <class Row, class Value>
void read_column(const H5File& file, const std::string& name, std::vector<Row>& rows, Value Row::* member) {
  auto values = file.read<Stored<Value>>(name);
  file.require(rows.empty() || rows.size() == values.size());
  rows.resize(values.size());
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i].*member = std::move(values[i]);
}

}  // namespace ncdseq::store
