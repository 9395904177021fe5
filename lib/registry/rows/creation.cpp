#include <lazy_array/creation.hpp>
#include <lazy_array/indices.hpp>
#include <lazy_array/spacing.hpp>

#include "lib/registry/rows/subjects.hpp"

namespace lazy::registry {
namespace {

handle converted(handle array, optional_type type) { return type ? detail::astype(std::move(array), *type) : array; }

handle zeros(const shape& extents, optional_type type) { return detail::zeros(extents, type.value_or(dtype())); }

handle zeros_like(const handle& model, optional_type type, const std::optional<shape>& extents) {
    return detail::zeros(extents ? *extents : model.shape(), type.value_or(model.dtype()));
}

handle full_like(const handle& model, operand fill, optional_type type, const std::optional<shape>& extents) {
    return detail::full(extents ? *extents : model.shape(), std::move(fill), type.value_or(model.dtype()));
}

handle arange(std::optional<scalar> start, std::optional<scalar> stop, std::optional<scalar> step, optional_type type) {
    if (!stop) std::swap(start, stop);
    if (!stop) throw type_error("arange: the argument 'stop' is missing");
    return detail::arange(start.value_or(0), *stop, step.value_or(1), type);
}

outcome linspace(const operand& start, const operand& stop, int64_t count, bool endpoint, bool with_step,
                 optional_type type, int64_t axis) {
    handle values = detail::linspace_between(start, stop, count, endpoint, type, axis);
    if (!with_step) return values;
    return std::pair(std::move(values), detail::linspace_step(start, stop, count, endpoint));
}

handle eye(int64_t rows, optional_integer columns, int64_t k, optional_type type) {
    return detail::eye(rows, columns.value_or(rows), k, type.value_or(dtype()));
}

}  // namespace

std::vector<row> creation_rows() {
    return {
        {"array(object: array, dtype: dtype = None) -> ndarray",
         "An array with the values of an array, a number or nested lists.", converted},
        {"asarray(obj|a: array, /, dtype: dtype = None) -> ndarray",
         "As `array`, but an array that has the type is given back as it is.", converted},
        {"astype(x|x: array, /, dtype: dtype) -> array",
         "The values converted to another type. Floats saturate on the way to integers, and NaN gives 0.",
         detail::astype},
        {"zeros(shape: shape, dtype: dtype = None) -> ndarray", "An array of zeros; float64 by default.", zeros},
        {"empty(shape: shape, dtype: dtype = None) -> ndarray",
         "An array to be written to; its values are unspecified until then.", zeros},
        {"ones(shape: shape, dtype: dtype = None) -> ndarray", "An array of ones; float64 by default.",
         [](const shape& extents, optional_type type) { return detail::full(extents, 1, type.value_or(dtype())); }},
        {"full(shape: shape, fill_value: operand, dtype: dtype = None) -> ndarray",
         "An array in which every element is `fill_value`, whose type it has by default.", detail::full},
        {"zeros_like(x|a: array, /, dtype: dtype = None, *, shape: shape = None) -> ndarray",
         "`zeros` with the shape and type of another array.", zeros_like},
        {"empty_like(x|a: array, /, dtype: dtype = None, *, shape: shape = None) -> ndarray",
         "`empty` with the shape and type of another array.", zeros_like},
        {"ones_like(x|a: array, /, dtype: dtype = None, *, shape: shape = None) -> ndarray",
         "`ones` with the shape and type of another array.",
         [](const handle& model, optional_type type, const std::optional<shape>& extents) {
             return full_like(model, 1, type, extents);
         }},
        {"full_like(x|a: array, /, fill_value: operand, dtype: dtype = None, *, shape: shape = None) -> ndarray",
         "`full` with the shape and type of another array.", full_like},
        {"arange(start: number = None, stop: number = None, step: number? = 1, dtype: dtype = None, *, "
         "device: device = None) -> ndarray",
         "`start`, `start + step`, ... short of `stop`; with one argument, from 0.", arange},
        {"linspace(start: inexact, stop: inexact, num: int = 50, endpoint: bool = True, retstep: bool = False, "
         "dtype: dtype = None, axis: int = 0, *, device: device = None) -> array, or arrays by retstep",
         "`num` evenly spaced values from `start` to `stop`, which is the last of them if `endpoint` is set. Between "
         "arrays, the values run along a new axis. With `retstep`, the result is paired with the step.",
         linspace},
        {"logspace(start: inexact, stop: inexact, num: int = 50, endpoint: bool = True, base: inexact = 10.0, "
         "dtype: dtype = None, axis: int = 0) -> array",
         "`base` to the powers that `linspace` gives.", detail::logspace},
        {"eye(n_rows|N: int, n_cols|M: int = None, /, k: int = 0, dtype: dtype = None, *, device: device = None)"
         " -> array",
         "Ones on the `k`th diagonal above the main one, zeros elsewhere.", eye},
        {"identity(n: int, dtype: dtype = None) -> array", "The identity matrix.",
         [](int64_t rows, optional_type type) { return eye(rows, none, 0, type); }},
        {"tri(N: int, M: int = None, k: int = 0, dtype: dtype = None) -> array",
         "Ones at and below the `k`th diagonal, zeros above.",
         [](int64_t rows, optional_integer columns, int64_t k, optional_type type) {
             return detail::tri(rows, columns, k, type.value_or(dtype()));
         }},
        {"geomspace(start: inexact, stop: inexact, num: int = 50, endpoint: bool = True, dtype: dtype = None, axis: "
         "int = 0) -> array",
         "Values from `start` to `stop` with a constant ratio.", detail::geomspace},
    };
}

}  // namespace lazy::registry
