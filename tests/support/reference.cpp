#include "tests/support/reference.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

namespace lazy::test {
namespace {

template <class Visit>
auto with_type(type_id type, const Visit& visit) {
    switch (type) {
        case type_id::bool_: return visit(bool{});
        case type_id::int8: return visit(std::int8_t{});
        case type_id::int16: return visit(std::int16_t{});
        case type_id::int32: return visit(std::int32_t{});
        case type_id::int64: return visit(std::int64_t{});
        case type_id::uint8: return visit(std::uint8_t{});
        case type_id::uint16: return visit(std::uint16_t{});
        case type_id::uint32: return visit(std::uint32_t{});
        case type_id::uint64: return visit(std::uint64_t{});
        case type_id::float32: return visit(float{});
        default: return visit(double{});
    }
}

}  // namespace

std::size_t reference::position(const coordinates& at) const {
    std::size_t flat = 0;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        flat = flat * extents[axis] + (extents[axis] == 1 ? 0 : at[at.size() - extents.size() + axis]);
    }
    return flat;
}

exact converted(exact value, type_id from, type_id to) {
    return with_type(to, [&]<class T>(T /*unused*/) -> exact {
        if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
            if (from < type_id::float16) return static_cast<T>(static_cast<__int128_t>(value));
            if (std::isnan(value)) return 0;
            return static_cast<T>(std::fmin(std::fmax(value, exact{std::numeric_limits<T>::min()}),
                                            exact{std::numeric_limits<T>::max()}));
        } else {
            return static_cast<T>(value);
        }
    });
}

reference tabulate(type_id type, const coordinates& extents, const std::function<exact(const coordinates&)>& element) {
    reference result{type, extents, {}};
    std::int64_t size = 1;
    for (const std::int64_t extent : extents) size *= extent;
    coordinates at(extents.size());
    for (std::int64_t i = 0; i < size; ++i) {
        result.values.push_back(element(at));
        for (std::size_t axis = at.size(); axis-- > 0 && ++at[axis] == extents[axis];) at[axis] = 0;
    }
    return result;
}

any_array upload(const reference& values) {
    return with_type(values.type, [&]<class T>(T /*unused*/) -> any_array {
        return from_host(std::vector<T>(values.values.begin(), values.values.end()), values.extents);
    });
}

std::string difference(const any_array& actual, const reference& expected) {
    if (actual.dtype() != expected.type || actual.shape() != expected.extents) {
        return fmt::format("{} {}, not {} {}", actual.dtype().name(), to_string(actual.shape()),
                           dtype(expected.type).name(), to_string(expected.extents));
    }
    return with_type(expected.type, [&]<class T>(T /*unused*/) -> std::string {
        const std::vector<T> values = actual.to_vector<T>();
        for (std::size_t i = 0; i < values.size(); ++i) {
            const exact value = values[i];
            if (value == expected.values[i] || (std::isnan(value) && std::isnan(expected.values[i]))) continue;
            return fmt::format("element {} of {} is {}, not {}", i, to_string(expected.extents), value,
                               expected.values[i]);
        }
        return "";
    });
}

}  // namespace lazy::test
