#pragma once

#include <string_view>

#include "lib/expression/value.hpp"

namespace lazy::language {

/// `object[index]`, for an array or a sequence.
value subscript(const value& object, const value& index);
/// `array[positions] = given`. After a failure the array is as it was.
void assign(value& array, const shape& positions, const value& given);
/// `object.name`.
value attribute(const value& object, std::string_view name);
/// `start:stop:step`.
value make_slice(const value& start, const value& stop, const value& step);

}  // namespace lazy::language
