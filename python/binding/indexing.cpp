// Square brackets.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include <lazy_array/memory.hpp>

#include "lib/ops/handles.hpp"
#include "python/binding/elements.hpp"
#include "python/binding/memory_order.hpp"
#include "python/binding/slicing.hpp"
#include "python/binding/slots.hpp"
#include "python/binding/storing.hpp"
#include "python/binding/traced_numbers.hpp"
#include "python/binding/views.hpp"

namespace lazy::python {
namespace {

using detail::access_step;
using detail::index_item;
using detail::index_list;

/// Any integer beyond 63 bits is as far outside an axis as the largest.
std::int64_t position_of(PyObject* integer) {
    const Py_ssize_t position = PyNumber_AsSsize_t(integer, nullptr);
    if (position == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
    return position;
}

/// A short list of Python's integers as an array, for which `asarray` would take longer than the gather.
std::optional<handle> short_list_of_positions(PyObject* object) {
    std::array<std::int64_t, 32> positions{};
    const Py_ssize_t count = PyList_CheckExact(object) ? PyList_Size(object) : 0;
    if (count == 0 || count > std::ssize(positions)) return std::nullopt;
    for (Py_ssize_t i = 0; i < count; ++i) {
        PyObject* const each = PyList_GetItem(object, i);
        int overflows = 0;
        if (!PyLong_CheckExact(each)) return std::nullopt;
        positions[i] = PyLong_AsLongLongAndOverflow(each, &overflows);
        if (overflows != 0) return std::nullopt;
    }
    return without_gil(
        [&] { return detail::from_bytes(std::as_bytes(std::span(positions).first(count)), type_id::int64, count); });
}

index_item item_of(nb::handle object) {
    PyObject* const raw = object.ptr();
    if (PyLong_CheckExact(raw)) return position_of(raw);
    if (PySlice_Check(raw)) {
        Py_ssize_t start = 0;
        Py_ssize_t stop = 0;
        Py_ssize_t step = 0;
        if (PySlice_Unpack(raw, &start, &stop, &step) < 0) throw nb::python_error();
        return slice(start, stop, step);
    }
    if (raw == Py_None) return none;
    if (raw == Py_Ellipsis) return ellipsis;
    if (const std::optional<std::int64_t> position = known_integer(raw)) return *position;
    if (is_array(object)) return use(object);
    if (std::optional<handle> positions = short_list_of_positions(raw)) return std::move(*positions);
    const bool is_sequence = PySequence_Check(raw) != 0 && !PyUnicode_Check(raw);
    if (!is_sequence && !PyBool_Check(raw) && PyIndex_Check(raw) != 0) return position_of(raw);
    if (is_sequence || PyBool_Check(raw) || nb::hasattr(object, "dtype")) return from_python<handle>(object);
    throw index_error(
        fmt::format("an index is made of integers, slices, ..., None and arrays, not {}", type_name_of(raw)));
}

access_step step_of(nb::handle array, nb::handle key) {
    if (!PyUnicode_Check(key.ptr())) return from_python<index_list>(key);
    try {
        return detail::find_field(snapshot(array).dtype(), from_python<std::string>(key));
    } catch (const type_error& missing) {
        throw value_error(missing.what());
    }
}

template <class Item>
std::ptrdiff_t count_of(const access_step& step) {
    const index_list* const items = std::get_if<index_list>(&step);
    const auto is_one = [](const index_item& item) { return std::holds_alternative<Item>(item); };
    return items == nullptr ? 0 : std::count_if(items->begin(), items->end(), is_one);
}

/// The items of an index, as Python has them.
std::span<PyObject* const> objects_in(PyObject* const& key) {
    if (!PyTuple_Check(key)) return {&key, 1};
    return tuple_items(key);
}

/// Whether the object is an integer scalar, such as an `argmax`. One of a traced function has no one position.
bool is_position_on_device(PyObject* object) {
    if (!is_scalar(object)) return false;
    if (known_integer(object)) return false;
    const detail::node_ref value = detail::peek(snapshot(object));
    return detail::is_integer(value->type.id()) && value->open == 0;
}

/// As in NumPy, index arrays give a copy, and so does picking a single number. A scalar counts as an integer.
bool gives_view(nb::handle array, PyObject* key, const access_step& step) {
    const std::ptrdiff_t arrays = count_of<handle>(step);
    if (arrays > 0 && std::ranges::count_if(objects_in(key), is_position_on_device) < arrays) return false;
    const index_list* const items = std::get_if<index_list>(&step);
    if (items == nullptr || count_of<std::int64_t>(step) + arrays < std::ssize(*items)) return true;
    const array_object& state = await(array);
    if (state.place) return state.place->extents.size() != items->size() || !is_scalar_type(state.place->type);
    return state.value.ndim() != std::ssize(*items) || !is_scalar_type(state.value.dtype());
}

nb::object get_item(nb::handle array, PyObject* key) {
    access_step step = step_of(array, key);
    if (gives_view(array, key, step)) return new_view(array, std::move(step));
    handle source = use(array);
    const bool gathers = count_of<handle>(step) > 0;
    nb::object result =
        new_array(without_gil_if(gathers || may_block(source), [&] { return read_part(std::move(source), step); }));
    if (gathers) follow_index(result, array, std::get<index_list>(step), objects_in(key));
    return result;
}

void set_item(nb::handle array, nb::handle key, nb::handle value) {
    require_writable(array);
    access_step step = step_of(array, key);
    // `a[k] += b` has written through the view `a[k]`, and ends by assigning that view to its own place.
    if (!await(array).is_read_only && is_view_at(value, array, step)) return;
    if (count_of<handle>(step) == 0) store_in_own_order(array);
    dtype type = snapshot(array).dtype();
    if (std::holds_alternative<detail::field_step>(step))
        type = without_gil([&step, whole = snapshot(array)] { return read_part(whole, step).dtype(); });
    detail::operand source = assigned_value(value, type);
    const write_access access(array);
    without_gil([&] {
        detail::write_part(path_from(access.target(), std::move(step)), detail::no_elements(type), std::move(source));
    });
}

PyObject* get_slot(PyObject* array, PyObject* key) {
    return in_slot([&] { return try_to_get_part(array, objects_in(key)); },
                   [&] { return get_item(array, with_traced_positions(key).ptr()); });
}

/// Makes the array a sequence, which pandas asks of anything that is no scalar. Python has added the length already.
PyObject* item_slot(PyObject* array, Py_ssize_t position) {
    if (position < 0) return PyErr_Format(PyExc_IndexError, "the index is out of range");
    const nb::object key = nb::steal(PyLong_FromSsize_t(position));
    return key.is_valid() ? get_slot(array, key.ptr()) : nullptr;
}

int set_slot(PyObject* array, PyObject* key, PyObject* value) {
    try {
        if (value == nullptr) throw value_error("the elements of an array cannot be deleted");
        const at_profiled_line line;
        if (!try_to_set_part(array, objects_in(key), value)) set_item(array, with_traced_positions(key), value);
        return 0;
    } catch (...) {
        raise_in_python();
        return -1;
    }
}

}  // namespace

index_list read(nb::handle key, as<index_list> /*unused*/) {
    index_list items;
    PyObject* const whole = key.ptr();
    for (PyObject* each : objects_in(whole)) items.push_back(item_of(each));
    return items;
}

slot_list indexing_slots() {
    return {slot(Py_mp_subscript, get_slot), slot(Py_mp_ass_subscript, set_slot), slot(Py_sq_item, item_slot)};
}

}  // namespace lazy::python
