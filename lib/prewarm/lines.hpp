#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// The lines of a manifest. One that starts with a brace is recorded; any other is an expression and its inputs.
namespace lazy::detail {

inline constexpr std::size_t max_manifest_bytes = std::size_t{256} << 20;
inline constexpr std::size_t max_manifest_line_bytes = std::size_t{8} << 20;
inline constexpr std::size_t max_manifest_lines = 1'000'000;

struct manifest_line {
    /// Counted from 1.
    std::size_t number;
    std::string_view text;
};

/// The lines that hold something, without a byte-order mark, comments or surrounding space. Throws `value_error`
/// for a file that is no UTF-8 text, or has too many such lines.
std::vector<manifest_line> lines_of(std::string_view content);

struct expression_line {
    std::string expression;
    std::vector<std::string> inputs;
};

/// Splits `sum(a * b) a=float32[8] b=float32[8]`. Each part may be quoted, as on the command line.
expression_line split_expression_line(std::string_view line);

}  // namespace lazy::detail
