#include "lib/plan/location.hpp"

namespace lazy::detail {

location own_location(const shape& extents) {
    location result;
    std::size_t loop = 0;
    for (const std::int64_t extent : extents) {
        result.coordinates.push_back(extent == 1 ? affine{} : single_term(loop_source(loop++)));
    }
    return result;
}

location broadcast_location(const location& at, const shape& operand) {
    location result{{}, at.overhangs && !operand.empty(), at.in_function, at.in_loop && !operand.empty()};
    const std::size_t skipped = at.coordinates.size() - operand.size();
    for (std::size_t axis = 0; axis < operand.size(); ++axis) {
        result.coordinates.push_back(operand[axis] == 1 ? affine{} : at.coordinates[skipped + axis]);
    }
    return result;
}

location viewed_location(const location& at, const symbolic_node& view, const shape& input) {
    location result{{}, at.overhangs || view.kind == node_kind::overhang, at.in_function, at.in_loop};
    const index_map map = as_view(view);
    for (std::size_t source = 0; source < input.size(); ++source) {
        affine coordinate;
        if (input[source] != 1) {
            coordinate = view.offsets[source].terms();
            for (std::size_t axis = 0; axis < view.extents.size(); ++axis)
                add_scaled(coordinate, at.coordinates[axis], map.step(source, axis));
        }
        result.coordinates.push_back(std::move(coordinate));
    }
    return result;
}

location reduced_location(const location& at, const shape& input, axis_set axes,
                          const std::function<affine(std::int64_t)>& next) {
    const bool keeps_axes = at.coordinates.size() == input.size();
    location result;
    for (std::size_t axis = 0, outer = 0; axis < input.size(); ++axis) {
        const bool is_reduced = contains(axes, axis);
        result.coordinates.push_back(!is_reduced        ? at.coordinates[outer]
                                     : input[axis] == 1 ? affine{}
                                                        : next(input[axis]));
        outer += !is_reduced || keeps_axes ? 1 : 0;
    }
    return result;
}

void unify_location(location& at, int id, offset_symbols& offsets) {
    structural_key scope;
    scope.add(offset_scope::location, id);
    small_vector<symbolic_offset, 2> starts;
    for (const affine& coordinate : at.coordinates) {
        add_terms(scope, without_offset(coordinate));
        starts.push_back(offset_of(coordinate));
    }
    offsets.unify(scope, starts);
    for (std::size_t axis = 0; axis < starts.size(); ++axis)
        at.coordinates[axis] = with_offset(at.coordinates[axis], starts[axis]);
}

affine address_of(const location& at, const symbolic_offset& offset, const shape& strides, std::size_t size,
                  offset_symbols& offsets) {
    const auto bytes = static_cast<std::int64_t>(size);
    affine address = offsets.quotient(offset, bytes).terms();
    for (std::size_t axis = 0; axis < at.coordinates.size(); ++axis)
        add_scaled(address, at.coordinates[axis], strides[axis] / bytes);
    return address;
}

}  // namespace lazy::detail
