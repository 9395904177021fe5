// Python functions as operators: traced ones, loops, and OpenCL C.
#include "python/binding/tracing.hpp"

#include <algorithm>

#include <lazy_array/cl_function.hpp>
#include <lazy_array/loops.hpp>

#include "lib/ops/tracing.hpp"
#include "python/binding/bind.hpp"

namespace lazy::python {
namespace {

/// A value that an operator gives. A number stays a kernel argument.
any_array result_of(nb::handle object) {
    auto value = from_python<detail::operand>(object);
    return {detail::unchecked, value.weak ? detail::full({}, std::move(value), {}) : std::move(value.array)};
}

std::vector<any_array> results_of(nb::handle tuple) {
    std::vector<any_array> results;
    for (const nb::handle each : tuple) results.push_back(result_of(each));
    return results;
}

nb::object call_with(nb::handle function, const std::vector<any_array>& arguments) {
    return checked(PyObject_CallObject(function.ptr(), to_python(arguments).ptr()));
}

/// `function` gives a tuple of values; so does this. With `twice`, it must give the same ones when it is called again.
nb::object transform(nb::handle function, nb::handle operands, bool twice) {
    detail::element_trace tracing(results_of(operands));
    const std::vector<any_array> results = results_of(call_with(function, tracing.elements()));
    const std::vector<any_array> again = twice ? results_of(call_with(function, tracing.elements())) : results;
    return to_python(without_gil([&] {
        if (!std::ranges::equal(results, again, detail::is_same_trace)) {
            throw value_error(
                "vectorize: two calls of the function gave different results, but one call stands for all elements; "
                "pass random numbers and counters as array arguments");
        }
        return tracing.finish(results);
    }));
}

/// `condition` and `body` take the counter and then the parts of the state; `body` gives a tuple.
nb::object loop(nb::handle initial, nb::handle condition, nb::handle body) {
    const detail::loop_builder builder(results_of(initial));
    std::vector<any_array> arguments = builder.state();
    arguments.insert(arguments.begin(), any_array(detail::unchecked, builder.counter()));
    const std::vector<any_array> next = results_of(call_with(body, arguments));
    if (next.size() != builder.state().size()) throw value_error("loop: the body must return the whole state");
    const any_array goes_on = result_of(call_with(condition, arguments));
    return to_python(without_gil([&] { return builder.finish(goes_on, next); }));
}

/// Each part of the state is paired with whether it is passed as a pointer.
handle call_foreign(std::string source, std::string name, dtype result, std::vector<dtype> parameters,
                    const std::vector<std::pair<any_array, bool>>& state, std::vector<detail::operand> arguments) {
    detail::foreign_function function{std::move(source), std::move(name), result, std::move(parameters), {}};
    for (const auto& [value, is_pointer] : state) function.state.emplace_back(value).is_pointer = is_pointer;
    return detail::call_foreign(function, arguments);
}

const module_part part([](nb::module_& module) {
    bind_raw(module, "transform", transform);
    bind_raw(module, "loop", loop);
    bind(module, "call_foreign", call_foreign);
});

}  // namespace

any_array call_operator(nb::handle function, const std::vector<any_array>& elements) {
    return result_of(call_with(function, elements));
}

}  // namespace lazy::python
