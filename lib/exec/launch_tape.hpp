#pragma once

#include <span>
#include <vector>

#include "lib/exec/engine.hpp"
#include "lib/exec/plan_runner.hpp"
#include "lib/graph/attributes.hpp"

namespace lazy::detail {

/// The plans that one call of a compiled function ran, with the wiring of their buffers. It runs them again for other
/// arrays and numbers, with no graph. Its buffers are those of the captured arrays, of the arguments, and its own.
struct launch_tape {
    struct allocation {
        std::int64_t bytes;
        bool on_host;
    };
    /// A constant of a plan that is one of the call's numbers.
    struct number_use {
        std::size_t node;
        std::size_t number;
        type_id type;
    };
    struct stage {
        wired_plan wired;
        std::vector<number_use> numbers;
        /// What the plan allocates beside its outputs.
        std::vector<std::int64_t> scratch_bytes;
    };
    struct output {
        int buffer;
        dtype type;
        shape extents;
        stored_layout layout;
    };

    /// `memory` has the buffers that are not its own, and is left with all. Gives false, and has run nothing, if there
    /// is no room. Otherwise nothing is left to fail but the driver.
    bool replay(engine_turn& turn, memory_list& memory, std::span<const scalar> numbers, node_list& results);

    queue* target = nullptr;
    std::vector<allocation> allocations;
    std::vector<stage> stages;
    std::vector<output> outputs;
};

}  // namespace lazy::detail
