#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/kernel_spec.hpp"

// Functions that the user wrote in OpenCL C. Kernels call each through a wrapper that takes its arguments leaf by
// leaf, then one number that it ignores, then a pointer for each leaf of the result.
namespace lazy::detail {

struct foreign_signature {
    std::string_view source;
    std::string_view name;
    dtype result;
    /// Nothing stands for a global pointer.
    std::vector<std::optional<dtype>> parameters;
};

/// The source and its wrapper as one text, for a node. Throws for a name or a type that OpenCL C cannot have.
std::string foreign_text(const foreign_signature& signature);
std::string_view foreign_name(std::string_view text);
std::string foreign_wrapper_name(std::string_view text);
/// The type of each leaf of the result.
std::vector<type_id> foreign_result_types(std::string_view text);
/// The definitions of all the functions that a kernel calls.
std::string foreign_definitions(const kernel_spec& spec);

}  // namespace lazy::detail
