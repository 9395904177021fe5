#include "lib/ops/algorithms/arguments.hpp"

#include <fmt/format.h>

#include <lazy_array/elementwise.hpp>

#include "lib/core/leaves.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/times.hpp"

namespace lazy::detail {

node_ref initial_value(std::string_view name, operand initial, dtype type) {
    node_ref value = settle(operand_as(name, std::move(initial), type));
    if (value->extents.empty()) return value;
    throw shape_error(
        fmt::format("{}: the initial value is one element, not shape {}", name, to_string(value->extents)));
}

node_ref all_equal(const node_ref& a, const node_ref& b, bool equal_nan) {
    const node_list left = leaves_of(a);
    const node_list right = leaves_of(b);
    node_ref all;
    for (std::size_t i = 0; i < left.size(); ++i) {
        const any_array x = array_of(left[i]);
        const any_array y = array_of(right[i]);
        const node_ref same =
            leaves_of(a->type)[i].is_time
                ? same_times(left[i], right[i], equal_nan)
                : node_of(equal_nan && is_floating(x.dtype().id()) ? x == y || (isnan(x) && isnan(y)) : x == y);
        all = all ? make_elementwise(op::logical_and, {all, same}) : same;
    }
    if (equal_nan && is_complex(a->type.id()))
        all = node_of(array_of(all) || (isnan(array_of(a)) && isnan(array_of(b))));
    return make_broadcast(all, broadcast_shapes(a->extents, b->extents));
}

void require_vector(std::string_view name, std::string_view role, const node_ref& value) {
    if (value->extents.size() == 1) return;
    throw shape_error(fmt::format("{}: {} must have one axis, not shape {}", name, role, to_string(value->extents)));
}

void require_same_shape(std::string_view name, std::string_view roles, const node_ref& a, const node_ref& b) {
    if (a->extents == b->extents) return;
    throw shape_error(fmt::format("{}: {} have different shapes, {} and {}", name, roles, to_string(a->extents),
                                  to_string(b->extents)));
}

void require_real(std::string_view name, const node_ref& value) {
    if (is_compound(value->type.id()))
        throw type_error(fmt::format("{}: not defined for {}", name, value->type.name()));
}

}  // namespace lazy::detail
