#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "lib/core/origin.hpp"

// The places in the user's program that a profile names. A place is an origin, or a blank one that stands for a call
// stack or for several places. Each lasts until the process ends, and equal ones have one address.
namespace lazy::detail {

/// Where this thread has called the library from: the line that is known, or else the stack. Reading a stack takes
/// microseconds, so a thread that does it often is given the last one that it had at this `depth`, the address of one
/// of the caller's variables.
const origin* calling_place(const void* depth);

/// One place for all of these, among which may be null and repeated ones. Null if there are no others.
const origin* joined_place(std::vector<const origin*> parts);

struct place_text {
    /// Separated by commas.
    std::string labels;
    /// Such as "src/blur.py:12-14,20 src/main.py:7",
    std::string lines;
    /// and the same without the folders.
    std::string short_lines;
};
std::map<const origin*, place_text> describe_places(std::span<const origin* const> places);

/// A copy of `text` that lasts until the process ends. Equal ones have one address.
inline const char* lasting_text(std::string_view text) { return intern_origin({text, {}})->label.data(); }

}  // namespace lazy::detail
