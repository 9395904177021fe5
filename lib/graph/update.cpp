#include "lib/graph/update.hpp"

#include <algorithm>

#include <lazy_array/error.hpp>

#include "lib/core/leaves.hpp"
#include "lib/core/structs.hpp"
#include "lib/graph/build.hpp"
#include "lib/graph/long_extents.hpp"
#include "lib/graph/primitive.hpp"

namespace lazy::detail {
namespace {

/// Whether the part is a box of the array: each of its axes steps by one along a later axis than the one before it.
bool is_box(const region& place) {
    std::size_t source = 0;
    for (std::size_t axis = 0; axis < place.extents.size(); ++axis) {
        if (place.extents[axis] == 1) continue;
        while (source < place.seen.size() && place.map.step(source, axis) != 1) ++source;
        for (std::size_t other = 0; other < place.seen.size(); ++other) {
            if (other != source && place.map.step(other, axis) != 0) return false;
        }
        if (source++ == place.seen.size()) return false;
    }
    return true;
}

bool fits(const update_attributes& written, const node& base, const node_list& leaves, const node_list& offsets) {
    const region& place = written.place;
    const std::size_t sources = place.seen.size() + place.inner_strides.size();
    if (place.seen.elements() != base.extents.elements() || leaves.empty() ||
        leaves.size() != written.leaf_offsets.size() || offsets.size() != place.device_offsets ||
        offsets.size() > place.extents.size() || place.map.numbers().size() != sources * (place.extents.size() + 1) ||
        reaches_outside(place.map, place.extents, place.seen))
        return false;
    const auto is_leaf = [&](const node_ref& each) {
        return !is_compound(each->type.id()) && broadcasts_to(each->extents, place.part_extents());
    };
    const auto is_offset = [](const node_ref& each) { return each->extents.empty() && is_integer(each->type.id()); };
    return std::ranges::all_of(leaves, is_leaf) && std::ranges::all_of(offsets, is_offset);
}

}  // namespace

region region::whole(const shape& extents) { return {extents, {}, extents, 0, index_map::identity(extents.size())}; }

number_list update_attributes::numbers() const {
    number_list packed{(is_shared ? 1 : 0) | (passes_faults ? 2 : 0), static_cast<std::int64_t>(place.device_offsets)};
    for (const shape* list : {&leaf_offsets, &place.seen, &place.inner_strides, &place.extents}) {
        packed.push_back(std::ssize(*list));
        packed.append(*list);
    }
    packed.append(place.map.numbers());
    return packed;
}

update_attributes update_attributes::from(std::span<const std::int64_t> numbers) {
    update_attributes read{
        .place = {}, .leaf_offsets = {}, .is_shared = (numbers[0] & 1) != 0, .passes_faults = (numbers[0] & 2) != 0};
    read.place.device_offsets = static_cast<std::size_t>(numbers[1]);
    numbers = numbers.subspan(2);
    for (shape* list : {&read.leaf_offsets, &read.place.seen, &read.place.inner_strides, &read.place.extents}) {
        *list = numbers.subspan(1, static_cast<std::size_t>(numbers[0]));
        numbers = numbers.subspan(list->size() + 1);
    }
    number_list map;
    map.append(numbers);
    read.place.map = {std::move(map), read.place.extents.size()};
    return read;
}

std::span<const std::int64_t> region_extents_in(std::span<const std::int64_t> update_numbers) {
    std::span<const std::int64_t> rest = update_numbers.subspan(2);
    for (int list = 0; list < 3; ++list) rest = rest.subspan(1 + static_cast<std::size_t>(rest[0]));
    return rest.subspan(1, static_cast<std::size_t>(rest[0]));
}

node_ref make_update(node_ref base, const update_attributes& written, node_list leaves, node_list offsets) {
    if (!fits(written, *base, leaves, offsets)) throw value_error("update: the region does not fit the operands");
    node_ref result = make_node(node_kind::update, base->type, base->extents);
    set_attributes(*result, written);
    add_input(*result, std::move(base));
    const bool base_may_fault = result->may_fault;
    for (node_ref& each : leaves) add_input(*result, std::move(each));
    for (node_ref& each : offsets) add_input(*result, std::move(each));
    if (!written.passes_faults) result->may_fault = base_may_fault;
    return result;
}

std::optional<patch_attributes> box_of(const update_attributes& written, dtype type, const shape& extents) {
    const region& place = written.place;
    if (written.is_shared || place.device_offsets != 0 || !place.inner_strides.empty() || place.seen != extents ||
        written.leaf_offsets.size() != leaves_of(type).size() || !is_box(place))
        return std::nullopt;
    patch_attributes box{{}, box_extents_of(place.extents, place), true};
    for (std::size_t axis = 0; axis < extents.size(); ++axis) box.starts.push_back(place.map.start(axis));
    return box;
}

shape box_extents_of(const shape& value, const region& place) {
    shape extents;
    extents.resize(place.seen.size(), 1);
    for (std::size_t axis = 0, source = 0; axis < value.size(); ++axis) {
        if (value[axis] == 1) continue;
        while (place.map.step(source, axis + place.extents.size() - value.size()) == 0) ++source;
        extents[source] = value[axis];
    }
    return extents;
}

bool can_swap(const update_attributes& written, dtype type, const shape& extents) {
    return 2 * written.place.extents.elements() > extents.elements() &&
           written.leaf_offsets.size() <= most_stores_to_a_buffer && box_of(written, type, extents);
}

bool has_distinct_elements(const stored_layout& layout, const shape& extents, std::size_t itemsize) {
    small_vector<std::pair<std::int64_t, std::int64_t>, 4> steps;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        if (extents[axis] > 1) steps.push_back({std::abs(layout.strides[axis]), extents[axis]});
    }
    std::sort(steps.begin(), steps.end());
    auto span = static_cast<std::int64_t>(itemsize);
    for (const auto& [stride, extent] : steps) {
        if (stride < span) return false;
        span += stride * (extent - 1);
    }
    return true;
}

bool can_write_in_place(const region& place, const stored_layout& layout, dtype type, const shape& extents) {
    if (place.seen == extents) return has_distinct_elements(layout, extents, type.itemsize());
    const shape dense = dense_strides(extents, type.itemsize());
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        if (extents[axis] > 1 && layout.strides[axis] != dense[axis]) return false;
    }
    return true;
}

bool is_write(const node& target) {
    return target.kind() == node_kind::update || (target.kind() == node_kind::primitive && target.call->overwrites());
}

std::size_t old_version_count(const node& write) { return write.call ? write.call->old_versions() : 1; }

std::size_t replaced_input(const node& write) { return write.call ? as_result(write).position : 0; }

}  // namespace lazy::detail
