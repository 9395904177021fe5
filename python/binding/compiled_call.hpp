#pragma once

#include <vector>

#include "lib/ops/compiled_function.hpp"
#include "python/binding/conversions.hpp"

namespace lazy::python {

/// The arguments of one call of a compiled function, as a flat list of arrays and numbers.
struct compiled_call {
    /// `function` is a `compile` of `_compiling.py`, which takes any other arguments apart.
    compiled_call(nb::handle function, nb::handle arguments, nb::handle keywords);

    /// Returns once no other thread is writing to any of the arrays.
    void await_arrays() const;
    /// The sources of the arrays, prepared.
    detail::call_arguments bind() const;
    /// All that a trace depends on, but for the numbers' values.
    detail::structural_key key_for(const detail::call_arguments& given) const;
    /// The object that holds a source: an argument, or the base of some.
    nb::handle holder_of(const detail::call_arguments& given, std::size_t source) const;

    /// How the leaves make the arguments, and a number that stands for that. None and 0 if they are the arguments.
    nb::object structure = nb::none();
    std::int64_t structure_number = 0;
    /// A tuple.
    nb::object leaves;
    detail::small_vector<nb::handle, 6> arrays;
    detail::number_values numbers;
};

/// Calls the function on stand-ins.
std::shared_ptr<detail::compiled_trace> trace_call(nb::handle function, const compiled_call& call,
                                                   const detail::call_arguments& given);
/// What the function returns, from what a round of its trace has given.
nb::object returned_by(const detail::compiled_trace& trace, nb::handle function, const compiled_call& call,
                       const detail::call_arguments& given, std::span<const scalar> numbers,
                       detail::result_list results);

}  // namespace lazy::python
