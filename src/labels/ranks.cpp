#include "ncdseq/labels/ranks.hpp"

#include "ncdseq/support/text.hpp"

namespace ncdseq::labels {

std::string column_name(std::string_view typed) {
  std::string name = lower_case(trim(typed));
  const bool top = name == "domain" || name == "acellular root" || name == "acellular_root" || name == "acellular.root";
  return top ? std::string(kRanks[0].name) : name;
}

}  // namespace ncdseq::labels
