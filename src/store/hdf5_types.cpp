#include <hdf5.h>

#include <cstddef>

#include "ncdseq/database/packed_bases.hpp"
#include "ncdseq/database/segment.hpp"
#include "ncdseq/store/hdf5.hpp"

namespace ncdseq::store {
namespace {

Handle own_type(hid_t type) {
  return {new hid_t(type), [](const hid_t* id) { H5Tclose(*id), delete id; }};
}

template <class T, class Field>
void add_field(const Handle& type, const char* name, Field T::* member) {
  const T value{};
  const auto offset = reinterpret_cast<const char*>(&(value.*member)) - reinterpret_cast<const char*>(&value);
  H5Tinsert(*type, name, offset, *type_of<Field>());
}

}  // namespace

template <class T>
Handle type_of() {
  if constexpr (std::is_floating_point_v<T>) {
    return own_type(H5Tcopy(sizeof(T) == sizeof(float) ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE));
  } else if constexpr (sizeof(T) == 1) {
    return own_type(H5Tcopy(H5T_NATIVE_UINT8));
  } else if constexpr (sizeof(T) == 4) {
    return own_type(H5Tcopy(std::is_signed_v<T> ? H5T_NATIVE_INT32 : H5T_NATIVE_UINT32));
  } else {
    return own_type(H5Tcopy(std::is_signed_v<T> ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64));
  }
}

template Handle type_of<char>();
template Handle type_of<std::uint8_t>();
template Handle type_of<std::int32_t>();
template Handle type_of<std::uint32_t>();
template Handle type_of<std::int64_t>();
template Handle type_of<std::uint64_t>();
template Handle type_of<float>();
template Handle type_of<double>();

template <>
Handle type_of<database::Segment>() {
  using database::Segment;
  Handle type = own_type(H5Tcreate(H5T_COMPOUND, sizeof(Segment)));
  add_field(type, "first_reference", &Segment::first_reference);
  add_field(type, "first_base", &Segment::first_base);
  add_field(type, "identity", &Segment::identity);
  add_field(type, "record", &Segment::record);
  add_field(type, "start", &Segment::start);
  add_field(type, "length", &Segment::length);
  add_field(type, "count", &Segment::count);
  return type;
}

template <>
Handle type_of<database::OddRun>() {
  using database::OddRun;
  Handle type = own_type(H5Tcreate(H5T_COMPOUND, sizeof(OddRun)));
  add_field(type, "position", &OddRun::position);
  add_field(type, "length", &OddRun::length);
  add_field(type, "letter", &OddRun::letter);
  return type;
}

Handle string_type(std::size_t width) {
  Handle type = own_type(H5Tcopy(H5T_C_S1));
  H5Tset_size(*type, width == 0 ? 1 : width);
  H5Tset_strpad(*type, H5T_STR_NULLPAD);
  H5Tset_cset(*type, H5T_CSET_UTF8);
  return type;
}

}  // namespace ncdseq::store
