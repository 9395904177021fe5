#pragma once

#include <span>
#include <vector>

#include "codegen/generate.hpp"

// Several kernels in one, which runs a table of their launches. Each keeps its own text, and so its bits.
namespace lazy::detail {

/// Whether a kernel can be a body. Those of algorithms and those with users' code cannot.
bool can_be_rolled(const kernel_spec& spec);

struct generated_roll {
    generated_kernel kernel;
    /// For each body, the position of its spec. The text does not depend on the order of the specs.
    std::vector<std::size_t> order;
};

generated_roll generate_roll(std::span<const kernel_spec> specs, const device_traits& device);

}  // namespace lazy::detail
