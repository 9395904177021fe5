#pragma once

#include <cstdint>
#include <vector>

#include "lib/plan/patch_tests.hpp"
#include "lib/plan/task_budget.hpp"

namespace lazy::detail {

/// Why an array is stored.
enum class store_reason : std::uint8_t {
    wanted,
    reduction,
    repeated_work,
    kernel_size,
    staged,
    overhang,
    nested_loop,
    single_operation,
};

/// An array that a plan stores in new memory, in row-major order.
struct plan_output {
    int slot;
    /// The nodes of the flat graph that it is the value of. None if a later step completes it, or for an update.
    small_vector<int, 1> nodes;
    std::int64_t bytes;
    store_reason reason;
    /// The slot of an input whose memory it may overwrite, or -1.
    int donor = -1;
    /// Its first extent other than 1, which alone may stretch.
    std::int64_t rows = 1;
};

/// All the work for one stored array or one write: the smallest thing that can be a kernel.
struct task {
    /// One loop for each axis of the array longer than 1, and then any that only its reductions have.
    shape extents;
    std::size_t own_loops = 0;
    axis_set reduced = 0;
    /// One more than that of any task that reads its array. Higher generations run first.
    int generation = 0;
    std::vector<store> stores;
    /// Empty if it writes to memory that is there already.
    std::vector<plan_output> outputs;
    /// It is the same for all the tasks of a generation.
    store_gate gate = store_gate::none;
    task_budget budget;
    /// Whether it has code for each slab of its array in place of a loop.
    bool has_slabs = false;
    /// For the kernel of an algorithm: its node, and the values that its functions return.
    const flat_node* algorithm = nullptr;
    std::vector<int> returned;
};

/// A task's need for a node at one location.
struct request {
    int task;
    location at;
    /// The value of the pool that is to hold it.
    int value;
    /// Whether it is needed in each iteration of the reduced loops.
    bool per_element;
    /// Whether only the task's edges need it.
    bool is_edge = false;
    /// For a patch, how much of the task lies in its box.
    share inside = share::some;
};

}  // namespace lazy::detail
