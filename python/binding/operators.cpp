// Elementwise ops, as operators and as functions.
#include <algorithm>
#include <cmath>

#include <lazy_array/elementwise.hpp>

#include "python/binding/bind.hpp"
#include "python/binding/deferral.hpp"
#include "python/binding/elements.hpp"
#include "python/binding/memory_order.hpp"
#include "python/binding/slicing.hpp"
#include "python/binding/slots.hpp"
#include "python/binding/small_folds.hpp"
#include "python/binding/storing.hpp"
#include "python/binding/traced_numbers.hpp"

namespace lazy::python {
namespace {

using detail::op;
using detail::operand;
using object_span = std::span<PyObject* const>;

/// An integer of more than 64 bits is a float where the op computes in floats, and beyond every integer it is
/// compared with.
operand huge_operand(op operation, nb::handle integer, object_span all) {
    const bool meets_floats = std::any_of(all.begin(), all.end(), [](PyObject* each) {
        return is_array(each) && detail::kind_of(snapshot(each).dtype().id()) >= 2;
    });
    if (!meets_floats && info(operation).rule == detail::type_rule::compare)
        return std::copysign(HUGE_VAL, from_python<double>(integer));
    return operand_beside(integer, meets_floats || operation == op::divide ? type_id::float64 : type_id::int64);
}

nb::object build_node(op operation, object_span objects) {
    detail::small_vector<operand, 3> operands;
    const bool always_bounds = takes_in_memory(objects);
    bool blocks = false;
    bool reorders = false;
    for (PyObject* each : objects) {
        reorders = reorders || may_reorder(each);
        if (is_array(each)) {
            operands.push_back(use(each, always_bounds));
            blocks = blocks || may_block(operands.back().array);
        } else {
            operands.push_back(is_huge_integer(each) ? huge_operand(operation, each, objects)
                                                     : from_python<operand>(each));
        }
    }
    nb::object result = new_array(without_gil_if(blocks, [&] { return detail::apply(operation, operands); }));
    if (reorders) follow_operands(result, objects);
    return result;
}

/// Whether an operator should take the object. Other libraries' arrays get to do the operation themselves.
bool is_operand(nb::handle object) {
    PyObject* const raw = object.ptr();
    if (is_array(object) || PyFloat_Check(raw) || PyLong_Check(raw) || PyComplex_Check(raw)) return true;
    if (PyList_Check(raw) || PyTuple_Check(raw) || PyRange_Check(raw) || known_dtype(object.type())) return true;
    if (as_traced_number(object) != nullptr) return true;
    const nb::module_ numpy = nb::module_::import_("numpy");
    return object.type().is(numpy.attr("ndarray")) ||
           nb::isinstance(object, nb::make_tuple(numpy.attr("generic"), numpy.attr("memmap")));
}

/// A list or a tuple times a scalar is Python's own repetition.
bool repeats_sequence(PyObject* sequence, PyObject* count) {
    return (PyList_Check(sequence) || PyTuple_Check(sequence)) && is_scalar(count);
}

nb::object binary(op operation, PyObject* left, PyObject* right) {
    if (!is_operand(left) || !is_operand(right)) {
        const nb::object answer = nb::module_::import_("lazy_array._deferral").attr("operator_answer");
        return answer(to_python(std::string(info(operation).name)), nb::handle(left), nb::handle(right));
    }
    if (operation == op::multiply && (repeats_sequence(left, right) || repeats_sequence(right, left)))
        return nb::borrow(Py_NotImplemented);
    return build_node(operation, std::array{left, right});
}

nb::object update(op operation, PyObject* array, PyObject* other) {
    if (!is_operand(other) && !nb::hasattr(other, "__array__")) return nb::borrow(Py_NotImplemented);
    if (await(array).base.is_valid()) store_in_own_order(array);
    operand value =
        is_huge_integer(other) ? huge_operand(operation, other, std::array{array}) : from_python<operand>(other);
    const write_access access(array);
    without_gil([&] { update_whole(access.target(), operation, std::move(value)); });
    return nb::borrow(array);
}

template <op Op>
PyObject* unary_slot(PyObject* array) {
    const std::array operands{array};
    return in_slot([&] { return try_on_numbers(Op, operands); }, [&] { return build_node(Op, operands); });
}

PyObject* plain_operator(op operation, PyObject* left, PyObject* right) {
    return in_slot(
        [&] {
            return try_on_numbers(operation, std::array{left, right});
        },
        [&] { return binary(operation, left, right); });
}

PyObject* compound_operator(op operation, PyObject* array, PyObject* other) {
    // Python then binds the name to the result of the plain operator.
    if (is_scalar(array)) return Py_NewRef(Py_NotImplemented);
    return in_slot([&] { return try_to_update_part(operation, array, other) ? nb::borrow(array) : nb::object(); },
                   [&] { return update(operation, array, other); });
}

template <auto Function, op Op>
PyObject* binary_slot(PyObject* left, PyObject* right) {
    return Function(Op, left, right);
}

template <auto Function>
PyObject* power_slot(PyObject* base, PyObject* exponent, PyObject* modulus) {
    return modulus == Py_None ? binary_slot<Function, op::pow>(base, exponent) : Py_NewRef(Py_NotImplemented);
}

PyObject* compare_slot(PyObject* left, PyObject* right, int relation) {
    constexpr op relations[] = {op::less, op::less_equal, op::equal, op::not_equal, op::greater, op::greater_equal};
    static_assert(Py_LT == 0 && Py_LE == 1 && Py_EQ == 2 && Py_NE == 3 && Py_GT == 4 && Py_GE == 5);
    return plain_operator(relations[relation], left, right);
}

PyObject* product_slot(PyObject* left, PyObject* right) {
    return in_slot(
        [&] {
            return try_product(std::array{left, right}, nullptr);
        },
        [&] {
            const nb::object functions = nb::module_::import_("lazy_array._functions");
            return functions.attr("matmul")(nb::handle(left), nb::handle(right));
        });
}

op op_at(std::size_t row) {
    if (row >= std::size(detail::op_table)) throw index_error("the op table has no such row");
    return static_cast<op>(row);
}

/// An elementwise function: a row of the op table, or a function of the registry that is composed of them. A call with
/// anything but the operands goes to the subclass.
struct op_function {
    explicit op_function(std::size_t row) : operation(op_at(row)), arity(info(operation).arity) {}
    op_function(nb::callable function, std::size_t operands) : composed(std::move(function)), arity(operands) {}

    op operation = op::positive;
    nb::object composed;
    std::size_t arity;
};

nb::object call_op(PyObject* function, PyObject* arguments, PyObject* keywords) {
    const op_function& called = *nb::inst_ptr<op_function>(function);
    const object_span objects(PySequence_Fast_ITEMS(arguments), PyTuple_GET_SIZE(arguments));
    if (objects.size() != called.arity || (keywords != nullptr && PyDict_GET_SIZE(keywords) > 0))
        return checked(PyObject_Call(nb::getattr(function, "_call_with_options").ptr(), arguments, keywords));
    if (called.composed.is_valid()) return checked(PyObject_Call(called.composed.ptr(), arguments, nullptr));
    nb::object number = try_on_numbers(called.operation, objects);
    return number.is_valid() ? std::move(number) : build_node(called.operation, objects);
}

PyObject* call_slot(PyObject* function, PyObject* arguments, PyObject* keywords) {
    return in_slot([&] {
        if (!nb::inst_ready(function)) throw type_error("this function has not been initialised");
        return ours_or_numpys(function, arguments, keywords, [&] { return call_op(function, arguments, keywords); });
    });
}

const module_part part([](nb::module_& module) {
    static const PyType_Slot slots[] = {slot(Py_tp_call, call_slot), {0, nullptr}};
    nb::class_<op_function>(module, "op_function", nb::type_slots(slots))
        .def(nb::init<std::size_t>())
        .def(nb::init<nb::callable, std::size_t>());
    nb::list rows;
    for (const detail::op_info& row : detail::op_table)
        rows.append(nb::make_tuple(to_python(std::string(row.name)), row.arity));
    module.attr("op_table") = rows;
});

}  // namespace

slot_list operator_slots() {
#define LAZY_ARRAY_SLOTS(python_name, name)                           \
    slot(Py_nb_##python_name, binary_slot<plain_operator, op::name>), \
        slot(Py_nb_inplace_##python_name, binary_slot<compound_operator, op::name>)
    return {LAZY_ARRAY_SLOTS(add, add),
            LAZY_ARRAY_SLOTS(subtract, subtract),
            LAZY_ARRAY_SLOTS(multiply, multiply),
            LAZY_ARRAY_SLOTS(true_divide, divide),
            LAZY_ARRAY_SLOTS(floor_divide, floor_divide),
            LAZY_ARRAY_SLOTS(remainder, remainder),
            LAZY_ARRAY_SLOTS(and, bitwise_and),
            LAZY_ARRAY_SLOTS(or, bitwise_or),
            LAZY_ARRAY_SLOTS(xor, bitwise_xor),
            LAZY_ARRAY_SLOTS(lshift, left_shift),
            LAZY_ARRAY_SLOTS(rshift, right_shift),
            slot(Py_nb_power, power_slot<plain_operator>),
            slot(Py_nb_inplace_power, power_slot<compound_operator>),
            slot(Py_nb_matrix_multiply, product_slot),
            slot(Py_nb_negative, unary_slot<op::negative>),
            slot(Py_nb_positive, unary_slot<op::positive>),
            slot(Py_nb_absolute, unary_slot<op::abs>),
            slot(Py_nb_invert, unary_slot<op::invert>),
            slot(Py_tp_richcompare, compare_slot)};
#undef LAZY_ARRAY_SLOTS
}

}  // namespace lazy::python
