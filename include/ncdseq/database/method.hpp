#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace ncdseq::database {

/// What `--compressor` names, and a database is indexed for.
enum class Method : std::uint8_t { kGzip, kBzip2, kLzma, kDna };

inline constexpr auto kMethodNames = std::to_array<std::string_view>({"gzip", "bzip2", "lzma", "dna"});

inline std::string name_of(Method method) { return std::string(kMethodNames[std::to_underlying(method)]); }
Method parse_method(std::string_view name);
/// Nothing for "auto".
std::optional<Method> parse_method_or_auto(std::string_view name);

}  // namespace ncdseq::database
