#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <lazy_array/print.hpp>

namespace lazy::detail {

struct element_style {
    print_options options;
    /// fmt's specification for each number; empty for NumPy's way.
    std::string_view specification;
    /// The element of a 0-d array is not padded and keeps all its digits.
    bool is_lone;
};

/// The text of the element at each address. Numbers in the same place of their elements line up.
std::vector<std::string> element_texts(std::span<const std::byte* const> elements, dtype type,
                                       const element_style& style);

}  // namespace lazy::detail
