#pragma once

#include <optional>

#include "lib/core/origin.hpp"
#include "lib/runtime/profile_log.hpp"

namespace lazy::python {

/// While one lives, this thread's new nodes and its evaluations carry the open label, and the innermost line of Python
/// outside this package and NumPy. Make it under the interpreter's lock.
class at_user_line {
public:
    at_user_line() noexcept;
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
        if (detail::is_profiling()) line_.emplace();
    }

private:
    std::optional<at_user_line> line_;
};

}  // namespace lazy::python
