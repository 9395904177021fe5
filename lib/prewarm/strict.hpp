#pragma once

#include <string>

#include "lib/core/settings.hpp"
#include "lib/graph/flat_graph.hpp"
#include "lib/runtime/program.hpp"

// Strict mode, in which a compile is an error.
namespace lazy::detail {

/// In strict mode, throws a `compile_error` that names what needs compiling, and the likely cause.
void refuse_compile_if_strict(const flat_graph& graph, const hardware& device);
void refuse_compile_if_strict(const kernel_source& users_kernel, const hardware& device);
void refuse_compile_if_strict(std::string_view subject, const hardware& device, std::string_view cause);

/// Why the caches hold nothing at all for this device; empty if they hold something.
std::string why_cache_is_cold(const hardware& device);

}  // namespace lazy::detail
