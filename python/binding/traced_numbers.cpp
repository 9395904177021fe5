#include "python/binding/traced_numbers.hpp"

#include <lazy_array/creation.hpp>

#include "lib/core/symbols.hpp"
#include "python/binding/bind.hpp"

namespace lazy::python {
namespace {

nb::handle number_class;

nb::object python_number(scalar value) {
    switch (value.id()) {
        case type_id::bool_: return nb::bool_(value.integer() != 0);
        case type_id::int64: return nb::int_(value.integer());
        case type_id::uint64: return nb::int_(static_cast<std::uint64_t>(value.integer()));
        case type_id::complex128: return checked(PyComplex_FromDoubles(value.real(), value.imag()));
        default: return nb::float_(value.real());
    }
}

/// `function` takes two of Python's numbers, and runs again at each call.
nb::object derived_number(nb::handle function, nb::handle first, nb::handle second, nb::handle kind) {
    const auto compute = [function, held = keep_alive(nb::borrow(function))](scalar x, scalar y) -> scalar {
        const nb::object result = function(python_number(x), python_number(y));
        // A number of another kind than the integer that was traced has the function traced again.
        return is_huge_integer(result) ? scalar(std::complex<double>()) : from_python<scalar>(result);
    };
    return new_traced_number(detail::derive(from_python<scalar>(first), from_python<scalar>(second), compute), kind);
}

nb::object position_for(nb::handle item) {
    const traced_number* const number = as_traced_number(item);
    if (number == nullptr || number->value.id() != type_id::int64) return nb::borrow(item);
    return new_array(detail::traced_position(number->value));
}

const module_part part([](nb::module_& module) {
    nb::class_<traced_number>(module, "traced_number")
        .def_ro("_kind", &traced_number::kind)
        .def("_pinned", [](const traced_number& self) { return plain_number(self.value, self.kind); })
        .def("_as_traced",
             [](const traced_number& self) { return plain_number(detail::without_symbol(self.value), self.kind); });
    bind_raw(module, "set_number_class", [](nb::handle subclass) { number_class = subclass.inc_ref(); });
    bind_raw(module, "derived_number", derived_number);
});

}  // namespace

const traced_number* as_traced_number(nb::handle object) {
    return object.type().is(number_class) && nb::inst_ready(object) ? nb::inst_ptr<traced_number>(object) : nullptr;
}

nb::object new_traced_number(scalar value, nb::handle kind) {
    nb::object number = nb::inst_alloc(number_class);
    new (nb::inst_ptr<traced_number>(number)) traced_number{value, nb::borrow(kind)};
    nb::inst_mark_ready(number);
    return number;
}

nb::object plain_number(scalar value, nb::handle kind) { return kind(python_number(value)); }

detail::operand operand_of(const traced_number& number) {
    const std::optional<dtype> type = known_dtype(number.kind);
    return type ? detail::operand(detail::full({}, number.value, type)) : number.value;
}

nb::object with_traced_positions(nb::handle key) {
    if (detail::symbol_table::active == nullptr) return nb::borrow(key);
    if (!PyTuple_CheckExact(key.ptr())) return position_for(key);
    nb::list items;
    for (const nb::handle each : key) items.append(position_for(each));
    return checked(PyList_AsTuple(items.ptr()));
}

}  // namespace lazy::python
