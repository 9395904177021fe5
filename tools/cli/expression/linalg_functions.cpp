#include <fmt/format.h>
#include <lazy_array/fft.hpp>
#include <lazy_array/linalg.hpp>

#include "tools/cli/expression/functions.hpp"

// Matrix products, `linalg` and `fft`.
namespace lazy::cli {
namespace {

using detail::handle;

any_array untyped(handle array) { return {detail::unchecked, std::move(array)}; }

value tuple_of(std::pair<handle, handle> parts) {
    return make_sequence({untyped(std::move(parts.first)), untyped(std::move(parts.second))}, false);
}

std::string to_text(const value& given) {
    if (const auto* text = given.as<std::string>()) return *text;
    throw type_error(fmt::format("expected a string, not {}", given.description()));
}

/// Whether a parameter that takes two names has the second.
bool is_second(call& arguments, std::string_view parameter, const std::string& first, std::string_view second) {
    const std::string given = to_text(arguments.or_else(parameter, first));
    if (given == first || given == second) return given == second;
    throw value_error(fmt::format("{} can be '{}' or '{}', not '{}'", parameter, first, second, given));
}

linalg::triangle triangle_of(bool is_upper) { return is_upper ? linalg::triangle::upper : linalg::triangle::lower; }

template <auto Function>
value call_unary(call& arguments) {
    auto result = Function(to_array(arguments.required("a")));
    if constexpr (std::is_same_v<decltype(result), handle>) {
        return untyped(std::move(result));
    } else {
        return tuple_of(std::move(result));
    }
}

template <handle (*Function)(handle, handle)>
value call_binary(call& arguments) {
    any_array first = to_array(arguments.required("a"));
    return untyped(Function(std::move(first), to_array(arguments.required("b"))));
}

value call_tensordot(call& arguments) {
    const any_array first = to_array(arguments.required("a"));
    const any_array second = to_array(arguments.required("b"));
    const value summed = arguments.or_else("axes", wide_integer{2});
    const auto* pair = summed.as<sequence>();
    if (pair == nullptr) return tensordot(first, second, to_integer(summed));
    if (pair->items->size() != 2) throw value_error("tensordot: axes is a count, or the axes of each operand");
    return tensordot(first, second, to_shape(pair->items->front()), to_shape(pair->items->back()));
}

value call_cross(call& arguments) {
    const any_array first = to_array(arguments.required("a"));
    const any_array second = to_array(arguments.required("b"));
    return cross(first, second, to_integer(arguments.keyword("axis").value_or(wide_integer{-1})));
}

template <bool TakesLastAxes>
value call_trace(call& arguments) {
    const any_array array = to_array(arguments.required("a"));
    const std::int64_t offset = arguments.integer_or("offset", 0);
    const std::int64_t first = TakesLastAxes ? -2 : arguments.integer_or("axis1", 0);
    const std::int64_t second = TakesLastAxes ? -1 : arguments.integer_or("axis2", 1);
    const auto type = arguments.optional("dtype");
    return untyped(
        detail::diagonal_sum(array, offset, first, second, type ? std::optional(to_dtype(*type)) : std::nullopt));
}

value call_diagonal(call& arguments) {
    const any_array array = to_array(arguments.required("x"));
    return linalg::diagonal(array, arguments.integer_or("offset", 0));
}

value call_cholesky(call& arguments) {
    const any_array array = to_array(arguments.required("a"));
    return linalg::cholesky(array, triangle_of(to_truth(arguments.or_else("upper", false))));
}

value call_qr(call& arguments) {
    const any_array array = to_array(arguments.required("a"));
    const bool is_complete = is_second(arguments, "mode", "reduced", "complete");
    return tuple_of(detail::qr(array, is_complete ? linalg::qr_mode::complete : linalg::qr_mode::reduced));
}

value call_svd(call& arguments) {
    const any_array array = to_array(arguments.required("a"));
    const bool is_full = to_truth(arguments.or_else("full_matrices", true));
    if (!to_truth(arguments.or_else("compute_uv", true))) return linalg::svdvals(array);
    const auto [u, s, vh] = linalg::svd(array, is_full);
    return make_sequence({u, s, vh}, false);
}

template <bool WantsVectors>
value call_eigh(call& arguments) {
    const any_array array = to_array(arguments.required("a"));
    const linalg::triangle half = triangle_of(is_second(arguments, "UPLO", "L", "U"));
    return WantsVectors ? tuple_of(detail::eigh(array, half)) : value(linalg::eigvalsh(array, half));
}

value call_pinv(call& arguments) {
    const any_array array = to_array(arguments.required("a"));
    const value rtol = arguments.or_else("rtol", detail::default_pinv_tolerance);
    return untyped(detail::pinv(array, rtol.as<none_t>() != nullptr ? std::nullopt : std::optional(to_operand(rtol))));
}

value call_matrix_rank(call& arguments) {
    const any_array array = to_array(arguments.required("a"));
    const auto rtol = arguments.keyword("rtol");
    return untyped(detail::matrix_rank(array, rtol ? std::optional(to_operand(*rtol)) : std::nullopt));
}

value call_matrix_power(call& arguments) {
    const any_array array = to_array(arguments.required("a"));
    return linalg::matrix_power(array, to_integer(arguments.required("n")));
}

template <handle (*Function)(handle, const norm_options&)>
value call_norm(call& arguments) {
    const any_array array = to_array(arguments.required("x"));
    norm_options options;
    if (const auto ord = arguments.optional("ord")) {
        const auto* name = ord->as<std::string>();
        options.ord = name != nullptr ? norm_order(name->c_str()) : norm_order(to_scalar(*ord).real());
    }
    options.axis = to_axes(arguments.or_else("axis", none));
    options.keepdims = to_truth(arguments.or_else("keepdims", false));
    return untyped(Function(array, options));
}

value call_fourier(const detail::fourier_function& function, call& arguments) {
    const any_array array = to_array(arguments.required("a"));
    fft::nd_options options;
    if (const auto lengths = arguments.optional(function.rank == 1 ? "n" : "s")) options.s = to_shape(*lengths);
    options.axes =
        function.rank == 1 ? axes(arguments.integer_or("axis", -1)) : to_axes(arguments.or_else("axes", none));
    if (const auto norm = arguments.optional("norm")) options.norm = detail::normalization_named(to_text(*norm));
    return untyped(detail::fourier(function, array, options));
}

template <bool IsReal>
value call_frequencies(call& arguments) {
    const std::int64_t n = to_integer(arguments.required("n"));
    const double spacing = to_scalar(arguments.or_else("d", 1.0)).real();
    return untyped(detail::frequencies(n, spacing, IsReal, to_dtype(arguments.or_else("dtype", dtype()))));
}

template <bool IsInverse>
value call_shift(call& arguments) {
    const any_array array = to_array(arguments.required("x"));
    return untyped(detail::shift_frequencies(array, to_axes(arguments.or_else("axes", none)), IsInverse));
}

#define LAZY_ARRAY_FOURIER_ROW(name, rank, side, inverse) \
    {#name, [](call& arguments) { return call_fourier({#name, rank, detail::real_side::side, inverse}, arguments); }},

constexpr function_row table[] = {{"cholesky", call_cholesky},
                                  {"cross", call_cross},
                                  {"det", call_unary<detail::det>},
                                  {"eig", call_unary<detail::eig>},
                                  {"eigh", call_eigh<true>},
                                  {"eigvals", call_unary<detail::eigvals>},
                                  {"eigvalsh", call_eigh<false>},
                                  {"fftfreq", call_frequencies<false>},
                                  {"fftshift", call_shift<false>},
                                  {"ifftshift", call_shift<true>},
                                  {"inv", call_unary<detail::inv>},
                                  {"linalg.diagonal", call_diagonal},
                                  {"linalg.trace", call_trace<true>},
                                  {"matmul", call_binary<detail::matmul>},
                                  {"matrix_norm", call_norm<detail::matrix_norm>},
                                  {"matrix_power", call_matrix_power},
                                  {"matrix_rank", call_matrix_rank},
                                  {"norm", call_norm<detail::norm>},
                                  {"pinv", call_pinv},
                                  {"qr", call_qr},
                                  {"rfftfreq", call_frequencies<true>},
                                  {"slogdet", call_unary<detail::slogdet>},
                                  {"solve", call_binary<detail::solve>},
                                  {"svd", call_svd},
                                  {"svdvals", call_unary<detail::svdvals>},
                                  {"tensordot", call_tensordot},
                                  {"trace", call_trace<false>},
                                  {"vector_norm", call_norm<detail::vector_norm>},
                                  LAZY_ARRAY_FOURIER_TABLE(LAZY_ARRAY_FOURIER_ROW)};

#undef LAZY_ARRAY_FOURIER_ROW

}  // namespace

std::span<const function_row> linalg_functions() { return table; }

}  // namespace lazy::cli
