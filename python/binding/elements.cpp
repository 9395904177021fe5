#include "python/binding/elements.hpp"

#include <algorithm>
#include <bit>

#include "lib/exec/shortcuts.hpp"
#include "lib/host/loops.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/small_arrays.hpp"
#include "python/binding/bind.hpp"

namespace lazy::python {
namespace {

using namespace detail;

const node* constant_in(PyObject* object) {
    if (!is_scalar(object)) return nullptr;
    const node* const value = handle_access::raw(state_of(object).value);
    return value->kind() == node_kind::constant ? value : nullptr;
}

std::int64_t signed_value(type_id type, std::uint64_t bits) {
    const auto spare_bits = static_cast<int>(64 - 8 * size_of(type));
    return static_cast<std::int64_t>(bits << spare_bits) >> spare_bits;
}

struct typed_number {
    type_id type;
    std::uint64_t bits;
};

/// Reads a known scalar or a real one of NumPy's, which holds its value after its head.
bool read_typed(PyObject* object, typed_number& number) {
    if (const node* const constant = constant_in(object)) return number = {constant->type.id(), constant->bits}, true;
    if (PyFloat_CheckExact(object) || PyLong_CheckExact(object) || Py_IS_TYPE(object, array_class)) return false;
    const std::optional<dtype> type = known_dtype(nb::handle(object).type());
    if (!type || is_compound(type->id())) return false;
    return number = {type->id(), loaded_bits(type->id(), object + 1)}, true;
}

bool read_weak(PyObject* object, type_id type, std::uint64_t& bits) {
    const bool holds_floats = type == type_id::float32 || type == type_id::float64;
    if (PyFloat_CheckExact(object)) {
        const double number = PyFloat_AsDouble(object);
        bits = type == type_id::float32 ? bits_of(number, type) : std::bit_cast<std::uint64_t>(number);
        return holds_floats;
    }
    if (!PyLong_CheckExact(object)) return false;
    int overflows = 0;
    const scalar number = PyLong_AsLongLongAndOverflow(object, &overflows);
    bits = bits_of(number, type);
    return overflows == 0 && (holds_floats || (is_integer(type) && fits(number, type)));
}

nb::object applied(op operation, type_id type, const std::array<std::uint64_t, 2>& operands) {
    const std::optional<type_id> given = result_on_host(operation, type);
    if (!given) return {};
    std::uint64_t bits = 0;
    const void* const addresses[] = {operands.data(), &operands[1]};
    host::loop_for(operation, type).run(1, &bits, addresses);
    return new_scalar(*given, bits);
}

/// Operands that promote to float64, whatever the op would do about integers of unlike types.
nb::object applied_in_float64(op operation, std::span<PyObject* const> operands) {
    small_vector<operand_type, 2> types;
    std::array<std::uint64_t, 2> bits{};
    for (PyObject* const each : operands) {
        std::uint64_t& own = bits[types.size()];
        if (typed_number number; read_typed(each, number)) {
            own = number.bits;
            const void* const address = &number.bits;
            if (number.type != type_id::float64) host::loop_for(number.type, type_id::float64).run(1, &own, &address);
            types.push_back({number.type});
        } else if (read_weak(each, type_id::float64, own)) {
            types.push_back({PyFloat_CheckExact(each) ? type_id::float64 : type_id::int64, true});
        } else {
            return {};
        }
    }
    const resolution resolved = resolve(operation, types);
    const bool compares_integers =
        info(operation).rule == type_rule::compare && !is_floating(types[0].id) && !is_floating(types.back().id);
    return resolved.valid && resolved.compute == type_id::float64 && !compares_integers
               ? applied(operation, type_id::float64, bits)
               : nb::object();
}

/// Python's number for a scalar that is a constant; otherwise None.
nb::object known_number(nb::handle scalar) {
    const node* const constant = known_constant(scalar.ptr());
    if (constant == nullptr) return nb::none();
    const type_id type = constant->type.id();
    const std::uint64_t bits = constant->bits;
    if (type == type_id::bool_) return nb::bool_(bits != 0);
    if (is_integer(type)) return is_signed(type) ? nb::int_(signed_value(type, bits)) : nb::int_(bits);
    return nb::float_(type == type_id::float64 ? std::bit_cast<double>(bits)
                                               : std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
}

const module_part part([](nb::module_& module) { module.def("known_number", known_number); });

}  // namespace

const node* known_constant(PyObject* object) {
    const node* const constant = constant_in(object);
    return constant != nullptr && takes_shortcuts() ? constant : nullptr;
}

std::optional<std::int64_t> known_integer(PyObject* object) {
    typed_number number{};
    if (!read_typed(object, number) || !is_integer(number.type) || !takes_shortcuts()) return std::nullopt;
    if (is_signed(number.type)) return signed_value(number.type, number.bits);
    return static_cast<std::int64_t>(std::min<std::uint64_t>(number.bits, INT64_MAX));
}

bool read_bits(PyObject* object, type_id type, std::uint64_t& bits) {
    typed_number number{};
    return read_typed(object, number) ? (bits = number.bits, number.type == type) : read_weak(object, type, bits);
}

nb::object try_on_numbers(op operation, std::span<PyObject* const> operands) {
    const node* model = constant_in(operands.front());
    if (model == nullptr) model = constant_in(operands.back());
    if (model == nullptr || operands.size() > 2) return {};
    if (operation == op::pow) {
        int overflows = 0;
        const bool squares =
            PyLong_CheckExact(operands[1]) && PyLong_AsLongLongAndOverflow(operands[1], &overflows) == 2;
        return squares ? applied(op::square, model->type.id(), {model->bits}) : nb::object();
    }
    const type_id type = model->type.id();
    std::array<std::uint64_t, 2> bits{};
    if (read_bits(operands.front(), type, bits[0]) && read_bits(operands.back(), type, bits[1])) {
        if (nb::object result = applied(operation, type, bits); result.is_valid()) return result;
    }
    return applied_in_float64(operation, operands);
}

}  // namespace lazy::python
