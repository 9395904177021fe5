// Gathers along one axis.
#include <fmt/core.h>

#include <lazy_array/assembly.hpp>
#include <lazy_array/creation.hpp>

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

}  // namespace lazy::detail
