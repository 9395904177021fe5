#pragma once

#include <cstddef>
#include <span>

#include <lazy_array/dtype.hpp>

namespace lazy::detail {

/// One real number inside an element. Kernels see only leaves: a complex number, vector or struct is several, and a
/// date is one int64.
struct leaf {
    type_id type;
    std::size_t offset;
    /// Whether it is the count of a date or a duration, whose least value means NaT.
    bool is_time = false;
};

/// The leaves of `type`, field by field, depth first. A real type is its own only leaf.
std::span<const leaf> leaves_of(dtype type);

/// The type that a kernel computes with: bools are int masks and float16 values are floats.
constexpr type_id register_type(type_id type) {
    return type == type_id::bool_ ? type_id::int32 : type == type_id::float16 ? type_id::float32 : type;
}

}  // namespace lazy::detail
