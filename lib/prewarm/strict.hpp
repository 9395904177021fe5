#pragma once

#include <string>

#include "lib/core/settings.hpp"
#include "lib/graph/flat_graph.hpp"
#include "lib/runtime/program.hpp"

// Strict mode, in which a compile is an error. A refusal is a `compile_error` whose lines give what needs compiling,
// the user's line, the cause, and the way out.
namespace lazy::detail {

/// Refuses an evaluation, for whose node at `missing` the caches lack even the kernel of that one operation.
[[noreturn]] void refuse_compile(const flat_graph& graph, std::size_t missing, const hardware& device);
void refuse_compile_if_strict(const kernel_source& users_kernel, const hardware& device);
/// `cause` is given unless the caches hold nothing at all for the device.
void refuse_compile_if_strict(std::string_view subject, const hardware& device, std::string_view cause);

/// Why the caches hold nothing at all for this device; empty if they hold something.
std::string why_cache_is_cold(const hardware& device);

}  // namespace lazy::detail
