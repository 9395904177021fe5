#pragma once

#include <lazy_array/random.hpp>

#include "lib/ops/real_value.hpp"

// Philox's bits, and the basic numbers that are made of them.
namespace lazy::detail {

/// The two halves of each element's block. A kernel that uses both computes the rounds once.
struct random_block {
    node_ref lower;
    node_ref upper;
};

/// The generator's next blocks.
random_block draw_blocks(std::string_view name, philox_state& state, const shape& size);
/// Block `counter`, a `uint64`, of the stream that each element has to itself, with its first block as the key.
random_block further_block(const random_block& first, const node_ref& counter);

/// Uniform in [0, 1).
node_ref fractions(const random_block& bits, type_id type);
/// Uniform in (0, 1), from one half of a block, as a float32 or a float64.
reals::real_value inner_fractions(const node_ref& half, type_id type);
/// Standard normal, as a float32 or a float64.
node_ref normals(const random_block& bits, type_id wide);

}  // namespace lazy::detail
