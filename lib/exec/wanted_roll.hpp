#pragma once

#include <optional>
#include <vector>

#include "codegen/kernel_spec.hpp"
#include "lib/runtime/background_compiler.hpp"

namespace lazy::detail {

/// The rolled kernel of a loop, on its way from the cache or from a compiler. The loop can do without, so a failure
/// only goes to the log.
class wanted_roll {
public:
    /// There is a spec for each kernel.
    wanted_roll(hardware& device, const device_traits& traits, std::vector<const program*> kernels,
                std::vector<kernel_spec> specs);

    /// Takes the next step, and gives the kernel once that is there. It waits for a compile only if the host is off
    /// or it `is_overdue`, and never compiles in strict mode. Call it without `graph_mutex`.
    std::optional<rolled_program> try_to_get(bool is_overdue);
    const std::vector<const program*>& bodies() const { return roll_.bodies; }
    /// Whether there is no use in trying again.
    bool is_lost() const { return is_lost_; }

private:
    program* seek(bool is_overdue);
    program* await_worker();

    hardware* device_;
    rolled_program roll_;
    std::vector<kernel_spec> specs_;
    std::optional<kernel_source> source_;
    structural_key key_;
    background_compiler::ticket ticket_;
    bool is_lost_ = false;
};

}  // namespace lazy::detail
