#pragma once

#include <vector>

#include "lib/host/loop_table.hpp"
#include "lib/host/strided_array.hpp"

namespace lazy::detail::host {

/// Elementwise work on strided arrays, in postfix order. One program can be written and run in the middle of another.
class strided_program {
public:
    explicit strided_program(scratch_memory& scratch) : scratch_(scratch) {}

    /// Where the next step will stand.
    std::size_t end() const { return steps_.size(); }
    void load(std::size_t size, const strided_array& source) { steps_.emplace_back(nullptr, 0, size, source); }
    /// Takes the latest values, and leaves one with elements of `size` bytes.
    void apply(const loop& work, std::size_t operands, std::size_t size) {
        steps_.emplace_back(&work, operands, size, strided_array{});
    }
    /// Runs the steps from `first` on, which leave one value, and removes them. What they load may overlap the target.
    void run(std::size_t first, const axis_numbers& extents, const strided_array& target);
    void clear() noexcept { steps_.clear(); }

    struct step {
        step(const loop* applied, std::size_t count, std::size_t bytes, const strided_array& loaded)
            : work(applied), operands(count), size(bytes), source(loaded) {}

        /// Null for a load.
        const loop* work;
        std::size_t operands;
        std::size_t size;
        strided_array source;
        /// While it runs: its place on the stack of values, its register, and whether that is filled once for all.
        std::size_t depth = 0;
        std::byte* home = nullptr;
        bool is_uniform = false;
    };

    /// No program may have more steps.
    static constexpr std::size_t most_steps = 512;

private:
    scratch_memory& scratch_;
    std::vector<step> steps_;
};

}  // namespace lazy::detail::host
