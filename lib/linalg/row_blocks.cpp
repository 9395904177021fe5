#include "lib/linalg/row_blocks.hpp"

#include <algorithm>

#include "lib/graph/update.hpp"

namespace lazy::detail {

node_ref row_block::part_of(node_ref array, std::size_t whole_axes) const {
    const std::size_t rank = array->extents.size();
    const std::size_t lacking = extents_.size() + 1 - rank;
    for (std::size_t axis = 0; axis + whole_axes < rank; ++axis) {
        if (array->extents[axis] > 1)
            array = slice_axis(std::move(array), axis, starts_[lacking + axis], extents_[lacking + axis]);
    }
    return array;
}

node_ref row_block::written(node_ref array, const node_ref& value) const {
    region place = region::whole(array->extents);
    place.extents = value->extents;
    for (std::size_t axis = 0; axis < starts_.size(); ++axis) place.map.start(axis) = starts_[axis];
    return make_update(std::move(array), {.place = place, .leaf_offsets = {0}, .passes_faults = true}, {value}, {});
}

node_list by_row_blocks(executor& place, const product_size& size, std::int64_t most_elements,
                        const std::function<node_list(const row_block&)>& results_for) {
    // Each block reads all of its right operand, which fewer rows would not be worth.
    constexpr std::int64_t least_rows = 128;
    const shape rows = leading(size.extents(), 1);
    shape steps = rows;
    std::int64_t room = std::max(most_elements / size.columns, least_rows);
    for (std::size_t axis = rows.size(); axis-- > 0; room /= rows[axis])
        steps[axis] = divide_up(rows[axis], divide_up(rows[axis], std::max<std::int64_t>(room, 1)));
    shape starts;
    starts.resize(rows.size(), 0);
    if (steps == rows) return results_for({starts, rows});

    node_list results;
    while (starts[0] < rows[0]) {
        shape extents = steps;
        for (std::size_t axis = 0; axis < rows.size(); ++axis)
            extents[axis] = std::min(steps[axis], rows[axis] - starts[axis]);
        const row_block block(starts, extents);
        const node_list parts = results_for(block);
        for (std::size_t i = 0; i < parts.size(); ++i) {
            if (i == results.size())
                results.push_back(place.allocate(parts[i]->type, size.with_columns(parts[i]->extents.back())));
            results[i] = block.written(std::move(results[i]), parts[i]);
            place.launch({results[i]}, keep_held::none);
        }
        std::size_t axis = rows.size() - 1;
        while ((starts[axis] += steps[axis]) >= rows[axis] && axis > 0) starts[axis--] = 0;
    }
    return results;
}

}  // namespace lazy::detail
