#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <lazy_array/dtype.hpp>
#include <lazy_array/shape.hpp>

#include "lib/graph/primitive_attributes.hpp"

namespace lazy::detail {

/// Matrices in host memory, each column by column: the last two extents are the columns, and then the rows.
struct host_stack {
    host_stack(type_id element, const shape& dimensions)
        : type(element), extents(dimensions), bytes(dimensions.elements() * size_of(element)) {}

    std::int64_t rows() const { return extents.back(); }
    std::int64_t columns() const { return extents[extents.size() - 2]; }

    type_id type;
    shape extents;
    std::vector<std::byte> bytes;
};

/// Fills in the results for each matrix of the inputs, which have one type and stacks that broadcast. Like NumPy, it
/// computes in double whatever the type. A matrix that it cannot take throws `linalg_error`, starting with `name`.
void factorise(std::string_view name, const factorisation_attributes& how, std::span<const host_stack> inputs,
               std::span<host_stack> results);

}  // namespace lazy::detail
