#include "lib/ops/call_arguments.hpp"

#include <algorithm>

#include "lib/core/leaves.hpp"
#include "lib/core/storage.hpp"
#include "lib/exec/evaluate.hpp"
#include "lib/exec/pending_writes.hpp"
#include "lib/exec/transfer.hpp"
#include "lib/graph/parts.hpp"
#include "lib/ops/indexing.hpp"

namespace lazy::detail {
namespace {

/// Copying a part of this size in and out takes about as long as a launch.
constexpr std::int64_t bytes_copied_freely = 64 << 10;

handle* whole_of(handle* array) {
    const part_path* const part = aliased_part(*array);
    return part != nullptr ? part->source->array() : array;
}

bool is_worth_own_array(const handle& alias, const handle& whole) {
    if (std::ranges::any_of(aliased_part(alias)->steps, has_index_arrays)) return true;
    const std::int64_t bytes = peek(alias)->bytes();
    return bytes <= bytes_copied_freely || is_small_part(bytes, peek(whole)->bytes());
}

void describe_item(const index_item& item, structural_key& key) {
    static constinit std::atomic<std::uint64_t> index_arrays{0};
    key.add(item.index());
    if (const auto* const position = std::get_if<std::int64_t>(&item)) key.add(*position);
    if (const auto* const range = std::get_if<slice>(&item)) {
        for (const auto& bound : {range->start, range->stop, range->step})
            key.add(bound.has_value(), bound.value_or(0));
    }
    // A trace captures it, and so serves once.
    if (std::holds_alternative<handle>(item)) key.add(++index_arrays);
}

void describe_step(const access_step& step, structural_key& key) {
    key.add(step.index());
    if (const auto* const items = std::get_if<index_list>(&step)) {
        key.add(items->size());
        for (const index_item& item : *items) describe_item(item, key);
    } else if (const auto* const field = std::get_if<field_step>(&step)) {
        key.add(field->position);
    } else if (const auto* const order = std::get_if<transpose_step>(&step)) {
        key.add(order->permutation.all());
        key.add_list(order->permutation.list());
    } else if (const auto* const reshaped = std::get_if<reshape_step>(&step)) {
        key.add_list(reshaped->extents);
    } else if (const auto* const other = std::get_if<retype_step>(&step)) {
        for (const char letter : other->type.name()) key.add(letter);
    } else {
        key.add_list(std::get<map_step>(step).extents);
        key.add_list(std::get<map_step>(step).map);
    }
}

bool have_common_bytes(const storage& a, const storage& b) {
    if (&a == &b) return true;
    if (a.host == nullptr || b.host == nullptr) return a.buffer != nullptr && a.buffer == b.buffer;
    return std::less{}(a.host, b.host + b.bytes) && std::less{}(b.host, a.host + a.bytes);
}

}  // namespace

call_arguments::call_arguments(std::span<handle* const> arrays) {
    small_vector<handle*, 6> wholes;
    for (handle* const each : arrays) wholes.push_back(whole_of(each));
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        if (wholes[i] == nullptr) throw value_error("compile: the array that an argument is a part of is gone");
        const part_path* const part = aliased_part(*arrays[i]);
        const bool is_alone = std::ranges::count(wholes, wholes[i]) == 1;
        const bool is_own = is_alone && (part == nullptr || is_worth_own_array(*arrays[i], *wholes[i]));
        handle* const array = is_own ? arrays[i] : wholes[i];
        const auto* const known = std::ranges::find(sources_, array, &source::array);
        arguments_.push_back({static_cast<std::size_t>(known - sources_.begin()), !is_alone || part != nullptr});
        if (part != nullptr && !is_own) arguments_.back().steps = part->steps;
        if (known != sources_.end()) continue;
        values_.push_back(stored_form(peek(*array)));
        const node& value = *values_.back();
        sources_.push_back({array, array != wholes[i] || (value.is_stored() && value.memory->is_external)});
        if (array != wholes[i] && !value.is_stored()) wholes_.push_back(peek(*wholes[i]));
    }
}

bool call_arguments::is_prepared() const {
    return std::ranges::all_of(values_,
                               [](const node_ref& each) { return each->is_stored() && !each->memory->is_unverified; });
}

void call_arguments::prepare() {
    try_queued_writes();
    for (const node_ref& each : std::exchange(wholes_, {})) evaluate(each);
    small_vector<node*, 6> roots;
    for (node_ref& each : values_) {
        each = stored_form(settle(std::move(each)));
        roots.push_back(each.get());
    }
    evaluate(roots);
    // The trace takes its arguments to be sound, and lets the arrays that it writes become expressions of them.
    for (const node_ref& each : values_) {
        if (each->memory->is_unverified) verify_indices(*each);
    }
}

void call_arguments::describe(structural_key& key) const {
    key.add(fast_math_enabled());
    for (const node_ref& each : values_) {
        key.add(each->type.id());
        if (is_compound(each->type.id())) key.add_address(leaves_of(each->type).data());
        key.add_list(each->extents);
        for (const std::int64_t stride : std::span(each->numbers).subspan(1)) key.add(stride);
    }
    for (const argument& each : arguments_) {
        key.add(each.source << 32 | each.steps.size() << 1 | std::size_t{each.is_alias});
        for (const access_step& step : each.steps) describe_step(step, key);
    }
}

void call_arguments::refuse_overlap(std::size_t written) const {
    const storage& memory = *values_[written]->memory;
    for (std::size_t i = 0; memory.is_external && i < values_.size(); ++i) {
        if (i == written || !have_common_bytes(memory, *values_[i]->memory)) continue;
        throw value_error(
            "compile: the function writes to an argument that borrows the same memory as another; borrow the memory "
            "once, and pass views of that array");
    }
}

bool is_traced_alike(const node& a, const node& b) {
    return a.type == b.type && a.extents == b.extents &&
           std::ranges::equal(std::span(a.numbers).subspan(1), std::span(b.numbers).subspan(1));
}

}  // namespace lazy::detail
