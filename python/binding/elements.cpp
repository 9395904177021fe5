#include "python/binding/elements.hpp"

#include <bit>

#include "lib/exec/shortcuts.hpp"
#include "lib/ops/assigned_value.hpp"
#include "lib/ops/small_arrays.hpp"
#include "python/binding/bind.hpp"

namespace lazy::python {
namespace {

using namespace detail;

/// The node of a base of real numbers that is at hand, and that no other thread is writing to.
node* node_at_hand(nb::handle array) {
    if (!is_array(array)) return nullptr;
    array_object& state = state_of(array);
    if (state.base.is_valid() || state.is_scalar || state.is_being_written) return nullptr;
    node* const value = handle_access::raw(state.value);
    return is_at_hand(*value) && !is_compound(value->type.id()) ? value : nullptr;
}

bool read_positions(std::span<PyObject* const> key, shape& positions) {
    for (PyObject* const each : key) {
        int overflows = 0;
        const std::optional<std::int64_t> position =
            PyLong_CheckExact(each) ? PyLong_AsLongLongAndOverflow(each, &overflows) : known_integer(each);
        if (!position || overflows != 0) return false;
        positions.push_back(*position);
    }
    return true;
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
    if (!is_scalar(object)) return nullptr;
    const node* const value = handle_access::raw(state_of(object).value);
    return value->kind() == node_kind::constant && takes_shortcuts() ? value : nullptr;
}

std::optional<std::int64_t> known_integer(PyObject* object) {
    const node* const constant = known_constant(object);
    if (constant == nullptr || !is_signed(constant->type.id())) return std::nullopt;
    return signed_value(*constant);
}

nb::object try_to_get_element(nb::handle array, std::span<PyObject* const> key) {
    const node* const stored = node_at_hand(array);
    shape positions;
    if (stored == nullptr || !read_positions(key, positions) || !takes_shortcuts()) return {};
    const std::optional<std::int64_t> offset = element_offset(*stored, positions);
    return offset ? new_array(handle(load_element(*stored, *offset).release())) : nb::object();
}

bool try_to_set_element(nb::handle array, std::span<PyObject* const> key, nb::handle value) {
    node* const stored = node_at_hand(array);
    shape positions;
    if (stored == nullptr || state_of(array).is_read_only || !read_positions(key, positions)) return false;
    if (const node* const constant = known_constant(value.ptr()))
        return constant->type == stored->type && store_element(*stored, positions, *constant);
    const bool is_plain =
        is_floating(stored->type.id()) ? PyFloat_CheckExact(value.ptr()) : PyLong_CheckExact(value.ptr());
    if (!is_plain || !element_offset(*stored, positions)) return false;
    return store_element(*stored, positions,
                         *assigned_as("assignment", assigned_value(value, stored->type), stored->type));
}

}  // namespace lazy::python
