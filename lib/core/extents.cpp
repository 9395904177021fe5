#include "lib/core/extents.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include <lazy_array/error.hpp>

#include "lib/core/numpy_class.hpp"

namespace lazy {

std::string to_string(const shape& extents) {
    std::string list;
    for (const std::int64_t extent : extents) list += fmt::format("{}{}", list.empty() ? "" : ", ", extent);
    return fmt::format("({}{})", list, extents.size() == 1 ? "," : "");
}

std::ostream& operator<<(std::ostream& stream, const shape& extents) { return stream << to_string(extents); }

shape broadcast_shapes(const shape& a, const shape& b) {
    shape result = a;
    detail::broadcast_into("broadcast_shapes", result, b);
    return result;
}

namespace detail {

void check_shape(std::string_view name, const shape& extents, std::size_t itemsize) {
    if (extents.size() > max_rank) {
        throw shape_error(fmt::format("{}: {} axes are more than the limit of {}", name, extents.size(), max_rank));
    }
    auto bytes = static_cast<std::int64_t>(itemsize);
    for (const std::int64_t extent : extents) {
        if (extent < 0) throw shape_error(fmt::format("{}: shape {} has a negative extent", name, to_string(extents)));
        if (extent > 0 && (__builtin_mul_overflow(bytes, extent, &bytes) || bytes > INT64_MAX / 2)) {
            throw shape_error(fmt::format("{}: shape {} is too large to address", name, to_string(extents)));
        }
    }
}

shape complete_shape(std::string_view name, shape extents, std::int64_t elements) {
    const shape given = extents;
    std::int64_t* const unknown = std::find(extents.begin(), extents.end(), -1);
    if (unknown != extents.end()) *unknown = 1;
    if (std::count(given.begin(), given.end(), -1) > 1) {
        throw shape_error(fmt::format("{}: shape {} has more than one -1", name, to_string(given)));
    }
    check_shape(name, extents, 1);
    const std::int64_t known = extents.elements();
    if (unknown != extents.end() && known > 0) *unknown = elements / known;
    if (extents.elements() != elements || (unknown != extents.end() && known == 0)) {
        throw shape_error(fmt::format("{}: {} elements do not fit shape {}", name, elements, to_string(given)));
    }
    return extents;
}

void broadcast_into(std::string_view name, shape& result, const shape& other) {
    const std::size_t common = std::min(result.size(), other.size());
    for (std::size_t i = 1; i <= common; ++i) {
        const std::int64_t a = result[result.size() - i];
        const std::int64_t b = other[other.size() - i];
        if (a != b && a != 1 && b != 1) {
            throw shape_error(
                fmt::format("{}: shapes {} and {} do not broadcast", name, to_string(result), to_string(other)));
        }
    }
    while (result.size() < other.size()) result.insert_at(0, 1);
    for (std::size_t i = 1; i <= other.size(); ++i) {
        if (result[result.size() - i] == 1) result[result.size() - i] = other[other.size() - i];
    }
}

bool broadcasts_to(const shape& from, const shape& to) {
    if (from.size() > to.size()) return false;
    return std::equal(from.begin(), from.end(), to.end() - from.size(),
                      [](std::int64_t a, std::int64_t b) { return a == b || a == 1; });
}

shape dense_strides(const shape& extents, std::size_t itemsize, order layout) {
    shape strides = extents;
    auto stride = static_cast<std::int64_t>(itemsize);
    for (std::size_t i = 0; i < extents.size(); ++i) {
        const std::size_t axis = layout == order::row_major ? extents.size() - 1 - i : i;
        strides[axis] = stride;
        stride *= std::max<std::int64_t>(extents[axis], 1);
    }
    return strides;
}

std::size_t normalize_axis(std::string_view name, std::int64_t axis, std::size_t rank) {
    const auto count = static_cast<std::int64_t>(rank);
    if (axis < -count || axis >= count) {
        throw also<shape_error>(numpy_class::axis,
                                fmt::format("{}: axis {} is out of range for an array with {} axes", name, axis, rank));
    }
    return static_cast<std::size_t>(axis < 0 ? axis + count : axis);
}

axis_set normalize_axes(std::string_view name, const axes& chosen, std::size_t rank) {
    if (chosen.all()) return axis_bit(rank) - 1;
    axis_set set = 0;
    for (const std::int64_t given : chosen.list()) {
        const std::size_t axis = normalize_axis(name, given, rank);
        if (contains(set, axis)) throw shape_error(fmt::format("{}: axis {} is repeated", name, given));
        set |= axis_bit(axis);
    }
    return set;
}

shape extents_in(const shape& extents, axis_set set) {
    shape chosen;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        if (contains(set, axis)) chosen.push_back(extents[axis]);
    }
    return chosen;
}

}  // namespace detail
}  // namespace lazy
