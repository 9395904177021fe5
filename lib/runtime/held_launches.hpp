#pragma once

#include <atomic>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "lib/core/storage.hpp"
#include "lib/runtime/profile_log.hpp"
#include "lib/runtime/roll_table.hpp"

namespace lazy::detail {

/// A generated kernel's launch, or without a kernel the work of the `filling_body`.
struct launch_request {
    program* kernel;
    std::span<_cl_mem* const> buffers;
    /// A bit for each buffer.
    std::uint64_t written;
    std::span<const std::byte> arguments;
    std::int64_t groups;
    /// Whether a rolled kernel may run it.
    bool is_short;
    /// In additions.
    double work;
};

/// The launches that a queue has taken and not yet given to the driver, so that runs of short ones can go as one. It
/// keeps their buffers alive. Nothing here waits.
class held_launches {
public:
    explicit held_launches(queue& owner) : owner_(owner) {}

    bool is_empty() const { return is_empty_.load(std::memory_order_acquire); }
    /// Takes the launch, unless the device should first get what is here. With nothing here it takes any short one.
    bool try_to_add(const launch_request& launch);
    /// Gives them to the driver. After a failure, those that it has not taken are still here.
    void release();
    void add_roll(rolled_program roll);

private:
    bool has_room_for(const launch_request& launch) const;
    std::uint32_t number_of(_cl_mem* buffer);
    void upload(std::span<const std::byte> table);
    void start(const scheduled_launch& launch);
    void forget_all();

    queue& owner_;
    std::mutex mutex_;
    std::atomic<bool> is_empty_{true};
    command_list list_;
    /// For its commands, up to the last that came during a profile.
    std::vector<work_note> notes_;
    /// How many of its commands the driver has.
    std::size_t started_ = 0;
    double work_ = 0;
    std::vector<_cl_mem*> buffers_;
    std::unordered_map<_cl_mem*, std::uint32_t> numbers_;

    std::vector<rolled_program> rolls_;
    /// The queue's order lets one buffer serve every table.
    _cl_mem* table_ = nullptr;
    std::size_t table_bytes_ = 0;
};

}  // namespace lazy::detail
