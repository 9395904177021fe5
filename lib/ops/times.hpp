#pragma once

#include <optional>

#include <lazy_array/reductions.hpp>

#include "lib/core/time_type.hpp"
#include "lib/ops/handles.hpp"

// All that dates and durations take besides being moved about. Each is a pack of one int64 leaf, and counts as a
// record, so whatever does not call these refuses it.
namespace lazy::detail {

/// Whether values change type without `astype`: to another unit, or from integers to durations.
bool converts_as_time(dtype from, dtype to);
/// `astype` of a settled node, where either type is a date or a duration.
node_ref cast_time(const node_ref& value, dtype type);

/// An op of which an operand is a date or a duration. Null if the op is not defined for them.
node_ref apply_to_times(op operation, const node_list& operands);
/// The least or greatest, or its position. Throws `type_error` for any other reduction.
handle reduce_times(reduction kind, handle array, const reduce_options& options, std::optional<dtype> type);

/// The value with each of its dates and durations changed so that, as integers, they have NaT last.
node_ref with_nat_last(const node_ref& value);
/// Undoes `with_nat_last`.
node_ref with_nat_restored(const node_ref& value);
/// Whether two leaves that count times are the same, where NaT equals nothing unless `equal_nat` is set.
node_ref same_times(const node_ref& a, const node_ref& b, bool equal_nat);

}  // namespace lazy::detail
