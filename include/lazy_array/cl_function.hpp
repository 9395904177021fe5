#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <lazy_array/detail/tracing.hpp>

namespace lazy {

/// State that a `cl_function` writes to, as an atomic counter is. The array must outlive the function's calls.
struct writable {
    explicit writable(detail::handle& target) : array(&target) {}
    detail::handle* array;
};

namespace detail {

struct function_state {
    template <element T>
    function_state(const T& host) : value(as_array(host)) {}
    template <class T>
    function_state(lazy_array<T> table) : value(std::move(table)), is_pointer(true) {}
    function_state(writable output) : is_pointer(true), written(output.array) {}

    any_array value;
    bool is_pointer = false;
    handle* written = nullptr;
};

struct foreign_function {
    std::string source;
    std::string name;
    dtype result;
    std::vector<dtype> parameters;
    std::vector<function_state> state;
};

/// Consumes the arguments.
handle call_foreign(const foreign_function& function, std::span<operand> arguments);

}  // namespace detail

template <class Signature>
class cl_function;

/// A function in OpenCL C as an operator: `cl_function<float(float, int)>(source, "name")`. Numbers and vectors are
/// passed by value and complex numbers as 2-vectors. A struct is passed as a `const` pointer and returned by value;
/// the source declares it. The function must have no side effects, other than through `writable` state.
template <class R, class... P>
class cl_function<R(P...)> {
public:
    cl_function(std::string_view source, std::string_view name)
        : function_{std::string(source), std::string(name), dtype::of<R>(), {dtype::of<P>()...}, {}} {}

    /// The function with further arguments after its elements: host values as their C++ types, arrays as `global`
    /// pointers to their row-major elements, and `writable` arrays. With one of those, each call is queued at once
    /// and runs exactly once for each element, in no set order.
    template <class... S>
    cl_function with(S&&... state) const {
        cl_function bound = *this;
        (bound.function_.state.emplace_back(std::forward<S>(state)), ...);
        return bound;
    }

    /// Applies it to arrays and scalars, which broadcast and are converted to the declared types.
    template <detail::operand_like... A>
    requires(sizeof...(A) == sizeof...(P)) auto operator()(A&&... arguments) const {
        std::array<detail::operand, sizeof...(A)> operands{detail::operand(std::forward<A>(arguments))...};
        return typename detail::result_class<R, std::remove_cvref_t<A>...>::type(
            detail::unchecked, detail::call_foreign(function_, operands));
    }

private:
    detail::foreign_function function_;
};

}  // namespace lazy
