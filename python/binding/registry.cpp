// The one call path of every function in the registry, and the description from which the package presents them.
#include "lib/registry/registry.hpp"

#include <cstddef>

#include <fmt/format.h>
#include <lazy_array/evaluation.hpp>
#include <lazy_array/memory.hpp>

#include "python/binding/bind.hpp"
#include "python/binding/deferral.hpp"
#include "python/binding/memory_order.hpp"
#include "python/binding/slots.hpp"
#include "python/binding/small_folds.hpp"
#include "python/binding/values.hpp"

// This needs Python.h before it.
#include <structmember.h>

namespace lazy::python {
namespace {

using registry::kind;
using registry::parameter;
using registry::value;
using object_span = std::span<PyObject* const>;

/// It is never freed. The package puts its name, signature and documentation in `attributes`.
struct function_object {
    PyObject base;
    vectorcallfunc call;
    const registry::function* row;
    /// The class of a named tuple, or None.
    PyObject* result_class;
    /// The function of the same arguments that gives the result's memory order, or None for row-major.
    PyObject* ordering;
    /// Whether to ask it also about operands that are all row-major.
    bool always_orders;
    /// Null unless its commonest calls have a shorter way.
    call_shortcut shortcut;
    PyObject* attributes;
    PyObject* weak_references;
};

/// Where the caller wants the result.
struct destination {
    nb::handle out;
    bool broadcasts = false;
    std::optional<device> place;
};

/// Turns the exception that is being handled into Python's, and starts a complaint about a value with its parameter.
[[noreturn]] void blame(const registry::function& row, const parameter& target) {
    raise_in_python();
    if (PyErr_ExceptionMatches(PyExc_TypeError) == 0 && PyErr_ExceptionMatches(PyExc_ValueError) == 0 &&
        PyErr_ExceptionMatches(PyExc_OverflowError) == 0)
        throw nb::python_error();
    PyObject* type = nullptr;
    PyObject* raised = nullptr;
    PyObject* traceback = nullptr;
    PyErr_Fetch(&type, &raised, &traceback);
    PyErr_NormalizeException(&type, &raised, &traceback);
    const nb::object parts = nb::handle(raised).attr("args");
    if (nb::len(parts) == 1 && nb::isinstance<nb::str>(parts[0])) {
        const nb::object start = to_python(fmt::format("{}: {}: ", row.name(), target.name));
        nb::handle(raised).attr("args") = nb::make_tuple(start + nb::object(parts[0]));
    }
    PyErr_Restore(type, raised, traceback);
    throw nb::python_error();
}

std::string_view keyword_at(PyObject* names, std::size_t position) {
    Py_ssize_t size = 0;
    const char* const text = PyUnicode_AsUTF8AndSize(PyTuple_GET_ITEM(names, position), &size);
    if (text == nullptr) throw nb::python_error();
    return {text, static_cast<std::size_t>(size)};
}

/// Runs what can fail, so that the error comes from the call.
void evaluate_all(const value& result) {
    lazy::eval(result.as<any_array>() != nullptr ? std::vector<handle>{*result.as<any_array>()}
                                                 : registry::to_arrays(result));
}

registry::outcome run(const registry::function& row, object_span objects, PyObject* names, destination& target) {
    registry::arguments bound(row);
    const std::size_t positional = objects.size() - (names != nullptr ? PyTuple_GET_SIZE(names) : 0);
    bool blocks = false;
    for (std::size_t i = 0; i < objects.size(); ++i) {
        // A new array is ours, whatever it is to be like.
        if (i >= positional && row.subject == "Making arrays" && keyword_at(names, i - positional) == "like") continue;
        const parameter& each =
            i < positional ? bound.by_position(i, positional) : bound.by_name(keyword_at(names, i - positional));
        value given = [&] {
            try {
                if (each.takes == kind::device) target.place = from_python<std::optional<device>>(objects[i]);
                return to_value(objects[i], each, objects);
            } catch (...) {
                blame(row, each);
            }
        }();
        if (const auto* const array = given.as<any_array>()) {
            blocks = blocks || may_block(*array);
            if (registry::is_destination(each.takes)) target.out = objects[i];
            target.broadcasts = target.broadcasts || each.takes == kind::broadcast_out;
        }
        bound.set(each, std::move(given));
    }
    return without_gil_if(blocks || row.waits(bound), [&] {
        registry::outcome result = std::move(bound).run();
        if (result.can_fail) evaluate_all(result.content);
        if (row.gives == registry::result_kind::truth) result.content = registry::to_array(result.content).item<bool>();
        return result;
    });
}

/// NumPy's `out=`: queues the write, and gives the array that takes it.
nb::object deliver(const registry::function& row, any_array result, const destination& target) {
    if (!target.broadcasts) {
        const auto [made, wanted] =
            without_gil([&, out = snapshot(target.out)] { return std::pair(result.shape(), out.shape()); });
        if (made != wanted) {
            throw shape_error(fmt::format("{}: a result of shape {} does not fit an `out` of shape {}", row.name(),
                                          to_string(made), to_string(wanted)));
        }
    }
    const write_access access(target.out);
    without_gil([&] { detail::copy_into(access.target(), std::move(result)); });
    return nb::borrow(target.out);
}

// NOLINTNEXTLINE(misc-no-recursion): a result is an array or one tuple of them
value moved_to(const device& place, const value& result) {
    if (const auto* const array = result.as<any_array>()) return device_of(*array) == place ? *array : array->to(place);
    std::vector<value> items;
    for (const value& each : *result.as<registry::sequence>()->items) items.push_back(moved_to(place, each));
    return registry::make_sequence(std::move(items), false);
}

nb::object call_row(const function_object& function, object_span objects, PyObject* names) {
    destination target;
    registry::outcome result = run(*function.row, objects, names, target);
    if (target.out.is_valid()) return deliver(*function.row, registry::to_array(std::move(result.content)), target);
    if (target.place) result.content = without_gil([&] { return moved_to(*target.place, result.content); });
    const bool is_named = function.result_class != Py_None && result.content.as<registry::sequence>() != nullptr;
    nb::object made = from_value(std::move(result.content), result.keeps_arrays);
    if (is_scalar(made)) return computed_if_small(std::move(made));
    if (function.ordering != Py_None) follow_call(made, function.ordering, function.always_orders, objects, names);
    return is_named ? checked(PyObject_CallObject(function.result_class, made.ptr())) : made;
}

PyObject* call_slot(PyObject* self, PyObject* const* given, std::size_t count, PyObject* names) {
    const function_object& function = *reinterpret_cast<function_object*>(self);
    const object_span objects(given, PyVectorcall_NARGS(count) + (names != nullptr ? PyTuple_GET_SIZE(names) : 0));
    const auto shortcut = [&] {
        return function.shortcut != nullptr ? function.shortcut(objects, names) : nb::object();
    };
    const auto ours = [&] { return call_row(function, objects, names); };
    return in_slot(shortcut, [&] { return ours_or_numpys(self, objects, names, ours); });
}

PyObject* get_slot(PyObject* self, PyObject* instance, PyObject* /*owner*/) {
    return instance == nullptr || instance == Py_None ? Py_NewRef(self) : PyMethod_New(self, instance);
}

PyObject* repr_slot(PyObject* self) {
    return in_slot([&] {
        return to_python(
            fmt::format("<function lazy_array.{}>", reinterpret_cast<function_object*>(self)->row->name()));
    });
}

/// A function is pickled by its name.
PyObject* reduce_method(PyObject* self, PyObject* /*unused*/) { return PyObject_GetAttrString(self, "__qualname__"); }

/// The type is made by hand, since nanobind's types take neither vector calls nor the role of a method.
nb::handle function_type() {
    static PyMemberDef members[] = {
        {"__vectorcalloffset__", T_PYSSIZET, offsetof(function_object, call), READONLY, nullptr},
        {"__dictoffset__", T_PYSSIZET, offsetof(function_object, attributes), READONLY, nullptr},
        {"__weaklistoffset__", T_PYSSIZET, offsetof(function_object, weak_references), READONLY, nullptr},
        {}};
    static PyGetSetDef properties[] = {{"__dict__", PyObject_GenericGetDict, nullptr, nullptr, nullptr}, {}};
    static PyMethodDef methods[] = {{"__reduce__", reduce_method, METH_NOARGS, nullptr}, {}};
    static PyType_Slot slots[] = {slot(Py_tp_call, PyVectorcall_Call),
                                  slot(Py_tp_descr_get, get_slot),
                                  slot(Py_tp_repr, repr_slot),
                                  {Py_tp_members, members},
                                  {Py_tp_getset, properties},
                                  {Py_tp_methods, methods},
                                  {0, nullptr}};
    static PyType_Spec specification{"lazy_array._core.registry_function", sizeof(function_object), 0,
                                     Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_METHOD_DESCRIPTOR |
                                         Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                                     slots};
    static const nb::handle type = checked(PyType_FromSpec(&specification)).release();
    return type;
}

nb::object make_function(nb::handle name, nb::handle result_class, nb::handle ordering, bool always_orders) {
    const registry::function* const row = registry::find(from_python<std::string>(name));
    if (row == nullptr) throw value_error("the registry has no such function");
    nb::object made = checked(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(function_type().ptr()), 0));
    function_object& function = *reinterpret_cast<function_object*>(made.inc_ref().ptr());
    function.call = call_slot;
    function.row = row;
    function.result_class = result_class.inc_ref().ptr();
    function.ordering = ordering.inc_ref().ptr();
    function.always_orders = always_orders;
    function.shortcut = shortcut_for(row->name());
    return made;
}

nb::object text(std::string_view word) { return to_python(std::string(word)); }

nb::object words(const std::vector<std::string_view>& list) {
    return to_python(std::vector<std::string>(list.begin(), list.end()));
}

nb::object word_for(registry::result_kind gives) {
    return text(registry::result_words[static_cast<std::size_t>(gives)]);
}

/// In the order of the fields of `Parameter` in python/lazy_array/_registry.py.
nb::object describe(const parameter& each) {
    const bool has_default = each.otherwise && each.passed != registry::passing::rest;
    return nb::make_tuple(text(each.name), text(each.other_name), static_cast<int>(each.passed),
                          text(registry::kind_table[static_cast<std::size_t>(each.takes)].word), each.takes_none,
                          words(each.choices), has_default,
                          has_default ? from_value(value(*each.otherwise), false) : nb::object(nb::none()));
}

/// Each in the order of the fields of `Row` there.
nb::object describe_rows() {
    nb::list rows;
    for (const registry::function& row : registry::functions()) {
        nb::list parameters;
        for (const parameter& each : row.parameters) parameters.append(describe(each));
        rows.append(nb::make_tuple(words(row.names), text(row.subject), text(row.documentation), word_for(row.gives),
                                   words(row.result_names), word_for(row.gives_instead), words(row.deciding),
                                   row.operation.has_value(), parameters));
    }
    return rows;
}

const module_part part([](nb::module_& module) {
    module.attr("registry_function") = function_type();
    bind_raw(module, "make_function", make_function);
    module.def("registry_rows", describe_rows);
    nb::dict kinds;
    for (const registry::kind_info& each : registry::kind_table) kinds[text(each.word)] = text(each.meaning);
    module.attr("parameter_kinds") = kinds;
});

}  // namespace
}  // namespace lazy::python
