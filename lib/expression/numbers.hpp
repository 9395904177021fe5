#pragma once

#include <span>
#include <string_view>

#include "lib/expression/value.hpp"

// Python's own numbers, which never reach a device until they meet an array.
namespace lazy::language {

/// Reads a literal such as `1_000`, `0xff`, `1e-3` or `2j`. Throws `value_error`.
value parse_number(std::string_view literal);

/// Applies one of Python's operators to one or two numbers. Throws where Python would.
value apply_to_numbers(detail::op operation, std::span<const value> operands);

}  // namespace lazy::language
