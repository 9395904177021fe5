#pragma once

#include <string_view>

#include <lazy_array/detail/tracing.hpp>

#include "lib/algorithms/operands.hpp"
#include "lib/graph/notes.hpp"
#include "lib/ops/handles.hpp"
#include "lib/ops/primitives.hpp"
#include "lib/prewarm/recording.hpp"

// What the algorithms' public functions do with their arguments.
namespace lazy::detail {

/// An initial value as a 0-d node of `type`. Throws `shape_error` if it has axes.
node_ref initial_value(std::string_view name, operand initial, dtype type);
/// Whether all the leaves of two values are equal; with `equal_nan`, NaNs count as equal.
node_ref all_equal(const node_ref& a, const node_ref& b, bool equal_nan);

/// The numbers that `measure` waits for. They are kept in a note on `values`, with which `topic` and `size` settle
/// them.
template <class Measure>
std::vector<std::int64_t> measured_once(std::string_view topic, const node_list& values, std::int64_t size,
                                        const Measure& measure) {
    // A manifest that was opened meanwhile needs the kernel that measures.
    const note_place note(topic, values, {size, recording_number()});
    if (!note.numbers().empty()) return note.numbers();
    const auto measured = measure();
    std::vector<std::int64_t> numbers(measured.begin(), measured.end());
    note.keep(numbers);
    return numbers;
}

/// Throws `shape_error` unless `value` has one axis. `role` is what the message calls it.
void require_vector(std::string_view name, std::string_view role, const node_ref& value);
/// Throws `shape_error` unless the two have the same shape.
void require_same_shape(std::string_view name, std::string_view roles, const node_ref& a, const node_ref& b);
/// Throws `type_error` unless `value` holds real numbers or bools.
void require_real(std::string_view name, const node_ref& value);

}  // namespace lazy::detail
