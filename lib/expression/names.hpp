#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/expression/value.hpp"

// What the names in an expression mean, apart from the user's own.
namespace lazy::language {

/// `pi`, `None`, `float32` and the like.
std::optional<value> find_constant(std::string_view name);

/// Calls the function with this name, if there is one: the registry's, one of Python's own, or a type. The last of
/// `arguments` are named by `keywords`. For a method, the object is the first.
std::optional<value> call_function(std::string_view name, std::vector<value> arguments,
                                   std::span<const std::string> keywords);
/// Sorted.
std::vector<std::string_view> function_names();

}  // namespace lazy::language
