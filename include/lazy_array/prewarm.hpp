#pragma once

#include <functional>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include <lazy_array/evaluation.hpp>

namespace lazy {

/// Adds each distinct evaluation from now on to a manifest, as `LAZY_ARRAY_RECORD` does. An empty path stops that.
void set_record(const std::string& path);
/// Makes any compile a `compile_error` that names the expression, as `LAZY_ARRAY_STRICT=1` does.
void set_strict(bool enabled);

/// What happens to work whose kernel is in no cache.
enum class strictness {
    /// The kernel is compiled.
    off,
    error,
    /// It runs on the host, with one warning, as under `LAZY_ARRAY_STRICT=host`.
    host,
};
void set_strict(strictness chosen);

namespace detail {

template <class>
using shape_for = shape;

void precompile(const std::function<std::vector<any_array>()>& build);

template <class R>
std::vector<any_array> arrays_in(const R& result) {
    if constexpr (array_like<R>) {
        return {any_array(result)};
    } else if constexpr (array_range<R>) {
        return {result.begin(), result.end()};
    } else if constexpr (requires { std::tuple_size<R>::value; }) {
        return std::apply([](const auto&... each) { return std::vector<any_array>{any_array(each)...}; }, result);
    } else {
        return {};
    }
}

}  // namespace detail

/// Compiles, for the current device, what a formula or lambda needs on row-major arrays of the types `T` and of these
/// shapes, or of others of the same ranks: `precompile<float, float>(_1 * _2, {rows, 64}, {64})`.
/// The function is called once, with arrays that have no data, and may return an array, or a tuple or range of them.
template <class... T, class Function>
void precompile(Function&& function, const detail::shape_for<T>&... shapes) {
    detail::precompile([&]() -> std::vector<any_array> {
        std::tuple arrays{lazy_array<T>(detail::unchecked, detail::stand_in(dtype::of<T>(), shapes))...};
        if constexpr (std::is_void_v<std::invoke_result_t<Function&, lazy_array<T>&...>>) {
            std::apply(function, arrays);
            return {};
        } else {
            return detail::arrays_in(std::apply(function, arrays));
        }
    });
}

}  // namespace lazy
