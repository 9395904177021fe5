#pragma once

#include <span>
#include <string>

#include "tools/cli/expression/interpreter.hpp"

namespace lazy::cli {

/// Whether an input may be a type and a shape without data, such as `float32[1000,64]`.
enum class stand_ins { refused, allowed };

/// Reads inputs of the forms `a=FILE.npy`, `a=FILE.npz:MEMBER`, `a=2.5`, `a=[1,2]` and `a=float32[1000,64]`.
variables read_inputs(std::span<const std::string> inputs, stand_ins policy);

}  // namespace lazy::cli
