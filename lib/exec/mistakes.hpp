#pragma once

#include <optional>

#include "lib/graph/node.hpp"
#include "lib/runtime/timed.hpp"

// What a profile can tell of a mistake only at the user's call, and not from a plan.
namespace lazy::detail {

/// Lives for the reading of a value. If that is pending, the evaluation is put down to the read.
class watched_read {
public:
    explicit watched_read(const node& value) {
        if (is_profiling()) begin(value);
    }

private:
    void begin(const node& value);

    std::optional<timed> reading_;
};

/// Lives while an op that computes in float64 makes its nodes. If a smaller operand is what widens a float32 one, they
/// get a copy of their origin by whose address the mistake is found again.
class watched_widening {
public:
    watched_widening(const node* first, const node* second);
    watched_widening(const watched_widening&) = delete;
    watched_widening& operator=(const watched_widening&) = delete;
    ~watched_widening() { current_origin = outer_; }

    /// Null for any other origin.
    static const mistake* mistake_at(const origin* written);

private:
    const origin* outer_ = current_origin;
};

/// Gives a new write that has no origin its place, if it may have to copy the array. It runs at some later call.
void locate_write(node& write);

}  // namespace lazy::detail
