#pragma once

#include <string>

#include "codegen/snippets.hpp"

namespace lazy::detail {

/// A mask as wide as `from` elements, made as wide as `to` elements.
std::string resize_mask(std::string mask, type_id from, type_id to, int lanes);
/// The OpenCL C that converts `operand`, a name, from one real type to another.
std::string conversion(prelude& snippets, std::string operand, type_id from, type_id to, int lanes);

}  // namespace lazy::detail
