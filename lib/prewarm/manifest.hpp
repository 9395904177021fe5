#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/core/device_traits.hpp"
#include "lib/core/transform_spec.hpp"
#include "lib/graph/flat_graph.hpp"
#include "lib/graph/primitive.hpp"

// One line of a manifest. docs/prewarming.md gives the format.
namespace lazy::detail {

inline constexpr int manifest_version = 2;

/// A `primitive_job` whose nodes are positions in a flat graph.
struct recorded_primitive {
    primitive_attributes attributes;
    std::vector<result_spec> results = {};
    std::vector<int> operands = {};
    std::vector<int> functions = {};
    std::optional<int> store = {};
    /// The pending nodes that the program still holds, and those that an earlier evaluation has computed. Together they
    /// decide what is stored on the way.
    std::vector<int> held = {};
    std::vector<int> computed = {};
};

/// One of the kernels that a loop rolls into one: that of a step of a graph's plan.
struct recorded_body {
    flat_graph graph;
    std::size_t step = 0;
};

/// An evaluation, a primitive over a graph without roots, a whole kernel of the user's, a Fourier transform, or a loop.
struct manifest_entry {
    flat_graph graph = {};
    std::optional<recorded_primitive> primitive = {};
    /// For a step of an algorithm, the `schedule_name` of the devices that take it. Empty if all do.
    std::string schedule = {};
    std::string kernel_name = {};
    std::string kernel_source = {};
    std::optional<transform_spec> transform = {};
    std::vector<recorded_body> loop = {};
};

/// The classes of device between which algorithms choose their kernels.
inline std::string_view schedule_name(const device_traits& device) {
    return !device.gpu_schedule ? "cpu" : device.is_nvidia ? "nvidia" : "gpu";
}

/// The line, without its end.
std::string write_entry(const manifest_entry& entry);
/// Reads a line of any format, whose graph is then safe to plan. Throws `value_error` with the cause.
/// Call it without `graph_mutex`.
manifest_entry read_entry(std::string_view line);

/// The entry for a job, and back to a job over stand-ins. Call them without `graph_mutex`.
manifest_entry entry_of(const primitive_job& job);
struct replayed_job {
    primitive_job job;
    node_list held;
};
replayed_job job_of(const manifest_entry& entry);

}  // namespace lazy::detail
