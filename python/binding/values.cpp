#include "python/binding/values.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "python/binding/slots.hpp"
#include "python/binding/traced_numbers.hpp"
#include "python/binding/tracing.hpp"

namespace lazy::python {
namespace {

using registry::kind;
using registry::value;
using registry::wide_integer;
using object_span = std::span<PyObject* const>;

[[noreturn]] void refuse(std::string_view expected, nb::handle object) {
    throw type_error(fmt::format("expected {}, not {}", expected, type_name_of(object)));
}

bool is_list_or_tuple(nb::handle object) { return PyList_Check(object.ptr()) || PyTuple_Check(object.ptr()); }

template <class Read>
value sequence_of(nb::handle object, const Read& read_item) {  // NOLINT(misc-no-recursion): see `structure_of`
    std::vector<value> items;
    for (const nb::handle each : checked(PySequence_Tuple(object.ptr()))) items.push_back(read_item(each));
    return registry::make_sequence(std::move(items), false);
}

value array_of(nb::handle object) { return from_python<any_array>(object); }
value integer_of(nb::handle object) { return wide_integer{from_python<std::int64_t>(object)}; }

value text_of(nb::handle object) {
    if (!PyUnicode_Check(object.ptr())) refuse("a string", object);
    return from_python<std::string>(object);
}

/// An integer of more than 64 bits is a float beside floats, and beyond every integer that it is compared with.
value huge_integer(nb::handle object, kind takes, object_span all) {
    const bool meets_floats = std::any_of(all.begin(), all.end(), [](PyObject* each) {
        return is_array(each) && detail::kind_of(snapshot(each).dtype().id()) >= 2;
    });
    if (meets_floats || takes == kind::inexact) return from_python<double>(object);
    if (takes == kind::comparand) return std::copysign(HUGE_VAL, from_python<double>(object));
    return registry::make_number(from_python<scalar>(object));
}

value operand_of(nb::handle object, kind takes, object_span all) {
    if (is_huge_integer(object)) return huge_integer(object, takes, all);
    return registry::make_operand(from_python<detail::operand>(object));
}

value operands_of(nb::handle object) {
    const nb::object items = checked(PySequence_Tuple(object.ptr()));
    const object_span all = tuple_items(items);
    return sequence_of(items, [all](nb::handle each) { return operand_of(each, kind::operand, all); });
}

value indices_of(nb::handle object) {
    if (PySlice_Check(object.ptr())) return std::get<slice>(from_python<detail::index_list>(object)[0]);
    const std::optional<dtype> scalar_type = known_dtype(object.type());
    if (PyLong_Check(object.ptr()) || (scalar_type && detail::is_integer(scalar_type->id()))) return integer_of(object);
    return is_list_or_tuple(object) && nb::len(object) == 0 ? registry::make_tuple({}) : array_of(object);
}

value shape_of(nb::handle object) {
    if (PyLong_Check(object.ptr())) return integer_of(object);
    if (PySequence_Size(object.ptr()) >= 0) return sequence_of(object, integer_of);
    PyErr_Clear();
    return integer_of(object);
}

value numbers_of(nb::handle given) {
    const traced_number* const traced = as_traced_number(given);
    const nb::object object = traced != nullptr ? plain_number(traced->value, traced->kind) : nb::borrow(given);
    if (is_array(object)) return array_of(object);
    if (PyUnicode_Check(object.ptr())) return text_of(object);
    if (PyLong_Check(object.ptr()) || PyFloat_CheckExact(object.ptr()) || PyComplex_CheckExact(object.ptr()))
        return registry::make_number(from_python<scalar>(object));
    const nb::object host = nb::module_::import_("numpy").attr("asarray")(object);
    return registry::host_numbers{from_python<shape>(host.attr("shape")),
                                  from_python<std::vector<scalar>>(host.attr("ravel")().attr("tolist")()),
                                  from_python<dtype>(host.attr("dtype").attr("newbyteorder")("="))};
}

/// The callback holds no reference, since it does not outlive the call that it is an argument of.
value function_of(nb::handle object) {
    if (PyUnicode_Check(object.ptr())) return text_of(object);
    if (PyCallable_Check(object.ptr()) == 0) refuse("a function", object);
    return registry::callback([object](const std::vector<any_array>& elements) {
        const nb::gil_scoped_acquire locked;
        return call_operator(object, elements);
    });
}

// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it
value structure_of(nb::handle object, int depth) {
    if (depth > max_rank) throw value_error(fmt::format("sequences are nested more than {} deep", max_rank));
    if (object.is_none()) return none;
    if (PyUnicode_Check(object.ptr())) return text_of(object);
    if (is_array(object)) return array_of(object);
    if (is_list_or_tuple(object) || PyRange_Check(object.ptr())) {
        // NOLINTNEXTLINE(misc-no-recursion): as above
        return sequence_of(object, [depth](nb::handle item) { return structure_of(item, depth + 1); });
    }
    if (nb::hasattr(object, "tolist")) return structure_of(object.attr("tolist")(), depth + 1);
    return registry::make_number(from_python<scalar>(object));
}

}  // namespace

value to_value(nb::handle object, const registry::parameter& target, object_span all) {
    if (target.takes_none && object.is_none()) return none;
    switch (target.takes) {
        case kind::array: return array_of(object);
        case kind::operand:
        case kind::comparand:
        case kind::inexact: return operand_of(object, target.takes, all);
        case kind::indices: return indices_of(object);
        case kind::arrays: return sequence_of(object, array_of);
        case kind::operands: return operands_of(object);
        case kind::numbers: return numbers_of(object);
        case kind::bounds: return sequence_of(object, numbers_of);
        case kind::number: return registry::make_number(from_python<scalar>(object));
        case kind::real: return from_python<double>(object);
        case kind::integer: return integer_of(object);
        case kind::truth: return from_python<bool>(object);
        case kind::text: return text_of(object);
        case kind::shape:
        case kind::axes: return shape_of(object);
        case kind::type: return from_python<dtype>(object);
        case kind::function: return function_of(object);
        case kind::predicate:
            return PyCallable_Check(object.ptr()) != 0 || PyUnicode_Check(object.ptr()) ? function_of(object)
                                                                                        : array_of(object);
        case kind::anything: return structure_of(object, 0);
        case kind::out:
        case kind::broadcast_out: require_writable(object); return registry::untyped(snapshot(object));
        case kind::device: break;
    }
    return none;
}

// NOLINTNEXTLINE(misc-no-recursion): results and defaults are sequences of one or two levels
nb::object from_value(value&& given, bool keeps_arrays) {
    if (auto* const array = std::get_if<any_array>(&given)) {
        nb::object result = new_array(std::move(*array));
        return keeps_arrays ? as_writable(result) : result;
    }
    if (const auto* const list = given.as<registry::sequence>()) {
        nb::list items;
        for (const value& each : *list->items) items.append(from_value(value(each), keeps_arrays));
        return checked(PyList_AsTuple(items.ptr()));
    }
    if (given.is_none()) return nb::none();
    if (const auto* const truth = given.as<bool>()) return to_python(*truth);
    if (const auto* const real = given.as<double>()) return to_python(*real);
    if (const auto* const complex = given.as<std::complex<double>>())
        return checked(PyComplex_FromDoubles(complex->real(), complex->imag()));
    if (const auto* const text = given.as<std::string>()) return to_python(*text);
    if (const auto* const type = given.as<dtype>()) return to_python(*type);
    return to_python(registry::to_integer(given));
}

}  // namespace lazy::python
