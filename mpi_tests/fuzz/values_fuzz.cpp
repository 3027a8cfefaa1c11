#include "cli/arguments.hpp"
#include "target.hpp"

// The first byte chooses the kind of option value.
void ncdseq::parse(std::string_view bytes) {
  if (bytes.empty()) return;
  cli::Arguments arguments;
  arguments.values["option"] = {std::string(bytes.substr(1))};
  if (bytes[0] == 't') promise(arguments.seconds("option") >= 0.0);
  if (bytes[0] == 'b') promise(arguments.size("option") >= 1U);
  if (bytes[0] == 'n') promise(arguments.number("option", 0, 1) <= 1.0);
  if (bytes[0] == 'c') promise(arguments.count("option", 1) >= 1U);
  if (bytes[0] == 's') (void)arguments.is_on("option");
}
