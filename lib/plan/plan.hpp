#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "codegen/kernel_spec.hpp"
#include "lib/graph/flat_graph.hpp"
#include "lib/plan/edges.hpp"
#include "lib/plan/loops.hpp"
#include "lib/plan/task.hpp"
#include "lib/plan/traffic.hpp"
#include "lib/plan/update_placement.hpp"

namespace lazy::detail {

/// Stand in a step's list of slots for the buffers that are not arrays.
inline constexpr int fault_slot = -1;
inline constexpr int partials_slot = -2;

/// Where the bits of a constant node go in the arguments.
struct constant_binding {
    int node;
    std::size_t offset;
    std::size_t size;
};

/// Where a number that follows from the graph's offsets goes in the arguments.
struct offset_binding {
    symbolic_offset value;
    std::size_t offset;
    std::size_t size;
};

struct plan_launch {
    std::int64_t groups;
    /// The argument struct at the plan's current offsets, complete but for the constants.
    std::vector<std::byte> arguments;
};

/// What it takes to deal out a kernel's work again, at other extents.
struct stretchable_loops {
    /// It has no `offsets`.
    draft code;
    loop_layout layout;
    bool in_place;
    std::vector<symbolic_offset> extents;
    /// The `rows` of each output.
    std::vector<symbolic_offset> rows;
};

/// One kernel, and all that launching it takes.
struct plan_step {
    kernel_spec spec;
    /// The slot for each of the kernel's buffers.
    std::vector<int> slots;
    std::vector<constant_binding> constants;
    std::vector<offset_binding> offsets;
    std::vector<plan_launch> launches;
    std::int64_t partial_bytes = 0;
    std::vector<plan_output> outputs;
    /// The slots that no later step uses.
    std::vector<int> finished;
    /// If the kernel has edges, where they are. Its own extents are then those of the interior.
    edge_shape edges;
    /// For `explain`.
    shape extents;
    std::vector<access_traffic> traffic;
    /// Unless all its extents are fixed.
    std::optional<stretchable_loops> stretchable;
};

struct plan {
    /// The graph's buffers, then the outputs.
    int slots = 0;
    std::vector<plan_step> steps;
    /// If the root is an update, its next version is no step's output, but what is in this slot after the last.
    std::optional<planned_update> update;
    guarded_offsets offsets;
};

/// How much of a plan is chosen without regard to sizes. Prewarming builds the general plans too, and they stand in
/// at sizes whose own kernels are not in the cache.
enum class generality : std::uint8_t {
    none,
    /// The same fusion, in kernels that take any extents and alignment.
    kernels,
    /// Also 64-bit indices, and cuts that hold at every size: a kernel has one output and at most one reduction.
    cuts,
    /// No fusion: a kernel for each operation, which serves it in any graph. Only strict mode settles for these.
    operations,
};

plan make_plan(const flat_graph& graph, const device_traits& device, generality level = generality::none);
/// A plan that also serves other `long_extents`, but for those that it has had to fix.
plan make_stretchable_plan(const flat_graph& graph, const device_traits& device);
/// Patches a plan for a graph that differs from its own only in these offsets, if its guards hold for them.
bool try_to_move(plan& planned, std::span<const std::int64_t> offsets);
/// The same for a graph that also differs in its long extents, if the plan's kernels suit those.
bool try_to_stretch(plan& planned, std::span<const std::int64_t> offsets, std::span<const std::int64_t> extents,
                    const device_traits& device);

/// The node that a step stores first; for a write or an algorithm's kernel, the graph's last.
std::size_t main_node_of(const plan_step& step, const flat_graph& graph);

}  // namespace lazy::detail
