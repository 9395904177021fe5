#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include "lib/graph/attributes.hpp"

namespace lazy::detail {

/// Where an update's numbers have the extents of its region.
std::span<const std::int64_t> region_extents_in(std::span<const std::int64_t> update_numbers);

/// Calls `visit` with each extent of a node, and of an update's region.
void for_each_extent(const any_node auto& each, node_kind kind, const auto& visit) {
    for (const std::int64_t extent : each.extents) visit(extent);
    if (kind != node_kind::update) return;
    for (const std::int64_t extent : region_extents_in(each.numbers)) visit(extent);
}

/// The different long extents of a graph, in the order in which its nodes have them. A plan can be *stretched* to a
/// graph that differs in these alone, as long as each stays between the same two powers of two.
struct long_extents {
    /// Kernels are written out for shorter ones.
    static constexpr std::int64_t least = 33;

    /// Takes an extent, and gives a word that is the same for all that it can be stretched to.
    std::int64_t add(std::int64_t extent) {
        if (extent < least) return extent;
        const std::int64_t position = std::ranges::find(values, extent) - values.begin();
        if (position == std::ssize(values)) values.push_back(extent);
        return -(position << 8 | static_cast<std::int64_t>(std::bit_width<std::uint64_t>(extent - 1)));
    }

    shape values;
};

}  // namespace lazy::detail
