#include "lib/exec/queues.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <lazy_array/error.hpp>

namespace lazy::detail {

queue& choose_queue(std::span<queue* const> owners) {
    queue* found = nullptr;
    for (queue* owner : owners) {
        if (found == nullptr) found = owner;
        if (owner == nullptr || &owner->device() == &found->device()) continue;
        throw device_error(
            fmt::format("the operands are on different devices or contexts, {} and {}; move one with .to(device)",
                        found->device().name, owner->device().name));
    }
    queue& current = current_queue();
    return found == nullptr || &found->device() == &current.device() ? current : *found;
}

queue_hand_over::queue_hand_over(queue& target, std::span<queue* const> owners) : target_(target) {
    for (queue* owner : owners) {
        if (owner == &target || owner == nullptr || std::count(others_.begin(), others_.end(), owner) > 0) continue;
        others_.push_back(owner);
        target.follow(*owner);
    }
}

queue_hand_over::~queue_hand_over() {
    try {
        for (queue* owner : others_) owner->follow(target_);
    } catch (const error&) {  // NOLINT(bugprone-empty-catch): a queue that refuses a marker fails its next read too
    }
}

}  // namespace lazy::detail
