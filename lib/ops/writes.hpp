#pragma once

#include <span>

#include "lib/ops/handles.hpp"

namespace lazy::detail {

struct write_options {
    /// Whether it is queued on the device before the call returns, as `copyto` is.
    bool at_once = false;
    /// Whether it fills in part of a function's result, which a bad index in the value should spoil.
    bool passes_faults = false;
};

/// Writes `value`, which has the part's type, to the part of `array` that `steps` lead to. `array` is no alias.
void write(handle& array, std::span<const access_step> steps, node_ref value, write_options options = {});
void write(const part_path& path, node_ref value, write_options options = {});

}  // namespace lazy::detail
