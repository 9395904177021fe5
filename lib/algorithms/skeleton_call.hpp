#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/algorithms/executor.hpp"
#include "lib/algorithms/operands.hpp"
#include "lib/core/step_form.hpp"

namespace lazy::detail {

/// Real nodes that a skeleton sees as the members of the struct `name`.
struct record_of {
    std::string_view name;
    const node_list& leaves;
};

/// Whether a function handles one element or the kernel's lanes.
enum class width { one, lanes };

/// Builds a `step`: one run of a kernel from codegen/skeletons, with the expressions that it loads, computes and stores
/// fused into it. Every node has at most one axis, unless the call is `for_matrices`. The skeleton asks a function only
/// for positions that its nodes have.
class skeleton_call {
public:
    using number = std::pair<std::string_view, std::int64_t>;

    skeleton_call(executor& place, std::string_view kernel, int lanes);

    /// A call whose nodes are matrices, in stacks that broadcast together. Groups have `group_size` work-items.
    static skeleton_call for_matrices(executor& place, std::string_view kernel, int group_size);

    /// A macro. Each value is another kernel.
    void option(std::string_view name, std::int64_t value);
    /// A pointer to the start of a stored node's memory.
    void buffer(std::string_view name, const node_ref& stored);
    /// `name(position, a, ...)` gives the elements there, which may be expressions of the parameters in `arguments`.
    void load(std::string_view name, width handled, std::initializer_list<record_of> results,
              std::initializer_list<record_of> arguments = {});
    /// `name(a, ...)` gives `result`, an expression of the parameter nodes in `arguments`.
    void function(std::string_view name, width handled, record_of result, std::initializer_list<record_of> arguments);
    /// `name(position, a)` writes `values`, expressions of the parameters in `argument`, to the stored `targets`.
    void store(std::string_view name, width handled, record_of argument, const node_list& values,
               const node_list& targets);
    /// Adds a launch. All of them name the same numbers.
    void launch(std::int64_t groups, const std::vector<number>& numbers);
    /// Adds a launch for a kernel that uses FOR_EACH_UNIT, given the elements that the units cover in all.
    void launch_units(std::int64_t units, std::int64_t elements, std::vector<number> numbers);
    /// Queues the launches. After that, more can be added and run.
    void run();

private:
    shape loop_extents() const;
    void declare(record_of record);
    void start_function(step_form::role kind, std::string_view name, width handled, std::size_t stores);
    void add_result(record_of result);
    void add_argument(record_of argument);

    executor& place_;
    step_form form_;
    node_list inputs_;
    number_list launches_;
    std::int64_t largest_number_ = 0;
};

/// Under the CPU schedule, how many work-items should share `count` elements.
std::int64_t items_for(const executor& place, std::int64_t count, std::int64_t per_core);
/// The lanes of a kernel that streams through memory.
int lanes_for(const executor& place);

}  // namespace lazy::detail
