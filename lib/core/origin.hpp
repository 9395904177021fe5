#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lazy::detail {

/// Where an expression was written. Any part may be empty. It is for messages alone, and enters no key or manifest.
struct origin {
    std::string_view label;
    std::string_view file;
    int line = 0;

    friend auto operator<=>(const origin&, const origin&) = default;
};

/// The one lasting copy of `wanted`. Equal labels of lasting origins have the same address.
const origin* intern_origin(const origin& wanted);

/// What this thread's new nodes carry, or null. A `label` sets it, and so does each call from Python.
extern thread_local constinit const origin* current_origin;
/// How many nodes this thread has made. It wraps.
inline thread_local constinit std::uint32_t nodes_made = 0;

/// The C++ call that evaluates on this thread, under the current label; or else the current origin.
const origin* calling_origin();

/// Where an evaluation comes from, such as `written under the label "blur" at image.py:12, evaluated at image.py:30`.
/// `written` is its root's origin, or null, and this thread is the one that evaluates. Empty if nothing is known.
std::string describe_evaluation(const origin* written);

/// A phrase for each label and file among these, in the order of their first appearance, such as
/// `written under the label "blur" at image.py:12,14`. Null ones are left out.
std::vector<std::string> describe_origins(std::span<const origin* const> origins);

}  // namespace lazy::detail
