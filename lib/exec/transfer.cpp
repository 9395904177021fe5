#include "lib/exec/transfer.hpp"

#include <cstring>

#include <lazy_array/error.hpp>

#include "lib/core/cut_tuning.hpp"
#include "lib/core/padding.hpp"
#include "lib/exec/evaluate.hpp"
#include "lib/exec/growth.hpp"
#include "lib/exec/index_checks.hpp"
#include "lib/exec/mistakes.hpp"
#include "lib/exec/shortcuts.hpp"
#include "lib/exec/tiers.hpp"
#include "lib/graph/attributes.hpp"
#include "lib/graph/build.hpp"
#include "lib/graph/deferred_work.hpp"
#include "lib/prewarm/rehearsal.hpp"
#include "lib/runtime/foreign.hpp"

namespace lazy::detail {
namespace {

node_ref allocate_in(queue& target, dtype type, const shape& extents, order layout, bool on_host) {
    limit_pinned_memory();
    const std::int64_t bytes = extents.elements() * static_cast<std::int64_t>(type.itemsize());
    return make_stored(bytes > 0 ? target.pool().allocate(bytes, on_host) : no_memory(), type, extents,
                       dense_layout(extents, type.itemsize(), layout));
}

}  // namespace

const std::shared_ptr<storage>& no_memory() {
    static const auto* const memory = new std::shared_ptr<storage>(std::make_shared<storage>(nullptr, nullptr, 0, 0));
    return *memory;
}

void require_memory(const storage& memory) {
    if (memory.owner == nullptr && memory.bytes > 0) {
        refuse_in_traced_function("read a value that depends on its arguments, or the length of a selection",
                                  "choose with where, or return the value and read it outside");
        throw value_error(
            "an operand has a type and a shape but no data, so it can be explained but not evaluated; it is a "
            "stand-in, or was kept from inside a compiled function");
    }
}

node_ref allocate(queue& target, dtype type, const shape& extents) {
    return allocate_in(target, type, extents, order::row_major, is_host_forced(target.device()));
}

node_ref upload(queue& target, std::span<const std::byte> bytes, dtype type, const shape& extents, order layout) {
    // Under any setting, a list that may pick slabs stays where building a graph can read it.
    const bool is_list = is_signed(type.id()) && extents.size() == 1 && extents[0] <= cut_tuning.most_slabs;
    const bool on_host = starts_on_host(std::ssize(bytes), target.device()) || is_list;
    node_ref result = allocate_in(target, type, extents, layout, on_host);
    if (!bytes.empty()) target.write(*result->memory, 0, bytes);
    return result;
}

node_ref evaluate_dense(node_ref value) {
    value = shown_memory(std::move(value));
    if (!value->is_stored()) evaluate(value);
    if (is_dense(*value)) {
        refresh_mirror(*value->memory);
        return value;
    }
    value = make_copy(std::move(value));
    evaluate(value);
    return value;
}

node_ref evaluate_whole_buffer(node_ref value) {
    value = evaluate_dense(std::move(value));
    return as_stored(*value).offset == 0 ? value : evaluate_dense(make_copy(std::move(value)));
}

void verify_indices(const node& stored) {
    std::unique_lock lock(graph_mutex());
    const index_checks::pointer checks = stored.memory->checks;
    lock.unlock();
    if (!checks) return;
    checks->verify();
    lock.lock();
    index_checks::attach(*stored.memory, stored.memory->checks);
}

void download(node_ref value, std::span<std::byte> bytes) {
    refuse_forked_child();
    if (bytes.empty()) return;
    if (value->kind() == node_kind::constant && value->extents.empty() && takes_shortcuts()) {
        const std::uint64_t bits = stored_bits(*value);
        return void(std::memcpy(bytes.data(), &bits, bytes.size()));
    }
    const watched_read reading(*value);
    value = evaluate_dense(std::move(value));
    if (value->memory->owner == nullptr && rehearsal::is_running()) return rehearsal::make_up(value->type, bytes);
    require_memory(*value->memory);
    verify_indices(*value);
    value->memory->owner->read(*value->memory, as_stored(*value).offset, bytes);
    clear_padding(bytes, value->type);
}

}  // namespace lazy::detail
