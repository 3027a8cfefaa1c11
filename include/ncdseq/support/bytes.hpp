#pragma once

// Values as bytes, for messages between ranks and for checkpoints. Only the same program version reads them back.

#include <cstdint>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "ncdseq/support/fields.hpp"

namespace ncdseq {

using Bytes = std::string;

template <class T>
std::string_view bytes_of(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

template <class T>
std::span<const T> values_in(std::string_view bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

namespace detail {

template <class T>
concept Plain = std::is_trivially_copyable_v<T>;
template <class T>
concept HasFields = requires(T value) { value.fields(); };
template <class T>
concept Map = requires { typename T::mapped_type; };

template <class T>
void put(Bytes& out, const T& value) {
  if constexpr (Plain<T>) {
    out.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (HasFields<T>) {
    std::apply([&](const auto&... field) { (put(out, field), ...); }, value.fields());
  } else {
    put(out, std::uint64_t{value.size()});
    if constexpr (Map<T>) {
      for (const auto& [key, item] : value) put(out, key), put(out, item);
    } else if constexpr (Plain<typename T::value_type>) {
      out += bytes_of<typename T::value_type>(value);
    } else {
      for (const auto& item : value) put(out, item);
    }
  }
}

inline void take(std::string_view& in, void* target, std::size_t size) {
  if (size > in.size()) throw std::runtime_error("a message or checkpoint record is too short");
  if (size > 0) std::memcpy(target, in.data(), size);
  in.remove_prefix(size);
}

template <class T>
void get(std::string_view& in, T& value) {
  if constexpr (Plain<T>) {
    take(in, &value, sizeof value);
  } else if constexpr (HasFields<T>) {
    std::apply([&](auto&... field) { (get(in, field), ...); }, value.fields());
  } else {
    std::uint64_t size = 0;
    get(in, size);
    if constexpr (Map<T>) {
      for (value.clear(); size > 0; --size) {
        typename T::key_type key{};
        get(in, key);
        get(in, value[key]);
      }
    } else if constexpr (Plain<typename T::value_type>) {
      value.resize(size);
      take(in, value.data(), size * sizeof(typename T::value_type));
    } else {
      value.resize(size);
      for (auto& item : value) get(in, item);
    }
  }
}

}  // namespace detail

template <class... T>
Bytes pack(const T&... values) {
  Bytes out;
  (detail::put(out, values), ...);
  return out;
}

/// Fills `values` from the front of `in`, and returns the rest.
template <class... T>
std::string_view unpack(std::string_view in, T&... values) {
  (detail::get(in, values), ...);
  return in;
}

template <class T>
T unpacked(std::string_view in) {
  T value{};  // NOLINT(bugprone-invalid-enum-default-initialization): it is overwritten.
  unpack(in, value);
  return value;
}

}  // namespace ncdseq
