#include "lib/graph/patch.hpp"

#include <algorithm>
#include <utility>

#include "lib/core/cut_tuning.hpp"
#include "lib/graph/build.hpp"

namespace lazy::detail {
namespace {

node_ref make_real_patch(node_ref outside, node_ref inside, const patch_attributes& box, const shape& extents) {
    node_ref result = make_node(node_kind::patch, outside->type, extents);
    set_attributes(*result, box);
    add_input(*result, std::move(outside));
    const std::int64_t earlier_parts = std::exchange(result->largest_source, 0);
    add_input(*result, std::move(inside));
    // The parts of a join count as one source, so that a stack of an array's slabs is no larger than what it came from.
    const std::int64_t joined = box.is_write ? 0 : std::min(earlier_parts + result->largest_source, result->bytes());
    result->largest_source = std::max({earlier_parts, result->largest_source, joined});
    return result;
}

}  // namespace

patch_attributes patch_attributes::along(const shape& extents, std::size_t axis, std::int64_t start,
                                         std::int64_t count) {
    patch_attributes box{{}, extents};
    box.starts.resize(extents.size(), 0);
    box.starts[axis] = start;
    box.counts[axis] = count;
    return box;
}

// `for_each_offset` counts on the starts coming first.
number_list patch_attributes::numbers() const {
    number_list packed;
    packed.append(starts);
    packed.append(counts);
    packed.push_back(is_write ? 1 : 0);
    return packed;
}

patch_attributes patch_attributes::from(std::span<const std::int64_t> numbers) {
    const std::size_t rank = numbers.size() / 2;
    return {numbers.first(rank), numbers.subspan(rank, rank), numbers.back() != 0};
}

node_ref make_patch(node_ref outside, node_ref inside, const patch_attributes& box, const shape& extents) {
    require_of("patch", box.starts.size() == extents.size() && box.counts.size() == extents.size(),
               "its box does not have its axes");
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        require_of("patch",
                   box.counts[axis] <= extents[axis] && box.starts[axis] >= 0 && box.starts[axis] <= extents[axis],
                   "its box lies outside it");
    }
    require_of("patch",
               outside->type == inside->type && broadcasts_to(outside->extents, extents) &&
                   broadcasts_to(inside->extents, box.counts),
               "its inputs do not fit it");
    if (!is_compound(outside->type.id())) return make_real_patch(std::move(outside), std::move(inside), box, extents);
    node_list leaves = leaves_of(outside);
    node_list replacing = leaves_of(inside);
    for (std::size_t i = 0; i < leaves.size(); ++i)
        leaves[i] = make_real_patch(std::move(leaves[i]), std::move(replacing[i]), box, extents);
    return make_pack(outside->type, std::move(leaves));
}

std::optional<std::size_t> slab_axis(const shape& counts, const shape& extents) {
    const std::int64_t elements = counts.elements();
    for (std::size_t axis = 0; axis < extents.size() && elements >= cut_tuning.least_slab_elements; ++axis) {
        if (counts[axis] == extents[axis]) continue;
        if (counts[axis] == 1 && extents[axis] <= cut_tuning.most_slabs &&
            elements * extents[axis] == extents.elements())
            return axis;
        break;
    }
    return std::nullopt;
}

std::optional<std::size_t> slab_axis(const node& value) {
    if (value.kind() != node_kind::patch) return std::nullopt;
    const std::lock_guard lock(graph_mutex());
    return value.is_stored() ? std::nullopt : slab_axis(as_patch(value).counts, value.extents);
}

}  // namespace lazy::detail
