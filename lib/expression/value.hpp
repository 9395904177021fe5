#pragma once

#include "lib/registry/value.hpp"

// What a part of an expression comes to is one of the registry's values.
namespace lazy::language {

using registry::make_sequence, registry::make_tuple;
using registry::sequence, registry::value, registry::wide_integer;
using registry::to_array, registry::to_dtype, registry::to_integer, registry::to_shape;

}  // namespace lazy::language
