#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ncdseq/support/range.hpp"

namespace ncdseq::engines {

/// The byte between the query and the reference in C(xy).
inline constexpr char kJoin = ' ';

/// Asks for a size whatever it is.
inline constexpr std::uint32_t kNoCeiling = UINT32_MAX;

/// Compressed sizes in bytes. One per thread: it keeps its state and memory between calls.
class Compressor {
 public:
  virtual ~Compressor() = default;

  /// How many queries it wants at once. It is fastest when their lengths are alike.
  [[nodiscard]] virtual std::size_t lanes() const = 0;

  /// C(s) of each text.
  virtual void sizes(std::span<const std::string_view> texts, std::span<std::uint32_t> out) = 0;

  /// Prepares the references of the following `joined_sizes` calls. Their bytes must stay valid until the next call.
  virtual void set_references(std::span<const std::string_view> references) = 0;

  /// The same for the queries, at most `lanes()` or else two. Writes C(query) of each.
  virtual void set_queries(std::span<const std::string_view> queries, std::span<std::uint32_t> sizes) = 0;

  /// C(query, space, reference) of every pair with these references, at `sizes[i * queries + query]` for the i-th of
  /// them. Each place comes with a ceiling. For a size over its ceiling, any other number over it may be written.
  virtual void joined_sizes(Range references, std::span<std::uint32_t> sizes) = 0;
};

/// A compressor that runs a library on one text at a time.
class LibraryCompressor : public Compressor {
 public:
  [[nodiscard]] virtual std::uint32_t size(std::string_view text) = 0;
  /// May be faster while the query stays the same.
  [[nodiscard]] virtual std::uint32_t joined_size(std::string_view query, std::string_view reference);

  [[nodiscard]] std::size_t lanes() const final { return 1; }
  void sizes(std::span<const std::string_view> texts, std::span<std::uint32_t> out) final;
  void set_references(std::span<const std::string_view> references) final;
  void set_queries(std::span<const std::string_view> queries, std::span<std::uint32_t> sizes) final;
  void joined_sizes(Range references, std::span<std::uint32_t> sizes) final;

 private:
  std::vector<std::string_view> references_;
  std::vector<std::string_view> queries_;
  std::string joined_;
};

/// zlib at level 9 with the 18 bytes of a gzip file: the definition of the gzip sizes, and the kernel's oracle.
/// Throws if the linked library's sizes are not zlib's, as zlib-ng's are not.
std::unique_ptr<LibraryCompressor> make_zlib();

/// bzip2 at level 9.
std::unique_ptr<LibraryCompressor> make_bzip2();

/// The xz container at preset 6.
std::unique_ptr<LibraryCompressor> make_lzma();

/// The sizes of `make_zlib`, from the vector kernel.
std::unique_ptr<Compressor> make_gzip();

/// The instruction set that the vector kernels use on this CPU.
std::string instruction_set();
/// Makes them use this one, from now on. Refuses one that the CPU or the kernels lack.
void use_instruction_set(std::string_view name);

}  // namespace ncdseq::engines
