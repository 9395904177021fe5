#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lazy::detail {

/// The subscripts of `einsum`, with one label for each axis. A named axis has its letter. One under an ellipsis has
/// its distance from the ellipsis's end, from 1 on, as a character; no rank reaches the letters.
struct axis_labels {
    std::vector<std::string> operands;
    std::string output;
};

/// Throws `value_error` unless the subscripts name the axes of operands of these ranks, and an output made of them.
axis_labels parse_subscripts(std::string_view subscripts, std::span<const int> ranks);

}  // namespace lazy::detail
