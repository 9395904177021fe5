// `compile`: from the arguments of a call to a trace, and running that.
#include "python/binding/compiled_call.hpp"

#include <algorithm>
#include <list>

#include "lib/graph/deferred_work.hpp"
#include "python/binding/bind.hpp"
#include "python/binding/slots.hpp"
#include "python/binding/storing.hpp"

namespace lazy::python {
namespace {

using namespace detail;

bool is_leaf(PyObject* object) {
    if (is_array(object) || PyFloat_CheckExact(object) || PyComplex_CheckExact(object)) return true;
    if (PyLong_CheckExact(object))
        return !is_huge_integer(object) && from_python<scalar>(object).id() == type_id::int64;
    const std::optional<dtype> type = known_dtype(nb::handle(object).type());
    return type && *type != type_id::bool_;
}

/// Takes arguments apart as `_take_apart` does, but only as far as it takes to know their structure again.
struct outline {
    /// Gives false if only Python can tell: for a value without a hash, or containers that are nested deeply.
    bool add(nb::handle value, int depth = 0) {  // NOLINT(misc-no-recursion): `depth` bounds it
        constexpr int deepest = 8;
        PyObject* const raw = value.ptr();
        if (is_leaf(raw)) return leaves.append(value), marks.append(nb::ellipsis()), true;
        marks.append(value.type());
        const bool is_dict = PyDict_CheckExact(raw);
        if (!is_dict && !PyList_CheckExact(raw) && !PyTuple_CheckExact(raw) &&
            !(PyTuple_Check(raw) && nb::hasattr(value, "_make"))) {
            marks.append(value);
            return PyObject_Hash(raw) != -1 || (PyErr_Clear(), false);
        }
        marks.append(nb::len(value));
        for (const nb::handle each : checked(PySequence_Tuple(raw))) {
            if (is_dict) marks.append(each), marks.append(each.type());
            if (depth == deepest || !add(is_dict ? nb::object(value[each]) : nb::borrow(each), depth + 1)) return false;
        }
        return true;
    }

    nb::list marks;
    nb::list leaves;
};

/// Sole use of the arrays that a trace changes.
class changed_arrays {
public:
    changed_arrays(const compiled_trace& trace, const compiled_call& call, const call_arguments& given) {
        call.await_arrays();
        for (const compiled_trace::change& each : trace.changes) {
            for (std::size_t i = 0; i < call.arrays.size(); ++i) {
                if (given.arguments()[i].source != each.source || state_of(call.arrays[i]).is_read_only) continue;
                accesses_.emplace_back(call.arrays[i]);
                break;
            }
        }
    }

private:
    std::list<write_access> accesses_;
};

/// Gives what the last round returns, or with `counts` the number of rounds.
nb::object run_rounds(nb::handle function, nb::handle arguments, nb::handle keywords, std::int64_t rounds,
                      bool stops_when_true, bool counts) {
    if (!nb::inst_ready(function)) throw type_error("this function has not been initialised");
    trace_cache& traces = *nb::inst_ptr<trace_cache>(function);
    const compiled_call call(function, arguments, keywords);
    std::int64_t done = 0;
    for (compiled_trace::progress made; done < rounds && !made.has_met_condition; done += made.rounds) {
        if (done > 0 && PyErr_CheckSignals() < 0) throw nb::python_error();
        call_arguments given = call.bind();
        structural_key key = call.key_for(given);
        number_values values = call.numbers;
        std::shared_ptr<compiled_trace> trace = traces.find(key, given, values);
        if (!trace) {
            trace = trace_call(function, call, given);
            trace->numbers.append_traced(values);
            traces.add(std::move(key), trace);
        }
        result_list results;
        {
            const changed_arrays sole_use(*trace, call, given);
            made = without_gil([&] { return trace->run(given, values, rounds - done, stops_when_true, results); });
        }
        if (!counts) return returned_by(*trace, function, call, given, values, std::move(results));
    }
    return nb::int_(done);
}

PyObject* call_slot(PyObject* function, PyObject* arguments, PyObject* keywords) {
    return in_slot([&] {
        if (!is_tracing_function()) return run_rounds(function, arguments, keywords, 1, false, false);
        return checked(PyObject_Call(nb::getattr(function, "__wrapped__").ptr(), arguments, keywords));
    });
}

const module_part part([](nb::module_& module) {
    static const PyType_Slot slots[] = {slot(Py_tp_call, call_slot), {0, nullptr}};
    nb::class_<trace_cache>(module, "compiled_function", nb::type_slots(slots)).def(nb::init<>());
    bind_raw(module, "is_compiling", [] { return is_tracing_function(); });
    bind_raw(module, "run_rounds",
             [](nb::handle function, nb::handle arguments, nb::handle keywords, nb::handle rounds, bool until) {
                 if (!nb::isinstance<trace_cache>(function) || !PyTuple_Check(arguments.ptr()) ||
                     !PyDict_Check(keywords.ptr()))
                     throw type_error("expected a compiled function, a tuple and a dict");
                 return run_rounds(function, arguments, keywords, from_python<std::int64_t>(rounds), until, true);
             });
});

}  // namespace

compiled_call::compiled_call(nb::handle function, nb::handle arguments, nb::handle keywords)
    : leaves(nb::borrow(arguments)) {
    const bool has_keywords = keywords.is_valid() && PyDict_Size(keywords.ptr()) > 0;
    if (has_keywords || !std::ranges::all_of(tuple_items(arguments), is_leaf)) {
        const nb::object named = has_keywords ? nb::borrow(keywords) : nb::dict();
        outline found;
        const bool is_whole = found.add(arguments) && found.add(named);
        const nb::object marks = is_whole ? checked(PyList_AsTuple(found.marks.ptr())) : nb::none();
        nb::object known = function.attr("_structures").attr("get")(marks);
        leaves = found.leaves;
        if (known.is_none()) {
            const nb::object parts = function.attr("_take_apart")(arguments, named, marks);
            known = parts[0];
            leaves = parts[1];
        }
        structure = known[0];
        structure_number = from_python<std::int64_t>(known[1]);
        leaves = checked(PySequence_Tuple(leaves.ptr()));
    }
    for (PyObject* const each : tuple_items(leaves))
        is_array(each) ? arrays.push_back(each) : numbers.push_back(without_symbol(from_python<scalar>(each)));
    // A sliced view gets its alias.
    for (const nb::handle each : arrays) await(each);
}

void compiled_call::await_arrays() const {
    const auto is_busy = [](nb::handle each) { return state_of(base_of(each)).is_being_written.load(); };
    while (std::ranges::any_of(arrays, is_busy)) {
        for (const nb::handle each : arrays) await(each);
    }
}

call_arguments compiled_call::bind() const {
    small_vector<handle*, 6> handles;
    for (const nb::handle each : arrays) {
        store_in_own_order(each);
        handles.push_back(&state_of(each).value);
    }
    await_arrays();
    call_arguments given(handles);
    if (!given.is_prepared()) without_gil([&] { given.prepare(); });
    return given;
}

structural_key compiled_call::key_for(const call_arguments& given) const {
    structural_key key;
    key.reserve(12 * tuple_items(leaves).size() + 4);
    key.add(structure_number);
    for (PyObject* const each : tuple_items(leaves)) {
        if (!is_array(each)) {
            key.add_address(Py_TYPE(each));
            continue;
        }
        const array_object& state = state_of(each);
        const array_object& whole = state_of(base_of(each));
        key.add(int{state.is_scalar} | int{state.is_read_only} << 1 | int{whole.is_read_only} << 2 |
                int{whole.stands_for_other_memory} << 3 | int{state.place.has_value()} << 4);
        key.add_list(whole.order);
        if (state.place) key.add_list(state.place->strides);
    }
    given.describe(key);
    return key;
}

nb::handle compiled_call::holder_of(const call_arguments& given, std::size_t source) const {
    const auto arguments = given.arguments();
    const nb::handle first =
        arrays[std::ranges::find(arguments, source, &call_arguments::argument::source) - arguments.begin()];
    return given.sources()[source].array == &state_of(first).value ? first : base_of(first);
}

}  // namespace lazy::python
