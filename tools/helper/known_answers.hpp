#pragma once

#include <span>
#include <string_view>

namespace lazy::helper {

/// A small computation on the current device, and whether it gives what a plain loop gives.
struct known_answer {
    std::string_view name;
    bool (*is_right)();
};

std::span<const known_answer> known_answers();

}  // namespace lazy::helper
