#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "lib/host/schedules.hpp"

namespace lazy::detail::host {

/// How well the host can stand in for a kernel of the CPU schedule, from the worst on.
enum class fitness : std::uint8_t {
    /// It has a user's OpenCL C, or is a skeleton without a twin.
    none,
    /// It has a user's loop, which may go on for any time.
    unbounded,
    /// Under fast math the last bits may differ.
    approximate,
    exact,
};
fitness fitness_for(const plan_step& step);
/// What the host takes for it, in additions of floats.
double work_in(const plan_step& step);

/// One kernel of a plan, ready to run on the host at any offsets and scalars.
class step_program {
public:
    /// The step's fitness is not `none`.
    explicit step_program(const plan_step& step);
    step_program(step_program&&) noexcept = default;

    /// Takes the place of one launch. `buffers` has the address of each of the kernel's.
    void run(machine& runner, std::byte* const* buffers, const std::byte* arguments, std::int64_t groups) const;
    /// Whether the first launch does the work of all.
    bool needs_one_launch() const { return needs_one_launch_; }

private:
    using launcher_maker = launcher(routine_builder&, const plan_step&);
    step_program(const plan_step& step, launcher_maker* make);
    void run_body(machine& runner, std::byte* const* buffers, const std::byte* arguments, std::int64_t groups) const;

    launcher launch_;
    /// It runs once for a single element, and some of its values are then repeated for a whole tile.
    routine uniform_;
    std::vector<const instruction*> spread_;
    std::int64_t width_;
    int values_ = 0;
    std::size_t scratch_bytes_ = 0;
    store_gate gate_;
    int fault_buffer_;
    bool needs_one_launch_;
    std::unique_ptr<const step_program> edges_;
};

}  // namespace lazy::detail::host
