#include "lib/runtime/held_launches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>

#include <lazy_array/detail/small_vector.hpp>

#include "lib/core/log.hpp"
#include "lib/core/roll_tuning.hpp"
#include "lib/runtime/opencl.hpp"
#include "lib/runtime/program.hpp"
#include "lib/runtime/timed_command.hpp"

namespace lazy::detail {

bool held_launches::has_room_for(const launch_request& launch) const {
    if (list_.commands.empty()) return launch.is_short;
    const double most_work = owner_.device().is_gpu ? roll_tuning.most_held_gpu_work : roll_tuning.most_held_cpu_work;
    return list_.commands.size() < roll_tuning.most_held && work_ + launch.work <= most_work;
}

std::uint32_t held_launches::number_of(cl_mem buffer) {
    if (const auto found = numbers_.find(buffer); found != numbers_.end()) return found->second;
    buffers_.push_back(buffer);
    clRetainMemObject(buffer);
    list_.distinct_buffers = buffers_.size();
    return numbers_[buffer] = static_cast<std::uint32_t>(buffers_.size() - 1);
}

bool held_launches::try_to_add(const launch_request& launch) {
    const std::lock_guard lock(mutex_);
    if (!has_room_for(launch)) return false;
    const held_command command{launch.kernel,          launch.groups,          launch.is_short,
                               launch.written,         list_.buffers.size(),   launch.buffers.size(),
                               list_.arguments.size(), launch.arguments.size()};
    if (is_profiling()) {
        notes_.resize(list_.commands.size());
        notes_.push_back(noted_launches::take());
    }
    for (cl_mem buffer : launch.buffers) list_.buffers.push_back(number_of(buffer));
    list_.arguments.insert(list_.arguments.end(), launch.arguments.begin(), launch.arguments.end());
    list_.commands.push_back(command);
    work_ += launch.work;
    is_empty_.store(false, std::memory_order_release);
    return true;
}

void held_launches::add_roll(rolled_program roll) {
    const std::lock_guard lock(mutex_);
    if (std::ranges::count(rolls_, roll.kernel, &rolled_program::kernel) == 0) rolls_.push_back(std::move(roll));
}

void held_launches::release() {
    const std::lock_guard lock(mutex_);
    const roll_table table = make_roll_table(list_, started_, rolls_);
    if (!table.bytes.empty()) upload(table.bytes);
    for (const scheduled_launch& launch : table.launches) {
        std::optional<noted_launches> noted;
        if (started_ + launch.count <= notes_.size())
            noted.emplace(noted_launches::join(std::span(notes_).subspan(started_, launch.count)));
        start(launch);
        started_ += launch.count;
    }
    forget_all();
}

void held_launches::upload(std::span<const std::byte> table) {
    if (table.size() > table_bytes_) {
        cl_int status = CL_SUCCESS;
        const std::size_t bytes = std::bit_ceil(table.size());
        cl_mem larger =
            clCreateBuffer(owner_.device().driver().context.get(), CL_MEM_READ_WRITE, bytes, nullptr, &status);
        check_status(status, "allocating a table of launches");
        if (table_ != nullptr) clReleaseMemObject(table_);
        table_ = larger;
        table_bytes_ = bytes;
    }
    owner_.start_upload(table_, table);
}

void held_launches::start(const scheduled_launch& launch) {
    const held_command& first = list_.commands[started_];
    small_vector<cl_mem, rolled_buffers + 1> buffers;
    if (launch.roll != nullptr) {
        buffers.push_back(table_);
        for (const std::uint32_t number : launch.buffers) buffers.push_back(buffers_[number]);
        while (buffers.size() <= rolled_buffers) buffers.push_back(nullptr);
        launch.roll->kernel->start(owner_, buffers, std::as_bytes(std::span(&launch.arguments, 1)), launch.groups);
        if (log_enabled()) log_line(fmt::format("that was {} launches rolled into one", launch.count));
        return;
    }
    for (const std::uint32_t number : list_.buffers_of(first)) buffers.push_back(buffers_[number]);
    if (first.kernel != nullptr) return first.kernel->start(owner_, buffers, list_.arguments_of(first), first.groups);
    filling_arguments filled{};
    std::memcpy(&filled, list_.arguments_of(first).data(), sizeof filled);
    if (filled.clears != 0) return owner_.start_clearing(buffers[0], filled.bytes);
    check_status(
        clEnqueueCopyBuffer(owner_.open().commands.get(), buffers[1], buffers[0], 0, filled.offset, filled.bytes, 0,
                            nullptr, timed_command(owner_, "within the device", filled.bytes).event()),
        "copying on the device");
}

void held_launches::forget_all() {
    for (cl_mem buffer : buffers_) clReleaseMemObject(buffer);
    buffers_.clear();
    numbers_.clear();
    list_.commands.clear();
    notes_.clear();
    list_.buffers.clear();
    list_.arguments.clear();
    list_.distinct_buffers = started_ = 0;
    work_ = 0;
    is_empty_.store(true, std::memory_order_release);
}

}  // namespace lazy::detail
