// The base class of `ndarray`: its slots and what it knows about itself.
#include <lazy_array/indices.hpp>
#include <lazy_array/memory.hpp>
#include <lazy_array/scatter.hpp>

#include "lib/registry/operators.hpp"
#include "python/binding/bind.hpp"
#include "python/binding/elements.hpp"
#include "python/binding/slots.hpp"
#include "python/binding/tracing.hpp"
#include "python/binding/views.hpp"

namespace lazy::python {
namespace {

template <auto Method>
nb::object attribute(nb::handle array) {
    const handle value = snapshot(array);
    return to_python(without_gil_if(may_block(value), [&] { return (value.*Method)(); }));
}

Py_ssize_t length_slot(PyObject* array) {
    try {
        const handle value = snapshot(array);
        const shape extents = without_gil_if(may_block(value), [&] { return value.shape(); });
        if (extents.empty()) throw type_error("a 0-d array has no length");
        return extents[0];
    } catch (...) {
        raise_in_python();
        return -1;
    }
}

int truth_slot(PyObject* array) {
    const detail::node* const constant = known_constant(array);
    if (constant != nullptr && constant->type == type_id::bool_) return static_cast<int>(constant->bits);
    const nb::object truth = nb::steal(PyObject_CallMethod(array, "_truth", nullptr));
    return truth.is_valid() ? PyObject_IsTrue(truth.ptr()) : -1;
}

/// Calls `write` with sole use of the array, and without the interpreter's lock.
template <class Write>
void write_to(nb::handle array, const Write& write) {
    require_writable(array);
    const write_access access(array);
    without_gil([&] { write(access.target()); });
}

/// The same with values for its elements.
template <class Write>
void write_values(nb::handle array, nb::handle values, const Write& write) {
    require_writable(array);
    detail::operand source = assigned_value(values, snapshot(array).dtype());
    write_to(array, [&](handle& target) { write(target, std::move(source)); });
}

void add_writes(nb::module_& module) {
    bind_raw(module, "copy_into", [](nb::handle array, nb::handle value) {
        auto source = from_python<detail::operand>(value);
        write_to(array, [&](handle& target) { copy_into(target, std::move(source)); });
    });
    bind_raw(module, "put", [](nb::handle array, nb::handle indices, nb::handle values) {
        const detail::index_item places(from_python<handle>(indices));
        write_values(array, values, [&](handle& target, detail::operand source) {
            detail::put(std::array{&target}, places, std::span(&source, 1));
        });
    });
    bind_raw(module, "fill_diagonal", [](nb::handle array, nb::handle values, bool wraps) {
        write_values(array, values, [&](handle& target, detail::operand source) {
            detail::fill_diagonal(target, std::move(source), wraps);
        });
    });
    bind_raw(module, "put_along_axis", [](nb::handle array, nb::handle indices, nb::handle values, nb::handle axis) {
        write_values(array, values,
                     [places = from_python<handle>(indices), along = from_python<detail::optional_integer>(axis)](
                         handle& target, detail::operand source) {
                         detail::put_along_axis(target, places, std::move(source), along);
                     });
    });
    bind_raw(module, "put_under_mask", [](nb::handle array, nb::handle mask, nb::handle values, bool in_turn) {
        write_values(array, values,
                     [chosen = from_python<handle>(mask), in_turn](handle& target, detail::operand source) {
                         detail::put_under_mask(target, chosen, std::move(source), in_turn);
                     });
    });
    bind_raw(module, "fold_at", [](nb::handle array, nb::handle key, nb::handle values, nb::handle combine) {
        const auto places = from_python<detail::index_list>(key);
        auto source = from_python<any_array>(values);
        const detail::traced_function traced = registry::trace_pair(
            [combine](const std::vector<any_array>& pair) { return call_operator(combine, pair); }, source.dtype());
        write_to(array, [&](handle& target) { detail::fold_at(traced, target, places, std::move(source)); });
    });
    bind_raw(module, "add_at", [](nb::handle array, nb::handle key, nb::handle values) {
        const auto places = from_python<detail::index_list>(key);
        auto source = from_python<detail::operand>(values);
        write_to(array, [&](handle& target) { detail::add_at(target, places, std::move(source)); });
    });
}

void set_writable(nb::handle array, bool is_writable) {
    array_object& state = await(array);
    if (state.is_scalar) throw value_error("setflags: a scalar has no flags to set");
    const array_object& whole = state_of(base_of(array));
    if (is_writable && (whole.stands_for_other_memory || (&whole != &state && whole.is_read_only)))
        throw value_error("setflags: the memory that this array stands for is read-only; write to a copy of it");
    state.is_read_only = !is_writable;
}

const module_part part([](nb::module_& module) {
    slot_list slots = operator_slots();
    for (const PyType_Slot each : indexing_slots()) slots.push_back(each);
    slots.insert(slots.end(), {slot(Py_mp_length, length_slot),
                               slot(Py_sq_length, length_slot),
                               slot(Py_nb_bool, truth_slot),
                               slot(Py_tp_new, unready_array),
                               {0, nullptr}});
    nb::class_<array_object>(module, "array_base", nb::type_slots(slots.data()), nb::is_weak_referenceable())
        .def_prop_ro("dtype", attribute<&handle::dtype>, "The element type, as a NumPy dtype.")
        .def_prop_rw("shape", attribute<&handle::shape>, assign_shape,
                     "The extents. After a mask, this runs the count.")
        .def_prop_ro("ndim", attribute<&handle::ndim>, "The number of axes.")
        .def_prop_ro("size", attribute<&handle::size>, "The number of elements.")
        .def_prop_ro(
            "strides", [](nb::handle array) { return to_python(layout_of(array).strides); },
            "The bytes between neighbours along each axis, as NumPy would have them and as an export has them.")
        .def_prop_ro("is_evaluated", attribute<&handle::is_evaluated>,
                     "Whether the values are in device memory or queued to be, rather than an expression.")
        .def_prop_ro(
            "base",
            [](const array_object& array) {
                return array.base.is_valid() && !array.hides_base ? array.base : nb::object(nb::none());
            },
            "For a view, the array whose writes it shares; otherwise None.");
    bind_raw(module, "set_array_class", set_array_class);
    bind_raw(module, "to_array", to_array);
    bind_raw(module, "is_scalar", is_scalar);
    bind_raw(module, "as_writable", as_writable);
    bind_raw(module, "is_writable", [](nb::handle array) { return !await(array).is_read_only && !is_scalar(array); });
    bind_raw(module, "set_writable", set_writable);
    bind(module, "dtype", [](dtype type) { return type; });
    bind(module, "itemsize", [](dtype type) { return type.itemsize(); });
    add_writes(module);
});

}  // namespace
}  // namespace lazy::python
