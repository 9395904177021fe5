#pragma once

#include <span>

#include <lazy_array/detail/small_vector.hpp>

#include "lib/runtime/queue.hpp"

// Work on buffers that belong to several queues. A null owner is that of an array without memory.
namespace lazy::detail {

/// The current queue, unless the buffers are on another device. Throws `device_error` if they are on several.
queue& choose_queue(std::span<queue* const> owners);

/// Orders what `target` is given during its lifetime after the owners' earlier work, and before their later work,
/// which may reuse or overwrite the buffers.
class queue_hand_over {
public:
    queue_hand_over(queue& target, std::span<queue* const> owners);
    queue_hand_over(const queue_hand_over&) = delete;
    queue_hand_over& operator=(const queue_hand_over&) = delete;
    ~queue_hand_over();

private:
    queue& target_;
    small_vector<queue*, 2> others_;
};

}  // namespace lazy::detail
