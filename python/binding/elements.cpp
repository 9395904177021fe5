#include "python/binding/elements.hpp"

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

std::int64_t signed_value(const node& constant) {
    const auto spare_bits = static_cast<int>(64 - 8 * constant.type.itemsize());
    return static_cast<std::int64_t>(constant.bits << spare_bits) >> spare_bits;
}

/// Python's number for a scalar that is a constant; otherwise None.
nb::object known_number(nb::handle scalar) {
    const node* const constant = known_constant(scalar.ptr());
    if (constant == nullptr) return nb::none();
    const type_id type = constant->type.id();
    const std::uint64_t bits = constant->bits;
    if (type == type_id::bool_) return nb::bool_(bits != 0);
    if (is_integer(type)) return is_signed(type) ? nb::int_(signed_value(*constant)) : nb::int_(bits);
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
    const node* const constant = known_constant(object);
    if (constant == nullptr || !is_signed(constant->type.id())) return std::nullopt;
    return signed_value(*constant);
}

std::optional<std::uint64_t> known_bits(PyObject* object, type_id type) {
    if (PyFloat_CheckExact(object)) {
        const double number = PyFloat_AS_DOUBLE(object);
        if (type == type_id::float64) return std::bit_cast<std::uint64_t>(number);
        return type == type_id::float32 ? std::optional(bits_of(number, type)) : std::nullopt;
    }
    if (PyLong_CheckExact(object)) {
        int overflows = 0;
        const scalar number = PyLong_AsLongLongAndOverflow(object, &overflows);
        const bool suits = is_integer(type) ? fits(number, type) : type == type_id::float32 || type == type_id::float64;
        return suits && overflows == 0 ? std::optional(bits_of(number, type)) : std::nullopt;
    }
    const node* const constant = constant_in(object);
    return constant != nullptr && constant->type == type ? std::optional(stored_bits(*constant)) : std::nullopt;
}

nb::object try_on_numbers(op operation, std::span<PyObject* const> operands) {
    const node* model = constant_in(operands.front());
    if (model == nullptr) model = constant_in(operands.back());
    if (model == nullptr || operands.size() > 2) return {};
    const type_id type = model->type.id();
    const std::optional<std::uint64_t> first = known_bits(operands.front(), type);
    const std::optional<std::uint64_t> last = known_bits(operands.back(), type);
    const std::optional<type_id> given = first && last ? result_on_host(operation, type) : std::nullopt;
    if (!given) return {};
    node_ref result = make_node(node_kind::constant, *given, {});
    const void* const addresses[] = {&*first, &*last};
    host::loop_for(operation, type).run(1, &result->bits, addresses);
    return new_scalar(std::move(result));
}

}  // namespace lazy::python
