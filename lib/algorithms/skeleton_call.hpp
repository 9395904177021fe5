#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/algorithms/operands.hpp"
#include "lib/core/step_form.hpp"
#include "lib/ops/manipulation.hpp"
#include "lib/runtime/queue.hpp"

namespace lazy::detail {

class workplace;

/// Real nodes that a skeleton sees as the members of the struct `name`.
struct record_of {
    std::string_view name;
    const node_list& leaves;
};

/// Whether a function handles one element or the kernel's lanes.
enum class width { one, lanes };

/// One run of a kernel from codegen/skeletons, with the expressions that it loads, computes and stores fused into it.
/// Every node has at most one axis. The skeleton asks a function only for positions that its nodes have.
class skeleton_call {
public:
    using number = std::pair<std::string_view, std::int64_t>;

    skeleton_call(std::string_view kernel, int lanes);

    /// A macro. Each value is another kernel.
    void option(std::string_view name, std::int64_t value);
    /// A pointer to the start of a stored node's memory.
    void buffer(std::string_view name, const node_ref& stored);
    /// `name(position)` gives the elements there.
    void load(std::string_view name, width handled, std::initializer_list<record_of> results);
    /// `name(a, ...)` gives `result`, an expression of the parameter nodes in `arguments`.
    void function(std::string_view name, width handled, record_of result, std::initializer_list<record_of> arguments);
    /// `name(position, a)` writes `values`, expressions of the parameters in `argument`, to the stored `targets`.
    void store(std::string_view name, width handled, record_of argument, const node_list& values,
               const node_list& targets);
    /// Adds a launch. All of them name the same numbers.
    void launch(std::int64_t groups, const std::vector<number>& numbers);
    /// Adds a launch for a kernel that uses FOR_EACH_UNIT, given the elements that the units cover in all.
    void launch_units(const workplace& place, std::int64_t units, std::int64_t elements, std::vector<number> numbers);
    /// Queues the launches. After that, more can be added and run.
    void run();

private:
    void declare(record_of record);
    void start_function(step_form::role kind, std::string_view name, width handled, std::size_t stores);
    void add_result(record_of result);
    void add_argument(record_of argument);

    step_form form_;
    node_list inputs_;
    number_list launches_;
    /// At least 2, because an axis of extent 1 has no loop.
    std::int64_t extent_ = 2;
};

/// The queue that an algorithm over some nodes runs on, and what it is like.
class workplace {
public:
    explicit workplace(const node_list& operands);

    const device_traits& device() const { return device_; }
    /// A stored array that is not initialised.
    node_ref allocate(dtype type, const shape& extents) const;
    /// A stored copy of `bytes`, with one axis.
    node_ref upload(type_id type, std::span<const std::byte> bytes) const;
    /// A stored array of zeros, of a type of at least 4 bytes.
    node_ref cleared(type_id type, std::int64_t count) const;
    /// Under the CPU schedule, how many work-items should share `count` elements.
    std::int64_t items_for(std::int64_t count, std::int64_t per_core) const;
    /// The lanes of a kernel that streams through memory.
    int lanes() const { return device_.gpu_schedule ? 4 : 16; }

private:
    /// Null in a rehearsal.
    queue* queue_;
    device_traits device_;
};

}  // namespace lazy::detail
