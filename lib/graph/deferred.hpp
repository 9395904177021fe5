#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>

#include "lib/core/device_traits.hpp"
#include "lib/graph/node.hpp"

namespace lazy::detail {

/// An algorithm that takes several launches, or kernels of its own, and runs when one of its results is first needed.
class primitive_call {
public:
    /// Takes the inputs, which may be pending, and gives stored results. It holds no nodes itself.
    using function = std::function<node_list(const node_list& inputs)>;

    /// With `fuses_store`, there is one real result, and the function may get a further input: an expression in which
    /// parameter 0 is an element of that result. It then gives the values of that expression instead.
    primitive_call(std::string_view name, function run, bool fuses_store = false)
        : name_(name), run_(std::move(run)), fuses_store_(fuses_store) {}

    /// Empty for work that only takes a result apart.
    const std::string& name() const { return name_; }
    const function& algorithm() const { return run_; }
    bool fuses_store() const { return fuses_store_; }
    /// Runs the algorithm unless it has run, and gives one of its results. Call it without `graph_mutex`.
    node_ref result(const node_list& inputs, std::size_t position) {
        const std::lock_guard lock(mutex_);
        if (!results_.empty()) return results_[position];
        node_list computed = run_(inputs);
        if (results_.empty()) results_ = std::move(computed);
        return results_[position];
    }

    /// For `explain`: how it runs on a device, if not with kernels of its own.
    std::function<std::string_view(const device_traits&)> manner;

private:
    std::string name_;
    function run_;
    bool fuses_store_;
    /// A signal handler that runs during the algorithm may need its result too.
    std::recursive_mutex mutex_;
    node_list results_;
};

/// The node for result `position` of `work`.
inline node_ref make_deferred(std::shared_ptr<primitive_call> work, const node_list& inputs, std::size_t position,
                              dtype type, shape extents) {
    node_ref result = make_node(node_kind::primitive, type, std::move(extents));
    result->call = std::move(work);
    result->numbers.push_back(static_cast<std::int64_t>(position));
    for (const node_ref& input : inputs) add_input(*result, input);
    return result;
}

}  // namespace lazy::detail
