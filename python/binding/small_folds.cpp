#include "python/binding/small_folds.hpp"

#include "lib/core/host_tuning.hpp"
#include "lib/exec/shortcuts.hpp"
#include "lib/exec/small_work.hpp"
#include "lib/host/strided_folds.hpp"
#include "lib/ops/small_arrays.hpp"
#include "lib/runtime/devices.hpp"
#include "python/binding/bind.hpp"
#include "python/binding/memory_order.hpp"
#include "python/binding/slicing.hpp"

namespace lazy::python {
namespace {

using namespace detail;
using object_span = std::span<PyObject* const>;

/// Makes an attempt on a node, after any waits that it needs.
template <class Attempt>
bool is_done_with(node& value, const Attempt& make_attempt) {
    attempt outcome = make_attempt();
    while (outcome == attempt::must_wait &&
           without_gil([&] { return bring_to_hand(std::array{&value}, urgency::number); }))
        outcome = make_attempt();
    return outcome == attempt::done;
}

nb::object number_for(node& value, const node* operand) {
    std::uint64_t bits = 0;
    const auto compute = [&] { return try_to_compute_number(value, operand, bits); };
    const bool is_known = value.extents.empty() && has_current_queue() && is_done_with(value, compute);
    return is_known ? new_scalar(value.type.id(), bits) : nb::object();
}

nb::object new_result(node_ref value, const node* operand) {
    nb::object number = number_for(*value, operand);
    return number.is_valid() ? std::move(number) : new_array(handle_of(std::move(value)));
}

/// A vector that the host can read now.
struct stored_vector {
    explicit stored_vector(nb::handle array) {
        const node* const whole = sliceable_node(array);
        if (whole == nullptr || !is_within_reach(*whole)) return;
        const array_object& state = state_of(array);
        const sliced_part& part = state.is_sliced ? state.part : sliced_part::whole(whole->extents);
        if (part.rank != 1) return;
        const auto size = static_cast<std::int64_t>(whole->type.itemsize());
        type = whole->type.id();
        count = part.axes[0].extent;
        first = whole->memory->host + offset_in(*whole, part);
        stride = stride_in(*whole, part.axes[0]) >> std::countr_zero(whole->type.itemsize());
        is_part = count * size < whole->memory->bytes;
    }

    type_id type = type_id::bool_;
    std::int64_t count = 0;
    std::byte* first = nullptr;
    std::int64_t stride = 0;
    bool is_part = false;
};

/// What `new_result` gives for the product's nodes, without making them.
nb::object try_dot_of_floats(nb::handle a, nb::handle b) {
    // A survey would find the work small with room to spare.
    constexpr auto most_terms = static_cast<std::int64_t>(host_tuning.small_work / 8);
    const stored_vector left(a);
    if (!is_floating(left.type) || left.count > most_terms) return {};
    const stored_vector right(b);
    if (right.type != left.type || right.count != left.count || !(left.is_part || right.is_part) ||
        !adds_without_plan() || !result_on_host(op::multiply, left.type))
        return {};
    return new_scalar(left.type,
                      host::dot_of_floats(left.type, left.count, left.first, left.stride, right.first, right.stride));
}

/// The array and the axes of a call that has no other arguments than those, and at most one axis.
struct fold_call {
    fold_call(object_span arguments, PyObject* names) {
        const bool has_axis = arguments.size() == 2 && PyLong_CheckExact(arguments[1]);
        const bool are_names_plain =
            names == nullptr || (has_axis && Py_SIZE(names) == 1 &&
                                 PyUnicode_CompareWithASCIIString(PyTuple_GetItem(names, 0), "axis") == 0);
        if ((arguments.size() != 1 && !has_axis) || !are_names_plain || !is_array(arguments[0]) || !takes_shortcuts() ||
            !has_current_queue())
            return;
        handle array = use(arguments[0]);
        const node& given = *handle_access::raw(array);
        const auto rank = std::ssize(given.extents);
        const std::int64_t axis = has_axis ? PyNumber_AsSsize_t(arguments[1], nullptr) : 0;
        if (may_block(array) || !sliced_part::suits(given) || axis < -rank || axis >= rank ||
            (has_axis && rank > 2 && may_reorder(arguments[0])))
            return;
        axes = has_axis ? axis_bit(axis < 0 ? axis + rank : axis) : axis_bit(rank) - 1;
        values = peek(std::move(array));
    }

    node_ref values;
    axis_set axes = 0;
};

template <op Operation>
nb::object try_fold(object_span arguments, PyObject* names) {
    const at_user_line line;
    fold_call call(arguments, names);
    if (!call.values) return {};
    const type_id type = call.values->type.id();
    const bool widens = Operation == op::add && is_integer(type) && size_of(type) < sizeof(std::int64_t);
    if (type == type_id::bool_ || widens) return {};
    const node* const operand = call.values.get();
    return new_result(make_reduce(Operation, std::move(call.values), call.axes, false), operand);
}

template <op Extreme>
nb::object try_to_find(object_span arguments, PyObject* names) {
    const fold_call call(arguments, names);
    node_ref positions;
    const auto find = [&] { return try_to_find_extremes(Extreme, *call.values, call.axes, positions); };
    return call.values && is_done_with(*call.values, find) ? new_array(handle(positions.release())) : nb::object();
}

/// `accumulate` of a small vector, for an op with this row in the table that is exact in any order. Otherwise None.
nb::object accumulated(nb::handle row, nb::handle array) {
    const auto position = from_python<std::uint64_t>(row);
    if (position >= std::size(op_table) || op_table[position].arity != 2) throw index_error("no such op can be folded");
    const auto operation = static_cast<op>(position);
    const fold_call call(std::array{array.ptr()}, nullptr);
    if (!call.values || call.values->extents.size() != 1 ||
        result_on_host(operation, call.values->type.id()) != call.values->type.id())
        return nb::none();
    node_ref folds;
    const auto fold = [&] { return try_to_accumulate(operation, *call.values, folds); };
    return is_done_with(*call.values, fold) ? new_array(handle(folds.release())) : nb::none();
}

const module_part part([](nb::module_& module) { bind_raw(module, "accumulated", accumulated); });

}  // namespace

call_shortcut shortcut_for(std::string_view name) {
    constexpr std::pair<std::string_view, call_shortcut> shortcuts[] = {
        {"matmul", try_product},
        {"dot", try_product},
        {"sum", try_fold<op::add>},
        {"min", try_fold<op::minimum>},
        {"max", try_fold<op::maximum>},
        {"argmin", try_to_find<op::minimum>},
        {"argmax", try_to_find<op::maximum>},
    };
    for (const auto& [its_name, shortcut] : shortcuts) {
        if (its_name == name) return shortcut;
    }
    return nullptr;
}

nb::object try_product(object_span arguments, PyObject* names) {
    if (arguments.size() != 2 || names != nullptr || !is_array(arguments[0]) || !is_array(arguments[1])) return {};
    if (nb::object sum = try_dot_of_floats(arguments[0], arguments[1]); sum.is_valid()) return sum;
    if (!takes_shortcuts()) return {};
    const at_user_line line;
    handle left = use(arguments[0]);
    handle right = use(arguments[1]);
    if (may_block(left) || may_block(right)) return {};
    node_ref product = small_product(peek(std::move(left)), peek(std::move(right)));
    return product ? new_result(std::move(product), nullptr) : nb::object();
}

nb::object computed_if_small(nb::object scalar) {
    const node_ref value = peek(state_of(scalar).value);
    nb::object number = takes_shortcuts() && value->depth > 0 ? number_for(*value, nullptr) : nb::object();
    return number.is_valid() ? std::move(number) : std::move(scalar);
}

}  // namespace lazy::python
