#pragma once

#include "python/binding/array_object.hpp"

// The shortest way to elements and slices, for indices of integers, slices, None and `...`. Each function gives nothing
// where the general way has to be taken, which also reports every error.
namespace lazy::python {

/// `array[key]`
nb::object try_to_get_part(nb::handle array, std::span<PyObject* const> key);
/// `array[key] = value`
bool try_to_set_part(nb::handle array, std::span<PyObject* const> key, nb::handle value);
/// `view op= value`
bool try_to_update_part(detail::op operation, nb::handle view, nb::handle value);

/// The node of a base, or of the base of a sliced view, whose parts can be sliced ones and that no other thread is
/// writing to. Otherwise null.
detail::node* sliceable_node(nb::handle array);

}  // namespace lazy::python
