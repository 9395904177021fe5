#include "python/binding/conversions.hpp"

#include <fmt/format.h>

#include "lib/core/numpy_class.hpp"
#include "lib/ops/handles.hpp"
#include "python/binding/traced_numbers.hpp"

namespace lazy::python {
namespace {

void check_pending_error() {
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
}

/// Subclasses do not count: NumPy's float64 is one.
bool is_python_number(PyObject* object) {
    return PyFloat_CheckExact(object) || PyLong_Check(object) || PyComplex_CheckExact(object);
}

bool is_time(nb::handle object) {
    if (!nb::hasattr(object, "dtype")) return false;
    const nb::object kind = nb::getattr(object.attr("dtype"), "kind", nb::none());
    return kind.equal(nb::str("M")) || kind.equal(nb::str("m"));
}

/// As a kernel argument, a number needs no memory on the device.
handle numpy_scalar(nb::handle object, dtype type) {
    Py_buffer buffer;
    if (PyObject_GetBuffer(object.ptr(), &buffer, PyBUF_SIMPLE) < 0) throw nb::python_error();
    const std::unique_ptr<Py_buffer, decltype(&PyBuffer_Release)> held(&buffer, PyBuffer_Release);
    return detail::from_element(buffer.buf, type);
}

std::optional<scalar> integer_of(PyObject* integer) {
    int overflow = 0;
    const long long value = PyLong_AsLongLongAndOverflow(integer, &overflow);
    if (overflow == 0) return PyBool_Check(integer) ? scalar(value != 0) : scalar(value);
    const unsigned long long large = PyLong_AsUnsignedLongLong(integer);
    if (PyErr_Occurred() == nullptr) return scalar(large);
    PyErr_Clear();
    return std::nullopt;
}

}  // namespace

bool read(nb::handle object, as<bool> /*unused*/) {
    const int truth = PyObject_IsTrue(object.ptr());
    if (truth < 0) throw nb::python_error();
    return truth != 0;
}

std::int64_t read(nb::handle object, as<std::int64_t> /*unused*/) {
    int overflow = 0;
    const std::int64_t value = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
    check_pending_error();
    if (overflow == 0) return value;
    throw detail::also<value_error>(detail::numpy_class::overflow, "expected an integer of at most 63 bits");
}

std::uint64_t read(nb::handle object, as<std::uint64_t> /*unused*/) {
    const std::optional<scalar> value = integer_of(checked(PyNumber_Index(object.ptr())).ptr());
    if (!value || value->real() < 0) throw value_error("expected an integer from 0 to 2**64 - 1");
    return static_cast<std::uint64_t>(value->integer());
}

double read(nb::handle object, as<double> /*unused*/) {
    const double value = PyFloat_AsDouble(object.ptr());
    check_pending_error();
    return value;
}

std::string read(nb::handle object, as<std::string> /*unused*/) {
    PyObject* converted = nullptr;
    if (PyUnicode_FSConverter(object.ptr(), &converted) == 0) throw nb::python_error();
    const auto bytes = nb::steal<nb::bytes>(converted);
    return {bytes.c_str(), bytes.size()};
}

shape read(nb::handle object, as<shape> /*unused*/) {
    if (PyLong_Check(object.ptr())) return from_python<std::int64_t>(object);
    if (PyTuple_Check(object.ptr()) || PySequence_Size(object.ptr()) >= 0)
        return from_python<std::vector<std::int64_t>>(object);
    PyErr_Clear();
    return from_python<std::int64_t>(object);
}

axes read(nb::handle object, as<axes> /*unused*/) { return object.is_none() ? axes() : from_python<shape>(object); }

detail::optional_integer read(nb::handle object, as<detail::optional_integer> /*unused*/) {
    return from_python<std::optional<std::int64_t>>(object);
}

scalar read(nb::handle object, as<scalar> /*unused*/) {
    PyObject* const number = object.ptr();
    if (PyFloat_Check(number)) return PyFloat_AsDouble(number);
    if (PyComplex_Check(number)) return std::complex(PyComplex_RealAsDouble(number), PyComplex_ImagAsDouble(number));
    if (PyLong_Check(number)) {
        if (const std::optional<scalar> value = integer_of(number)) return *value;
        throw detail::also<type_error>(detail::numpy_class::overflow,
                                       "an integer of more than 64 bits fits no integer type; convert it with float");
    }
    if (const traced_number* const traced = as_traced_number(object)) return traced->value;
    // The item of a date or a duration in a fine unit is its count.
    const bool is_number = nb::hasattr(object, "item") && !is_time(object);
    const nb::object item = is_number ? object.attr("item")() : nb::none();
    if (is_python_number(item.ptr())) return from_python<scalar>(item);
    throw type_error(fmt::format("expected a number, not {}", type_name_of(number)));
}

handle read(nb::handle object, as<handle> /*unused*/) { return is_array(object) ? use(object) : use(to_array(object)); }

any_array read(nb::handle object, as<any_array> /*unused*/) { return {detail::unchecked, from_python<handle>(object)}; }

detail::operand read(nb::handle object, as<detail::operand> /*unused*/) {
    if (is_array(object)) return use(object);
    if (is_python_number(object.ptr())) return from_python<scalar>(object);
    if (const traced_number* const traced = as_traced_number(object)) return operand_of(*traced);
    if (const std::optional<dtype> type = known_dtype(object.type())) return numpy_scalar(object, *type);
    return from_python<handle>(object);
}

device read(nb::handle object, as<device> /*unused*/) {
    if (nb::isinstance<device>(object)) return nb::cast<device>(object);
    if (!nb::isinstance<nb::str>(object) && !PyLong_Check(object.ptr()))
        throw type_error(fmt::format("expected a device, its name or its index, not {}", type_name_of(object)));
    return without_gil([selector = from_python<std::string>(nb::str(object))] { return find_device(selector); });
}

bool is_huge_integer(nb::handle object) { return PyLong_Check(object.ptr()) && !integer_of(object.ptr()); }

detail::operand operand_beside(nb::handle object, dtype beside) {
    if (detail::kind_of(beside.id()) >= 2 && is_huge_integer(object)) return from_python<double>(object);
    return from_python<detail::operand>(object);
}

detail::operand assigned_value(nb::handle object, dtype type) {
    // Only the type can tell what a list stands for, or a date that is text, None or one of Python's own.
    const bool spells_time = (type.is_date() || type.is_duration()) && !nb::hasattr(object, "dtype");
    if (spells_time || PyList_Check(object.ptr()) || PyTuple_Check(object.ptr()) || PyRange_Check(object.ptr()))
        return snapshot(nb::module_::import_("lazy_array").attr("asarray")(object, to_python(type)));
    // A scalar is read, since an error that came later would cost the array its other values.
    if (detail::is_integer(type.id()) && is_scalar(object)) {
        const detail::node_ref value = detail::peek(snapshot(object));
        if (detail::is_floating(value->type.id()) && value->open == 0) return from_python<scalar>(object);
    }
    if (detail::is_integer(type.id()) && !is_array(object) && !PyLong_Check(object.ptr())) {
        const std::optional<dtype> given = known_dtype(object.type());
        if (given && detail::is_floating(given->id())) return from_python<scalar>(object);
    }
    return operand_beside(object, type);
}

nb::object to_python(const shape& extents) {
    nb::object tuple = checked(PyTuple_New(std::ssize(extents)));
    for (Py_ssize_t i = 0; i < std::ssize(extents); ++i)
        PyTuple_SetItem(tuple.ptr(), i, checked(PyLong_FromLongLong(extents[i])).release().ptr());
    return tuple;
}

nb::object to_python(const std::string& text) {
    return checked(PyUnicode_DecodeFSDefaultAndSize(text.data(), std::ssize(text)));
}

nb::object to_python(const device& place) { return nb::cast(place, nb::rv_policy::copy); }

}  // namespace lazy::python
