#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <lazy_array/device.hpp>

#include "python/binding/array_object.hpp"

// Arguments from Python and results for it. To convert a further type, overload `read` or `to_python`.
namespace lazy::python {

template <class T>
using as = std::type_identity<T>;

bool read(nb::handle object, as<bool>);
std::int64_t read(nb::handle object, as<std::int64_t>);
std::uint64_t read(nb::handle object, as<std::uint64_t>);
double read(nb::handle object, as<double>);
/// Text, bytes or a path.
std::string read(nb::handle object, as<std::string>);
/// An integer or a sequence of them.
shape read(nb::handle object, as<shape>);
axes read(nb::handle object, as<axes>);
detail::optional_integer read(nb::handle object, as<detail::optional_integer>);
scalar read(nb::handle object, as<scalar>);
/// Whatever `numpy.dtype` takes.
dtype read(nb::handle object, as<dtype>);
/// Whatever `asarray` takes.
handle read(nb::handle object, as<handle>);
any_array read(nb::handle object, as<any_array>);
/// Python's own numbers are weak; NumPy's are not.
detail::operand read(nb::handle object, as<detail::operand>);
device read(nb::handle object, as<device>);

/// The number type, if the object is NumPy's usual dtype or scalar class for one.
std::optional<dtype> known_dtype(nb::handle object);
/// An operand beside numbers of type `beside`. If those are floats, it may be an integer of more than 64 bits.
detail::operand operand_beside(nb::handle object, dtype beside);
/// A value that is written to elements of `type`. Numbers and lists must fit the type; arrays are converted.
detail::operand assigned_value(nb::handle object, dtype type);
/// Whether the object is an integer that neither int64 nor uint64 holds.
bool is_huge_integer(nb::handle object);

template <class T>
std::optional<T> read(nb::handle object, as<std::optional<T>>);
template <class T>
std::vector<T> read(nb::handle object, as<std::vector<T>>);
template <class A, class B>
std::pair<A, B> read(nb::handle object, as<std::pair<A, B>>);

/// Found by argument-dependent lookup, so that `from_python` sees overloads that come after it.
struct argument : nb::handle {};

template <class T>
T from_python(nb::handle object) {
    return read(argument{object}, as<T>{});
}

template <class T>
std::optional<T> read(nb::handle object, as<std::optional<T>> /*unused*/) {
    return object.is_none() ? std::nullopt : std::optional<T>(from_python<T>(object));
}

template <class T>
std::vector<T> read(nb::handle object, as<std::vector<T>> /*unused*/) {
    std::vector<T> list;
    for (const nb::handle each : checked(PySequence_Tuple(object.ptr()))) list.push_back(from_python<T>(each));
    return list;
}

template <class A, class B>
std::pair<A, B> read(nb::handle object, as<std::pair<A, B>> /*unused*/) {
    if (nb::len(object) != 2) throw value_error("expected a pair of values");
    return {from_python<A>(object[0]), from_python<B>(object[1])};
}

inline nb::object to_python(handle value) { return new_array(std::move(value)); }
nb::object to_python(dtype type);
nb::object to_python(const shape& extents);
nb::object to_python(const std::string& text);
nb::object to_python(const device& place);
template <class T>
requires std::is_arithmetic_v<T> nb::object to_python(T number) { return nb::cast(number); }

// Lists, pairs and tuples all become tuples.
template <class... T>
nb::object to_python(std::tuple<T...> parts) {
    return std::apply([](T&... each) { return nb::make_tuple(to_python(std::move(each))...); }, parts);
}
template <class A, class B>
nb::object to_python(std::pair<A, B> both) {
    return nb::make_tuple(to_python(std::move(both.first)), to_python(std::move(both.second)));
}
template <class T>
nb::object to_python(std::vector<T> values) {
    nb::list list;
    for (T& each : values) list.append(to_python(std::move(each)));
    return checked(PyList_AsTuple(list.ptr()));
}

}  // namespace lazy::python
