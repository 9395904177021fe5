#pragma once

#include "lib/exec/value_faults.hpp"
#include "lib/graph/build.hpp"

namespace lazy::detail {

/// The real `value`, broadcast with the bool `is_bad`. Reading a result that used an element at which that is true
/// throws the fault's error. Nothing waits until then.
inline node_ref checked_value(const node_ref& value, const node_ref& is_bad, value_fault fault) {
    const node_ref zero = make_literal(0, type_id::int32);
    const node_ref code = make_literal(first_value_fault + static_cast<std::int64_t>(fault), type_id::int32);
    const node_ref index = make_elementwise(op::where, {is_bad, code, zero});
    // A bad index is clamped, so this is 0 throughout. The value uses it so that the check is computed with the value.
    const node_ref found = make_gather(make_position(value_fault_extent), {index}, {-1}, index->extents, true);
    return make_elementwise(op::where,
                            {make_elementwise(op::equal, {found, zero}), value, make_literal(0, value->type.id())});
}

}  // namespace lazy::detail
