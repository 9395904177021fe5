// The application's own buffers, queues and kernels. OpenCL's handles pass through here as opaque pointers.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include <lazy_array/device.hpp>
#include <lazy_array/kernel.hpp>
#include <lazy_array/memory.hpp>

#include "lib/core/padding.hpp"
#include "lib/exec/kernels.hpp"
#include "lib/exec/queues.hpp"
#include "lib/exec/tiers.hpp"
#include "lib/exec/transfer.hpp"
#include "lib/ops/versions.hpp"
#include "lib/runtime/foreign.hpp"
#include "lib/runtime/program.hpp"
#include "lib/runtime/residence.hpp"
#include "lib/runtime/signal_handlers.hpp"

namespace lazy {

device adopt(_cl_command_queue* queue) { return device(detail::adopt_queue(queue)); }
_cl_context* native_context(const device& owner) {
    detail::expect_division_by_zero();
    return detail::native_context(owner.internal());
}

_cl_command_queue* native_queue(const device& owner) {
    detail::expect_division_by_zero();
    return detail::native_queue(owner.internal());
}

namespace detail {

handle wrap(_cl_mem* buffer, dtype type, const shape& extents, const device& owner) {
    check_shape("wrap", extents, type.itemsize());
    auto memory =
        wrap_buffer(owner.internal(), buffer, extents.elements() * static_cast<std::int64_t>(type.itemsize()));
    memory->is_external = true;
    return handle_of(make_stored(std::move(memory), type, extents, dense_layout(extents, type.itemsize())));
}

}  // namespace detail

_cl_mem* native_buffer(detail::handle& array) {
    if (array.size() == 0) return nullptr;
    detail::node& stored = detail::make_whole_buffer(array);
    detail::require_memory(*stored.memory);
    detail::verify_indices(stored);
    // Mapping clears the padding.
    if (!stored.memory->is_external && detail::has_padding(stored.type)) detail::map_for_writing(array);
    _cl_mem* const buffer = detail::buffer_to_write(*stored.memory);
    stored.memory->owner->release_launches();
    stored.memory->is_external = true;
    // The host cannot tell when the application's own commands are done with it.
    if (!stored.memory->is_borrowed) stored.memory->current = detail::storage::side::device;
    return buffer;
}

struct kernel::state {
    detail::kernel_source source;
    std::mutex mutex;
    std::map<detail::hardware*, std::unique_ptr<detail::program>> programs;
};

kernel::kernel(std::string_view source, std::string_view name) : state_(std::make_shared<state>()) {
    state_->source = {.text = std::string(source), .name = std::string(name), .is_generated = false};
}

void kernel::launch(const launch_range& range, std::span<const detail::kernel_argument> arguments) const {
    using namespace detail;
    check_shape(state_->source.name, range.global, 1);
    if (range.global.empty() || range.global.size() > 3 ||
        (!range.local.empty() && range.local.size() != range.global.size())) {
        throw shape_error(fmt::format("{}: {} in groups of {} is no range of one to three dimensions",
                                      state_->source.name, to_string(range.global), to_string(range.local)));
    }
    if (is_host_forced(current_queue().device())) refuse_users_code(state_->source.name);
    // The writable arrays get their own memory before the others are held, or they would all look shared.
    for (const kernel_argument& each : arguments) {
        if (each.is_writable && each.array->size() > 0) make_whole_buffer(const_cast<handle&>(*each.array));
    }
    std::vector<node_ref> arrays;
    std::vector<queue*> owners;
    std::vector<raw_argument> raw;
    std::vector<_cl_mem*> buffers(arguments.size());
    for (const kernel_argument& each : arguments) {
        raw.push_back({each.bytes, each.size});
        if (each.array == nullptr) continue;
        const node& stored = *arrays.emplace_back(evaluate_whole_buffer(node_of(*each.array)));
        require_memory(*stored.memory);
        owners.push_back(stored.memory->owner);
        verify_indices(stored);
        _cl_mem*& buffer = buffers[raw.size() - 1];
        buffer = each.is_writable ? buffer_to_write(*stored.memory) : buffer_to_read(*stored.memory);
        raw.back() = {&buffer, sizeof(void*)};
    }
    if (range.global.elements() == 0) return;
    queue& target = choose_queue(owners);
    const queue_hand_over ordered(target, owners);
    std::unique_lock lock(state_->mutex);
    std::unique_ptr<program>& built = state_->programs[&target.device()];
    if (!built) built = build_users_kernel(target.device(), state_->source);
    lock.unlock();
    built->launch(target, raw, range.global.operator std::vector<std::size_t>(),
                  range.local.operator std::vector<std::size_t>());
}

}  // namespace lazy
