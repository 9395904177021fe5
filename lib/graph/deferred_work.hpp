#pragma once

#include <span>
#include <vector>

#include "lib/graph/walk.hpp"

// While a function is traced for `compile`, nothing runs that only could, and need not. It is noted instead, so that
// each call of the function does it at the same point.
namespace lazy::detail {

struct deferred_work {
    node_list roots;
    /// A write is queued; anything else is evaluated with the policy.
    bool is_write = false;
    keep_held policy = keep_held::when_repeated;
    /// False for a current version, which only a later write makes due; see `queue_write`.
    bool is_due = true;
};

/// That of the function which this thread is tracing, in the order of the program; otherwise null.
extern thread_local constinit std::vector<deferred_work>* deferred_so_far;

inline bool is_tracing_function() noexcept { return deferred_so_far != nullptr; }

/// Each gives false, and does nothing, unless this thread is tracing a function.
bool defer_evaluation(std::span<node* const> roots, keep_held policy = keep_held::when_repeated);
/// Throws `value_error` for a write to the user's memory, which the trace could not take back.
bool defer_write(node& write);
bool defer_version(node& next, const node& old);

/// Throws `value_error` if this thread is tracing a function, which cannot do `what`.
void refuse_in_traced_function(std::string_view what, std::string_view advice);

}  // namespace lazy::detail
