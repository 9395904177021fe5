#pragma once

#include "lib/algorithms/skeleton_call.hpp"

namespace lazy::detail {

/// The host's side of codegen/skeletons/tiles.cl: a scan across the tiles of a GPU kernel, through a tree of totals.
class tile_tree {
public:
    /// For `tiles` tiles of a state of `state_bytes`. Each look-back takes a new tree.
    tile_tree(executor& place, std::int64_t tiles, std::int64_t state_bytes);

    /// How many vectors a work-item holds, if each element takes `bytes`.
    static std::int64_t vectors_for(const device_traits& device, std::int64_t bytes);
    /// Whether the device can find each tile's prefix in the launch that finds the totals.
    static bool is_single_pass(const device_traits& device) { return device.is_nvidia; }

    const node_ref& memory() const { return memory_; }
    /// The number of entries at each level, from the tiles up to the root.
    const shape& levels() const { return levels_; }
    /// Waits for the root of a tree of 64-bit counts.
    std::int64_t read_count(executor& place, std::int64_t dry) const;

private:
    shape levels_;
    node_ref memory_;
};

}  // namespace lazy::detail
