#include "lib/ops/sliced_parts.hpp"

#include "lib/core/storage.hpp"
#include "lib/graph/parts.hpp"
#include "lib/ops/small_arrays.hpp"
#include "lib/runtime/devices.hpp"

namespace lazy::detail {
namespace {

void append_map(number_list& numbers, const sliced_part& part) {
    for (std::size_t source = 0; source < part.source_rank; ++source) {
        numbers.push_back(part.starts[source]);
        for (std::size_t axis = 0; axis < part.rank; ++axis) {
            const auto& [extent, step, along] = part.axes[axis];
            numbers.push_back(step == 0 || along != source ? 0 : extent > 1 ? step : 1);
        }
    }
}

}  // namespace

shape sliced_part::extents() const {
    shape list;
    for (std::size_t each = 0; each < rank; ++each) list.push_back(axes[each].extent);
    return list;
}

index_list sliced_part::index() const {
    index_list items;
    std::size_t next = 0;
    for (const auto& [extent, step, source] : std::span(axes).first(rank)) {
        if (step == 0) {
            items.push_back(none);
            continue;
        }
        while (next < source) items.push_back(starts[next++]);
        const std::int64_t stop = starts[next] + extent * step;
        items.push_back(slice(starts[next++], stop < 0 ? optional_integer() : stop, step));
    }
    while (next < source_rank) items.push_back(starts[next++]);
    return items;
}

bool sliced_part::is_same(const sliced_part& other) const {
    if (rank != other.rank || starts != other.starts) return false;
    for (std::size_t each = 0; each < rank; ++each) {
        const axis& own = axes[each];
        const axis& its = other.axes[each];
        if (own.extent != its.extent || (own.extent > 1 && (own.step != its.step || own.source != its.source)))
            return false;
    }
    return true;
}

node_ref read_sliced(node& array, const sliced_part& part) {
    if (!array.is_stored() || array.memory->is_external) {
        number_list numbers;
        append_map(numbers, part);
        return peek(handle_of(make_part(node_ref(&array), {std::move(numbers), part.rank}, part.extents())));
    }
    // This is `make_part` for a part that is known to lie inside its array.
    node_ref made = make_node(node_kind::view, array.type, {});
    for (std::size_t axis = 0; axis < part.rank; ++axis) made->extents.push_back(part.axes[axis].extent);
    if (is_small_part(made->bytes(), array.memory->bytes)) {
        append_map(made->numbers, part);
        add_input(*made, node_ref(&array));
        list_part_of(*array.memory, *made);
        return made;
    }
    made->current_kind.store(node_kind::stored, std::memory_order_relaxed);
    made->memory = array.memory;
    made->numbers.push_back(offset_in(array, part));
    for (const auto& [extent, step, source] : std::span(part.axes).first(part.rank))
        made->numbers.push_back(step == 0 ? 0 : (extent > 1 ? step : 1) * array.numbers[source + 1]);
    return made;
}

attempt write_sliced(node& array, const sliced_part& part, node& value, std::optional<op> update) {
    const std::size_t value_rank = value.extents.size();
    if (!array.is_stored() || array.memory->host == nullptr || value.type != array.type || value_rank > part.rank ||
        !has_own_elements(array) || !has_current_queue())
        return attempt::declined;
    written_part place{array, {1, 1, 1, 1}, {array.memory->host + offset_in(array, part), {}}};
    for (std::size_t back = 1; back <= part.rank; ++back) {
        const sliced_part::axis& along = part.axes[part.rank - back];
        const std::int64_t given = back <= value_rank ? value.extents[value_rank - back] : 1;
        if (given != 1 && given != along.extent) return attempt::declined;
        place.extents[host::most_axes - back] = along.extent;
        place.elements.strides[host::most_axes - back] = stride_in(array, along);
    }
    return try_to_write(place, value, update);
}

}  // namespace lazy::detail
