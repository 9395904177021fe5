#pragma once

#include <optional>
#include <span>

#include "python/binding/array_object.hpp"

// Bringing the device's memory of a base into the order that NumPy's would have, so that an export needs no copy.
namespace lazy::python {

/// Evaluates the bases of the arrays together. Those that are expressions are stored in their memory order.
void store(std::span<PyObject* const> arrays);
/// For a write to a part, which would store a base that is still an expression in row-major order. Programs choose
/// another order to have the parts that they write lie together.
void store_in_own_order(nb::handle array);
/// The elements of a base as one stored, row-major array, with the axes in memory order. If the device does not hold
/// them so, the base moves to such memory if `may_move` is set, and otherwise there is nothing.
std::optional<handle> memory_of(nb::handle base, bool may_move);
/// Some consecutive elements of such memory, without a copy.
handle run_of_memory(const handle& memory, std::int64_t first, std::int64_t count);

/// The array whose axes, taken in this order, are those of `memory`.
handle from_memory_order(handle memory, const axis_order& order);
/// A new array whose memory order is that of a stored value, as for a file.
nb::object new_array_as_stored(handle value);

}  // namespace lazy::python
