#pragma once

#include <string_view>

namespace lazy::helper {

/// Compares a driver's results with known answers; lib/runtime/check_process.hpp describes what it reports.
void check(std::string_view device_identity);
/// Compiles kernels into their caches; lib/runtime/background_compiler.hpp describes the messages.
void compile();

}  // namespace lazy::helper
