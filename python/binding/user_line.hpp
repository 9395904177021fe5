#pragma once

#include "lib/core/origin.hpp"
#include "lib/runtime/profile_log.hpp"

namespace lazy::python {

/// Sets the current origin for one of the two below, and gives the one before.
const detail::origin* enter_user_line() noexcept;

/// While one lives, this thread's new nodes and its evaluations carry the open label, and the innermost line of Python
/// outside this package and NumPy. Make it under the interpreter's lock.
class at_user_line {
public:
    at_user_line() noexcept : outer_(enter_user_line()) {}
    at_user_line(const at_user_line&) = delete;
    at_user_line& operator=(const at_user_line&) = delete;
    ~at_user_line() { detail::current_origin = outer_; }

private:
    const detail::origin* outer_;
};

/// The same for a shortcut that makes no pending node, whose line only a profile needs.
class at_profiled_line {
public:
    at_profiled_line() noexcept {
        if (is_set_) outer_ = enter_user_line();
    }
    at_profiled_line(const at_profiled_line&) = delete;
    at_profiled_line& operator=(const at_profiled_line&) = delete;
    ~at_profiled_line() {
        if (is_set_) detail::current_origin = outer_;
    }

private:
    bool is_set_ = detail::is_profiling();
    const detail::origin* outer_ = nullptr;
};

}  // namespace lazy::python
