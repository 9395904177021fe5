#pragma once

#include <cstdint>

#include "codegen/kernel_spec.hpp"
#include "lib/graph/primitive.hpp"
#include "lib/graph/walk.hpp"
#include "lib/runtime/queue.hpp"

// Whether work runs on the host or as kernels. Wherever the bits of a result could tell, the choice follows from sizes,
// ops and where the data were placed, and never from what has been compiled or has finished.
namespace lazy::detail {

enum class tier : std::uint8_t {
    kernels,
    host,
    /// The two give the same bits, so the plan's size and the state of its kernels decide.
    either,
};

/// What the host is planned for when it does not share the device's plan.
inline constexpr device_traits host_traits{};

/// Whether IEEE 754 settles an op's result, on a device that keeps to it.
bool is_exact(op operation, const hardware& device);
/// Whether the host gives a node's elements the bits that the device would. Sums, as ever, follow their plan.
bool has_same_bits(const node& each, const hardware& device);

/// Whether the host runs the device's own plans, with the same bits.
bool shares_plans(const hardware& device);
/// Whether all work for this device runs on the host, as it does inside a `host_scope`.
bool is_host_forced(const hardware& device);
tier tier_for(const walk& nodes, const hardware& device);
/// For a primitive, given a walk from its inputs. `either` is for those whose kernels have no twins on the host.
tier tier_for(const primitive_job& job, const walk& inputs, const hardware& device);

/// Whether new arrays of this size start on the host.
bool starts_on_host(std::int64_t bytes, const hardware& device);

/// While one lives, this thread's work runs on the host.
class host_scope {
public:
    host_scope() noexcept;
    host_scope(const host_scope&) = delete;
    host_scope& operator=(const host_scope&) = delete;
    ~host_scope();
};

/// While one lives, this thread throws `kernel_not_ready` rather than wait for a compile.
class impatient_scope {
public:
    impatient_scope() noexcept;
    impatient_scope(const impatient_scope&) = delete;
    impatient_scope& operator=(const impatient_scope&) = delete;
    ~impatient_scope();

    static bool is_active() noexcept;
};
struct kernel_not_ready {
    std::shared_ptr<const std::vector<kernel_spec>> specs;
};

/// Says once that strict mode has sent work to the host.
void warn_of_missing_kernel(const std::exception& refusal);

}  // namespace lazy::detail
