#include <fmt/format.h>

#include <algorithm>
#include <new>

#include <lazy_array/memory.hpp>

#include "codegen/kernel_spec.hpp"
#include "lib/core/calls.hpp"
#include "lib/core/leaves.hpp"
#include "lib/core/numpy_class.hpp"
#include "lib/core/padding.hpp"
#include "lib/exec/evaluate.hpp"
#include "lib/exec/transfer.hpp"
#include "lib/graph/attributes.hpp"
#include "lib/graph/deferred_work.hpp"
#include "lib/graph/parts.hpp"
#include "lib/ops/assigned_value.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/versions.hpp"
#include "lib/ops/writes.hpp"
#include "lib/runtime/foreign.hpp"

namespace lazy {
namespace detail {
namespace {

std::shared_ptr<std::byte> map_node(const node& stored, bool writable) {
    if (stored.bytes() == 0) return nullptr;
    require_memory(*stored.memory);
    verify_indices(stored);
    std::shared_ptr<std::byte> mapped = map_to_host(stored.memory, as_stored(stored).offset, stored.bytes(), writable);
    const std::span elements(mapped.get(), static_cast<std::size_t>(stored.bytes()));
    // The padding of shared memory is its owner's, who may keep other fields there.
    if (stored.memory->is_borrowed || stored.memory->is_external || is_padding_clear(elements, stored.type))
        return mapped;
    if (!writable) {
        // Kernels may be reading the memory, so a copy is cleared. Vectors need their full alignment.
        constexpr std::align_val_t alignment{alignof(vec<double, 16>)};
        std::shared_ptr<std::byte> own(static_cast<std::byte*>(::operator new(elements.size(), alignment)),
                                       [](std::byte* start) { ::operator delete(start, alignment); });
        std::ranges::copy(elements, own.get());
        mapped = std::move(own);
    }
    clear_padding({mapped.get(), elements.size()}, stored.type);
    return mapped;
}

}  // namespace

handle copy(handle array) {
    node_ref result = make_copy(node_of(std::move(array)));
    if (!defer_evaluation(std::array{result.get()})) evaluate(result);
    return handle_of(std::move(result));
}

handle streaming(handle array) {
    if (!array.is_evaluated() || is_compound(array.dtype().id())) return array;
    const type_id type = array.dtype().id();
    return handle_of(make_call(calls::streaming, 0, type, {stored_form(node_of(std::move(array)))}));
}

void copy_into(handle& target, operand value) {
    if (!value.weak &&
        !casts_within_kind(component_type(value.array.dtype()).id(), component_type(target.dtype()).id())) {
        throw also<type_error>(numpy_class::casting,
                               fmt::format("copyto: {} does not fit an array of {}; convert it with astype",
                                           value.array.dtype().name(), target.dtype().name()));
    }
    node_ref source = assigned_as("copyto", std::move(value), target.dtype());
    write(path_to(target), std::move(source), {.at_once = true});
}

handle to_device(const handle& array, const device& target) {
    queue& destination = target.internal();
    const device_scope scope(target);
    const node_ref source = node_of(array);
    if (&queue_of(*source).device() == &destination.device()) {
        evaluate(source);
        return source->memory->owner == &destination ? handle_of(source) : copy(handle_of(source));
    }
    const std::shared_ptr<std::byte> bytes = map_for_reading(array);
    return handle_of(
        upload(destination, {bytes.get(), static_cast<std::size_t>(source->bytes())}, source->type, source->extents));
}

handle borrow(std::span<const std::byte> bytes, bool writable, dtype type, const shape& extents, order layout,
              std::shared_ptr<void> keeper) {
    queue& owner = current_queue();
    const shape complete = complete_shape("borrow", extents, static_cast<std::int64_t>(bytes.size() / type.itemsize()));
    if (bytes.empty()) return detail::from_bytes(bytes, type, complete, layout);
    // The buffer starts on a 16-byte boundary, as aligned vector accesses assume; the bytes before the array go unused.
    const std::size_t lead = owner.device().traits().is_cpu ? reinterpret_cast<std::uintptr_t>(bytes.data()) % 16 : 0;
    for (const leaf part : leaves_of(type)) {
        if (lead % size_of(part.type) != 0)
            throw value_error(fmt::format("borrow: the memory is not aligned for {}", type.name()));
    }
    std::shared_ptr<storage> memory = borrow_memory(owner, const_cast<std::byte*>(bytes.data()) - lead,
                                                    static_cast<std::int64_t>(bytes.size() + lead), writable);
    memory->keeper = std::move(keeper);
    const stored_layout placed{static_cast<std::int64_t>(lead), dense_strides(complete, type.itemsize(), layout)};
    return handle_of(make_stored(std::move(memory), type, complete, placed));
}

std::shared_ptr<std::byte> map_for_reading(const handle& array) {
    return map_node(*evaluate_dense(node_of(array)), false);
}

std::shared_ptr<std::byte> map_for_writing(handle& array) {
    if (aliased_part(array) != nullptr)
        throw value_error("host_view: an alias has no memory of its own; view its source");
    return map_node(make_writable(array), true);
}

struct pinned_bytes::state {
    state(const state&) = delete;
    state& operator=(const state&) = delete;
    explicit state(std::int64_t bytes) : size(bytes) {
        if (size > 0) mapped = map_to_host(allocate_pinned(current_queue(), size), 0, size, true);
    }
    ~state() {
        try {
            finish();
        } catch (const error&) {  // NOLINT(bugprone-empty-catch): nobody is left to read the memory
        }
    }

    void finish() {
        if (copy) wait_for(*std::exchange(copy, nullptr));
    }

    std::int64_t size;
    std::shared_ptr<std::byte> mapped;
    std::shared_ptr<pending_copy> copy;
    /// The type and the index checks of the array last downloaded, without its memory.
    node_ref checked;
};

pinned_bytes::pinned_bytes(std::size_t count, std::size_t itemsize) {
    check_shape("pinned_buffer", count, itemsize);
    state_ = std::make_shared<state>(static_cast<std::int64_t>(count * itemsize));
}

std::span<std::byte> pinned_bytes::wait() const {
    state_->finish();
    const std::span bytes(state_->mapped.get(), static_cast<std::size_t>(state_->size));
    if (const node_ref downloaded = std::exchange(state_->checked, {})) {
        clear_padding(bytes, downloaded->type);
        verify_indices(*downloaded);
    }
    return bytes;
}

handle pinned_bytes::upload(dtype type, const shape& extents) const {
    const std::int64_t count = state_->size / static_cast<std::int64_t>(type.itemsize());
    node_ref result = allocate(current_queue(), type, complete_shape("upload", extents, count));
    if (count > 0) state_->copy = start_write(*result->memory, wait().data(), state_->size);
    return handle_of(std::move(result));
}

void pinned_bytes::download(const handle& array) const {
    if (array.nbytes() != state_->size) {
        throw shape_error(
            fmt::format("download: the array has {} bytes, but the buffer has {}", array.nbytes(), state_->size));
    }
    if (state_->size == 0) return;
    const node_ref source = evaluate_dense(node_of(array));
    require_memory(*source->memory);
    state_->finish();
    state_->copy = start_read(*source->memory, as_stored(*source).offset, state_->mapped.get(), state_->size);
    state_->checked = make_stored(std::make_shared<storage>(nullptr, nullptr, 0, 0), source->type, 0, {0, 0});
    const std::lock_guard lock(graph_mutex());
    state_->checked->memory->checks = source->memory->checks;
}

}  // namespace detail

device device_of(const detail::handle& array) { return device(detail::queue_of(*detail::peek(array))); }

}  // namespace lazy
