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
    /// The same, after the small parts of the array that they are computed from have been stored.
    parts_staged,
    /// They are stored first, and then copied there.
    staged,
    /// One pass makes the array anew, and chooses between the old elements and the new.
    swapped,
    /// The old version is copied to new memory, and the values go there.
    copied,
};

constexpr bool keeps_memory(update_placement how) { return how <= update_placement::staged; }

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
    /// The nodes from this one on are the plan's own, and stand for none of the graph's.
    int first_added;
    std::vector<int> staged_parts = {};
};

/// What running a plan needs to know of its update: the next version is what `slot` holds after the last kernel.
struct planned_update {
    update_placement how;
    int slot;
};

/// If the graph ends in an update, chooses the cheapest placement for it, and adds the nodes that this needs as further
/// inputs. It is no cheaper than `first`. Those that store directly add none, so that if one turns out unsafe, another
/// call can choose again. A general placement is one that would be right at every size and offset.
std::optional<placed_update> place_update(symbolic_graph& graph, update_placement first, bool is_general);

}  // namespace lazy::detail
