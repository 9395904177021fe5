#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "lib/core/device_traits.hpp"
#include "lib/core/transform_spec.hpp"
#include "lib/graph/flat_graph.hpp"

// One line of a manifest. docs/prewarming.md gives the format.
namespace lazy::detail {

inline constexpr int manifest_version = 1;

/// By `node_kind`. A manifest holds names, so that the enumeration can change.
inline constexpr std::array<std::string_view, 22> kind_names{
    "stored",   "constant", "literal", "position", "elementwise", "cast",     "call", "view",
    "overhang", "reshape",  "gather",  "reduce",   "parameter",   "carried",  "loop", "foreign",
    "pointer",  "pack",     "masked",  "deferred", "assign",      "skeleton",
};
static_assert(kind_names.size() == static_cast<std::size_t>(node_kind::step) + 1);

inline std::string_view kind_name(node_kind kind) {
    return kind == node_kind::update ? "update" : kind_names.at(static_cast<std::size_t>(kind));
}

/// An evaluation, a whole kernel of the user's, or a Fourier transform.
struct manifest_entry {
    flat_graph graph = {};
    /// For a step of an algorithm, the `schedule_name` of the devices that take it. Empty if all do.
    std::string schedule = {};
    std::string kernel_name = {};
    std::string kernel_source = {};
    std::optional<transform_spec> transform = {};
};

/// The classes of device between which algorithms choose their kernels.
inline std::string_view schedule_name(const device_traits& device) {
    return !device.gpu_schedule ? "cpu" : device.is_nvidia ? "nvidia" : "gpu";
}

/// The line, without its end.
std::string write_entry(const manifest_entry& entry);
/// Reads a line whose graph is then safe to plan. Throws `value_error` or `type_error` with the cause.
manifest_entry read_entry(std::string_view line);

/// Throws `value_error` unless the graph is one that the node factories could have built. Works out `open`.
void validate(flat_graph& graph);

}  // namespace lazy::detail
