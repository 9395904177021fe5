#pragma once

#include <cstdint>
#include <string_view>

#include <lazy_array/shape.hpp>

namespace lazy::detail {

/// Why a matrix cannot be taken.
struct bad_matrix {
    /// Throws the `linalg_error` of the function `name`, for the matrix at a row-major position in a stack.
    [[noreturn]] void refuse(std::string_view name, const shape& batch, std::int64_t position) const;

    /// The end of a sentence.
    std::string_view fault;
};

inline constexpr bad_matrix singular_matrix{"is singular"};
inline constexpr bad_matrix indefinite_matrix{"is not positive definite"};

}  // namespace lazy::detail
