#pragma once

#include <string_view>

#include "lib/exec/queues.hpp"
#include "lib/graph/deferred.hpp"
#include "lib/ops/handles.hpp"
#include "lib/prewarm/rehearsal.hpp"

// What every node that another library computes needs.
namespace lazy::detail {

struct result_spec {
    dtype type;
    shape extents;
};

/// The nodes for the results of `run`. `manner` is for `explain`.
node_list defer_call(std::string_view name, const node_list& inputs, std::span<const result_spec> results,
                     primitive_call::function run, std::function<std::string_view(const device_traits&)> manner);

/// `value`, stored. A view that only rearranges an array becomes strides over that array, not a copy.
node_ref store_without_copying(const node_ref& value);

/// The rehearsal that a call on these inputs belongs to, or null.
rehearsal* rehearsal_for(const node_list& inputs);
/// The queue that a call on these inputs goes to.
queue& queue_for(const node_list& inputs);

/// A call on stored inputs. While it lives, its queue is ordered with those of the inputs.
class library_call {
public:
    explicit library_call(const node_list& inputs);

    queue& target() const { return target_; }
    /// Room for a result, which inherits the inputs' index checks.
    node_ref allocate(dtype type, const shape& extents) const;

private:
    small_vector<queue*, 2> owners_;
    std::shared_ptr<const index_checks> checks_;
    queue& target_;
    queue_hand_over order_;
};

/// The extents without the last `count`.
shape leading(const shape& extents, std::size_t count);
/// `first`, then `rest`.
shape joined(shape first, const shape& rest);

}  // namespace lazy::detail
