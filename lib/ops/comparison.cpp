#include <fmt/format.h>

#include <lazy_array/comparison.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/reductions.hpp>

#include "lib/core/leaves.hpp"
#include "lib/core/structs.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/times.hpp"

namespace lazy::detail {
namespace {

/// The inexact type in which two operands are compared: differences of integers would wrap.
dtype comparison_type(const operand& a, const operand& b) {
    small_vector<operand_type, 3> types{{type_id::float64, true}};
    dtype model;
    for (const operand* each : {&a, &b}) {
        const dtype type = each->weak ? dtype(each->value.id()) : each->array.dtype();
        if (type.id() == type_id::record) throw type_error(fmt::format("isclose: not defined for {}", type.name()));
        if (type.id() == type_id::vector) model = type;
        types.push_back({component_type(type).id(), each->weak});
    }
    return with_components(model, promote(types));
}

/// Whether every element is true; for vectors, in every component.
handle all_true(any_array truths) {
    if (truths.dtype().id() != type_id::vector) return lazy::all(std::move(truths));
    node_ref every;
    for (const node_ref& part : leaves_of(node_of(std::move(truths)))) {
        every = every ? make_elementwise(op::logical_and, {every, part}) : part;
    }
    return lazy::all(array_of(std::move(every)));
}

any_array same_values(const any_array& a, const any_array& b, bool equal_nan) {
    return equal_nan ? a == b || (isnan(a) && isnan(b)) : a == b;
}

}  // namespace

handle isclose(operand a, operand b, const tolerance& within) {
    const dtype type = comparison_type(a, b);
    const any_array x = array_of(operand_as("isclose", std::move(a), type));
    const any_array y = array_of(operand_as("isclose", std::move(b), type));
    return (abs(x - y) <= within.atol + within.rtol * abs(y) && isfinite(y)) || same_values(x, y, within.equal_nan);
}

handle allclose(operand a, operand b, const tolerance& within) {
    return all_true({unchecked, isclose(std::move(a), std::move(b), within)});
}

handle array_equal(handle a, handle b, bool equal_nan) {
    const node_ref left = node_of(std::move(a));
    const node_ref right = node_of(std::move(b));
    if (left->extents != right->extents) return handle_of(make_constant(false, type_id::bool_));
    if (!have_same_fields(left->type, right->type)) {
        return all_true(same_values(array_of(left), array_of(right), equal_nan));
    }
    const node_list others = leaves_of(right);
    const node_ref* other = others.begin();
    node_ref every;
    const leaf* described = leaves_of(left->type).data();
    for (const node_ref& part : leaves_of(left)) {
        const node_ref same = described++->is_time
                                  ? same_times(part, *other++, equal_nan)
                                  : node_of(same_values(array_of(part), array_of(*other++), equal_nan));
        every = every ? make_elementwise(op::logical_and, {every, same}) : same;
    }
    return all_true(array_of(std::move(every)));
}

}  // namespace lazy::detail
