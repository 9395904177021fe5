#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "lib/plan/symbolic_graph.hpp"

// Where an `update` puts the array's next version. An update is the last node of its graph, and the only root.
namespace lazy::detail {

enum class update_placement : std::uint8_t {
    /// Its values go straight into the old version's memory.
    in_place,
    /// They are stored first, and then copied there.
    staged,
    /// One pass makes the array anew, and chooses between the old elements and the new.
    swapped,
    /// The old version is copied to new memory, and the values go there.
    copied,
};

constexpr bool keeps_memory(update_placement how) {
    return how == update_placement::in_place || how == update_placement::staged;
}

/// One pass of stores into the next version.
struct update_sweep {
    struct leaf_store {
        /// Among the inputs of the update.
        std::size_t input;
        /// In bytes.
        symbolic_offset offset;
    };

    /// These two have the axes of the sweep, and then one for each of the `offset_inputs`.
    shape extents;
    shape strides;
    std::vector<std::size_t> offset_inputs = {};
    std::vector<leaf_store> stores = {};
    bool stages_values = false;
    store_gate gate = store_gate::none;
};

struct placed_update {
    update_placement how;
    /// The buffer of the old version if the sweeps write to that; otherwise they fill new memory.
    std::optional<int> buffer;
    /// In running order.
    std::vector<update_sweep> sweeps;
};

/// The cheapest placement that the graph allows. `may_store_directly` is false once that has turned out to race with a
/// read. A general placement is one that would be right at every size and offset.
update_placement choose_placement(const symbolic_graph& graph, bool may_store_directly, bool is_general);
/// Adds the nodes that the placement needs, just before the update and as further inputs of it.
placed_update place_update(std::vector<symbolic_node>& nodes, update_placement how);

}  // namespace lazy::detail
