#pragma once

#include <cstddef>
#include <vector>

#include <lazy_array/dtype.hpp>
#include <lazy_array/shape.hpp>

// What NumPy's structured types have and C++'s structs lack: fields with a shape, and layouts that no device can read.
namespace lazy::detail {

/// The type of a field with a shape. No array has it: reading the field adds its axes.
struct sub_array {
    dtype element;
    shape extents;

    friend bool operator==(const sub_array&, const sub_array&) = default;
};

/// Every number of an element is a leaf that kernels may have to move one by one.
inline constexpr std::size_t most_sub_array_leaves = std::size_t{1} << 16;
/// Each leaf of a struct is a strided store, which is slow to compile. A wider struct is stored in parts, most of
/// which share one kernel.
inline constexpr std::size_t most_stores_to_a_buffer = 16;

/// An element that has a shape itself adds its axes last. Throws `type_error` for no numbers, or too many.
dtype dtype_of(sub_array type);
/// Null unless `type` is that of a field with a shape.
const sub_array* sub_array_of(dtype type);

/// The struct that a file or NumPy declares. If it is packed, devices hold it as a C compiler would lay it out,
/// and the type remembers the declared layout, in which its bytes leave again.
dtype declared_record(std::vector<field_info> fields, std::size_t itemsize);
/// The bytes of an element in its declared layout. A vector of three has no fourth lane there.
std::size_t declared_size(dtype type);
/// Where a struct's field starts in the declared layout.
std::size_t declared_offset(dtype type, std::size_t field);

/// Whether two structs differ in layout alone, with a vector in one for a field of that shape in the other.
bool have_same_fields(dtype a, dtype b);

}  // namespace lazy::detail
