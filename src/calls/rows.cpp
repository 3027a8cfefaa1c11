#include "ncdseq/calls/rows.hpp"

namespace ncdseq::calls {

void Rows::append(const Rows& other, Range rows) {
  if (rows.empty()) return;
  const auto append_column = [&](auto& own, const auto& added) {
    const std::size_t width = added.size() / other.size();
    own.insert(own.end(), added.begin() + rows.begin * width, added.begin() + rows.end * width);
  };
  std::apply(
      [&](auto&... own) {
        std::apply([&](const auto&... added) { (append_column(own, added), ...); }, other.fields());
      },
      fields());
}

}  // namespace ncdseq::calls
