// Gathers along one axis.
#include <fmt/format.h>

#include <lazy_array/assembly.hpp>
#include <lazy_array/creation.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/reductions.hpp>
#include <lazy_array/scan.hpp>
#include <lazy_array/searching.hpp>

#include "lib/ops/indexing.hpp"
#include "lib/ops/manipulation.hpp"

namespace lazy::detail {

handle take(handle array, handle indices, optional_integer axis) {
    const node_ref source = node_of(axis ? std::move(array) : reshape(std::move(array), -1));
    const std::size_t along = normalize_axis("take", axis.value_or(0), source->extents.size());
    node_ref positions = node_of(std::move(indices));
    if (positions->type == type_id::bool_) positions = make_cast(std::move(positions), type_id::int32);
    index_list items(along, slice());
    items.push_back(handle_of(index_array("take", std::move(positions), source->extents[along])));
    return read_part(handle_of(source), items);
}

handle take(handle array, const shape& indices, bool is_single, optional_integer axis) {
    node_ref source = node_of(axis ? std::move(array) : reshape(std::move(array), -1));
    const std::size_t along = normalize_axis("take", axis.value_or(0), source->extents.size());
    const std::int64_t extent = source->extents[along];
    for (const std::int64_t index : indices) {
        if (index < -extent || index >= extent) {
            throw index_error(
                fmt::format("take: index {} is out of range for axis {} of extent {}", index, along, extent));
        }
    }
    if (is_single) return handle_of(pick_from_axis(std::move(source), along, (indices[0] + extent) % extent));
    return take(handle_of(std::move(source)), from_host(indices), along);
}

handle take_along_axis(handle array, handle indices, optional_integer axis) {
    constexpr std::string_view name = "take_along_axis";
    node_ref source = node_of(axis ? std::move(array) : reshape(std::move(array), -1));
    node_ref positions = node_of(std::move(indices));
    const std::size_t rank = source->extents.size();
    const std::size_t along = normalize_axis(name, axis.value_or(0), rank);
    if (positions->extents.size() != rank) {
        throw shape_error(fmt::format("{}: indices of shape {} need as many axes as shape {}", name,
                                      to_string(positions->extents), to_string(source->extents)));
    }
    if (positions->type == type_id::bool_) throw index_error("take_along_axis: indices are integers, not bools");
    shape extents = source->extents;
    extents[along] = 1;
    broadcast_into(name, extents, positions->extents);
    check_shape(name, extents, source->type.itemsize());
    positions = index_array(name, std::move(positions), source->extents[along]);
    shape sources;
    for (std::size_t each = 0; each < rank; ++each) sources.push_back(each == along ? -1 : static_cast<int>(each));
    return handle_of(make_gather(std::move(source), {std::move(positions)}, sources, extents, true));
}

handle repeat_each(handle array, handle counts, optional_integer axis) {
    const node_ref source = with_rank(node_of(axis ? std::move(array) : reshape(std::move(array), -1)), 1);
    const std::size_t along = normalize_axis("repeat", axis.value_or(0), source->extents.size());
    const std::int64_t extent = source->extents[along];
    const node_ref given = node_of(std::move(counts));
    if (kind_of(given->type.id()) > 1 || is_compound(given->type.id())) {
        throw type_error(fmt::format("repeat: counts are integers, not {}", given->type.name()));
    }
    if (!broadcasts_to(given->extents, extent)) {
        throw shape_error(
            fmt::format("repeat: counts of shape {} do not match extent {}", to_string(given->extents), extent));
    }
    if (extent == 0) return handle_of(source);
    const any_array each = array_of(make_broadcast(make_cast(given, type_id::int64), extent));
    const any_array ends = lazy::cumsum(each);
    // A total that overflows turns negative on the way.
    const auto total = where(lazy::min(minimum(each, ends)) < 0, -1, ends(-1)).item<std::int64_t>();
    if (total < 0) throw value_error("repeat: a count is negative, or their total is too large");
    if (total == 0) return handle_of(slice_axis(source, along, 0, 0));
    return take(handle_of(source), lazy::searchsorted(ends, lazy::arange(total), side::right), along);
}

}  // namespace lazy::detail
