// Square brackets, and the other ways to a view.
#include <fmt/format.h>

#include <algorithm>

#include "python/binding/bind.hpp"
#include "python/binding/slots.hpp"

namespace lazy::python {
namespace {

using detail::access_step;
using detail::index_item;
using detail::index_list;

index_item item_of(nb::handle object) {
    PyObject* const raw = object.ptr();
    if (PyLong_CheckExact(raw)) return from_python<std::int64_t>(object);
    if (PySlice_Check(raw)) {
        Py_ssize_t start = 0;
        Py_ssize_t stop = 0;
        Py_ssize_t step = 0;
        if (PySlice_Unpack(raw, &start, &stop, &step) < 0) throw nb::python_error();
        return slice(start, stop, step);
    }
    if (raw == Py_None) return none;
    if (raw == Py_Ellipsis) return ellipsis;
    if (is_array(object)) return use(object);
    const bool is_sequence = PySequence_Check(raw) != 0 && !PyUnicode_Check(raw);
    if (!is_sequence && !PyBool_Check(raw) && PyIndex_Check(raw) != 0) return from_python<std::int64_t>(object);
    if (is_sequence || PyBool_Check(raw) || nb::hasattr(object, "dtype")) return from_python<handle>(object);
    throw index_error(
        fmt::format("an index is made of integers, slices, ..., None and arrays, not {}", Py_TYPE(raw)->tp_name));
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

/// As in NumPy, index arrays give a copy, and so does picking a single number.
bool gives_view(nb::handle array, const access_step& step) {
    if (count_of<handle>(step) > 0) return false;
    const index_list* const items = std::get_if<index_list>(&step);
    if (items == nullptr || count_of<std::int64_t>(step) < std::ssize(*items)) return true;
    const handle whole = snapshot(array);
    return whole.ndim() != std::ssize(*items) || !is_scalar_type(whole.dtype());
}

nb::object get_item(nb::handle array, nb::handle key) {
    access_step step = step_of(array, key);
    if (gives_view(array, step)) return new_view(array, std::move(step));
    handle source = use(array);
    const bool blocks = may_block(source) || count_of<handle>(step) > 0;
    return new_array(without_gil_if(blocks, [&] { return read_part(std::move(source), step); }));
}

/// Whether `value` is a temporary with just the values that the part is about to have.
bool fills_part(nb::handle value, nb::handle array, const access_step& step) {
    if (!is_array(value) || !is_temporary(value) || value.is(array) || count_of<handle>(step) > 0) return false;
    const array_object& state = *nb::inst_ptr<array_object>(value);
    handle whole = snapshot(array);
    if (state.base.is_valid() || state.is_read_only || may_block(state.value) || may_block(whole)) return false;
    const handle part = read_part(std::move(whole), step);
    return part.dtype() == state.value.dtype() && part.shape() == state.value.shape();
}

void set_item(nb::handle array, nb::handle key, nb::handle value) {
    require_writable(array);
    access_step step = step_of(array, key);
    dtype type = snapshot(array).dtype();
    if (std::holds_alternative<detail::field_step>(step))
        type = without_gil([&step, whole = snapshot(array)] { return read_part(whole, step).dtype(); });
    detail::operand source = assigned_value(value, type);
    // In `u[1:] = f(u)` the interpreter holds the right side until the write is done, where it would count as an
    // observer of `u`. So a temporary gives its values up meanwhile, and gets them back from the part.
    std::optional<write_access> temporary;
    if (fills_part(value, array, step)) temporary.emplace(value);
    const write_access access(array);
    without_gil([&] {
        if (temporary) temporary->target() = detail::no_elements(type);
        detail::write_part(path_from(access.target(), step), detail::no_elements(type), std::move(source));
        if (temporary) temporary->target() = read_part(access.target(), step);
    });
}

PyObject* get_slot(PyObject* array, PyObject* key) {
    return in_slot([&] { return get_item(array, key); });
}

int set_slot(PyObject* array, PyObject* key, PyObject* value) {
    try {
        if (value == nullptr) throw value_error("the elements of an array cannot be deleted");
        set_item(array, key, value);
        return 0;
    } catch (...) {
        raise_in_python();
        return -1;
    }
}

const module_part part([](nb::module_& module) {
    bind_raw(module, "transpose", [](nb::handle array, nb::handle permutation) {
        return new_view(to_array(array), detail::transpose_step{from_python<axes>(permutation)});
    });
    bind_raw(module, "is_row_major", is_row_major);
    bind_raw(module, "layout_strides", [](nb::handle array) { return to_python(layout_strides(array)); });
    bind_raw(module, "reshape", [](nb::handle object, nb::handle wanted, nb::handle copies) {
        const nb::object array = to_array(object);
        const auto extents = from_python<shape>(wanted);
        const auto copy = from_python<std::optional<bool>>(copies);
        if (copy != true && reshapes_as_view(array, extents)) return new_view(array, detail::reshape_step{extents});
        if (copy == false) throw value_error("reshape: this view cannot take the shape without a copy");
        return as_writable(
            new_array(without_gil([source = use(array), &extents] { return detail::reshape(source, extents); })));
    });
});

}  // namespace

index_list read(nb::handle key, as<index_list> /*unused*/) {
    index_list items;
    if (!PyTuple_Check(key.ptr())) {
        items.push_back(item_of(key));
    } else {
        for (const nb::handle each : nb::borrow<nb::tuple>(key)) items.push_back(item_of(each));
    }
    return items;
}

slot_list indexing_slots() { return {slot(Py_mp_subscript, get_slot), slot(Py_mp_ass_subscript, set_slot)}; }

}  // namespace lazy::python
