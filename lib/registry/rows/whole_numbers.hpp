#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string_view>

#include <lazy_array/error.hpp>

#include "lib/core/numpy_class.hpp"

namespace lazy::registry {

/// An integer argument beyond 64 bits arrives as the nearest that fits, which will not do where its last digits count.
inline std::int64_t exact(std::string_view function, std::int64_t number) {
    if (number != INT64_MAX && number != INT64_MIN) return number;
    throw detail::also<value_error>(detail::numpy_class::overflow,
                                    fmt::format("{}: takes integers of less than 63 bits", function));
}

}  // namespace lazy::registry
