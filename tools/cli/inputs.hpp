#pragma once

#include <optional>
#include <span>
#include <string>

#include "lib/expression/interpreter.hpp"

namespace lazy::cli {

using namespace language;

/// Whether an input may be a type and a shape without data, such as `float32[1000,64]`.
enum class stand_ins { refused, allowed };

/// Reads inputs of the forms `a=FILE.npy`, `a=FILE.npz:MEMBER`, `a=2.5`, `a=[1,2]` and `a=float32[1000,64]`.
variables read_inputs(std::span<const std::string> inputs, stand_ins policy);

struct member_path {
    std::string archive;
    std::string member;
};

/// The parts of `FILE.npz:MEMBER`, if the text is of that form.
std::optional<member_path> find_member_path(const std::string& text);

}  // namespace lazy::cli
