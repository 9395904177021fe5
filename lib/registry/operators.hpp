#pragma once

#include <optional>

#include <lazy_array/sorting.hpp>

#include "lib/registry/value.hpp"

// Users' operators, traced for the algorithms that take them.
namespace lazy::registry {

/// An operator on two values of a type.
detail::traced_function trace_pair(const callback& function, dtype type);
/// The same, if there is an operator.
detail::comparison trace_comparison(const std::optional<callback>& function, dtype type);
/// Which elements pass a predicate, which is a function, the name of one, or a mask.
any_array mask_for(const any_array& array, const value& predicate);

}  // namespace lazy::registry
