#include "ncdseq/support/log.hpp"

namespace ncdseq::log {
namespace {

class Silence final : public Sink {
  void note(const std::string& /*text*/) override {}
  void warning(const std::string& /*text*/) override {}
  void progress(double /*fraction*/, const std::string& /*text*/) override {}
};

Silence silence;
Sink* current = &silence;

}  // namespace

void set_sink(Sink* sink) { current = sink != nullptr ? sink : &silence; }
Sink& sink() { return *current; }

}  // namespace ncdseq::log
