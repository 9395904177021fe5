#pragma once

#include <string_view>

#include "tools/cli/expression/value.hpp"

namespace lazy::cli {

/// `object[index]`, for an array or a sequence.
value subscript(const value& object, const value& index);
/// `object.name`.
value attribute(const value& object, std::string_view name);
/// `start:stop:step`.
value make_slice(const value& start, const value& stop, const value& step);

}  // namespace lazy::cli
