// Running and reading arrays.
#include <fmt/format.h>

#include <lazy_array/device.hpp>
#include <lazy_array/evaluation.hpp>

#include "lib/exec/evaluate.hpp"
#include "lib/exec/explain.hpp"
#include "lib/exec/transfer.hpp"
#include "lib/graph/axes.hpp"
#include "lib/graph/deferred_work.hpp"
#include "lib/ops/handles.hpp"
#include "lib/ops/masks.hpp"
#include "lib/runtime/counters.hpp"

namespace lazy {
namespace detail {

void eval(std::span<const handle* const> arrays) {
    node_list held;
    small_vector<node*, 4> roots;
    for (const handle* array : arrays) {
        // An alias has no value of its own to store.
        const part_path* const part = aliased_part(*array);
        held.push_back(node_of(part != nullptr ? *part->source->array() : *array));
    }
    if (is_tracing_function()) return void(defer_evaluation(addresses_of(held)));
    queue* used = nullptr;
    for (const node_ref& each : held) {
        if (each->is_stored()) continue;
        const node_ref shown = shown_memory(each);
        if (shown->is_stored()) {
            used = shown->memory->owner;
        } else {
            roots.push_back(each.get());
        }
    }
    if (queue* const target = evaluate(roots)) used = target;
    if (used != nullptr && used->is_busy()) used->flush();
}

std::string explain(std::span<const handle* const> arrays, const explain_options& options) {
    node_list roots;
    for (const handle* array : arrays) {
        const node_ref value = peek(*array);
        const node_list parts = value->kind() == node_kind::masked ? inputs_of(*value) : node_list{};
        roots.push_back(parts.empty() ? value : make_selection(parts[0], parts[1]));
    }
    return explain(roots, options);
}

void read_bytes(const handle& array, std::span<std::byte> bytes, order layout) {
    node_ref value = node_of(layout == order::row_major ? array : transpose(array, {}));
    if (value->bytes() != static_cast<std::int64_t>(bytes.size())) {
        throw shape_error(fmt::format("copy_to: the array has {} elements, but the destination has room for {}",
                                      value->extents.elements(), bytes.size() / value->type.itemsize()));
    }
    download(std::move(value), bytes);
}

void read_item(const handle& array, std::span<std::byte> bytes) {
    node_ref value = node_of(array);
    if (value->extents.elements() != 1) {
        throw shape_error(
            fmt::format("an array of shape {} is not one value; reduce it, as with any or all, or index it",
                        to_string(value->extents)));
    }
    download(std::move(value), bytes);
}

}  // namespace detail

statistics stats() {
    detail::release_all_launches();
    const detail::process_counters& now = detail::counters;
    return {now.kernels_compiled, now.kernels_loaded, now.kernels_launched, now.bytes_in_use,
            now.peak_bytes,       now.bytes_pooled,   now.plans_made,       now.host_evaluations};
}

void reset_peak_bytes() { detail::counters.peak_bytes = detail::counters.bytes_in_use.load(); }

}  // namespace lazy
