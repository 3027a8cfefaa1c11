#include "ncdseq/support/error.hpp"

#include <cerrno>
#include <system_error>

#include "ncdseq/support/text.hpp"

namespace ncdseq {

void throw_system_error(const std::string& action) { throw std::system_error(errno, std::generic_category(), action); }

void Examples::add(const std::string& example) {
  constexpr std::size_t kShown = 5;
  if (++count_ <= kShown) first_.push_back(example);
}

std::string Examples::list() const { return join(first_, ", ") + (count_ > first_.size() ? ", ..." : ""); }

}  // namespace ncdseq
