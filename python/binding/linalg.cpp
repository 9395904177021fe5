// `linalg`, `fft` and the cross product.
#include <lazy_array/fft.hpp>
#include <lazy_array/linalg.hpp>

#include "python/binding/bind.hpp"

namespace lazy::python {
namespace {

linalg::triangle triangle_of(bool is_upper) { return is_upper ? linalg::triangle::upper : linalg::triangle::lower; }

/// The order is a number or a name, or neither.
template <handle (*Function)(handle, const norm_options&)>
handle norm_with(handle array, std::optional<double> power, const std::optional<std::string>& name, const axes& axis,
                 bool keepdims) {
    norm_options options{.ord = power, .axis = axis, .keepdims = keepdims};
    if (name) options.ord = name->c_str();
    return Function(std::move(array), options);
}

handle transform(const std::string& name, handle array, const std::optional<shape>& lengths, const axes& along,
                 const std::string& norm) {
    for (const detail::fourier_function& function : detail::fourier_table) {
        if (function.name != name) continue;
        const fft::nd_options options{
            .s = lengths.value_or(shape()), .axes = along, .norm = detail::normalization_named(norm)};
        return detail::fourier(function, std::move(array), options);
    }
    throw value_error("there is no transform called " + name);
}

const module_part part([](nb::module_& module) {
    LAZY_ARRAY_BIND(cross);
    LAZY_ARRAY_BIND(det);
    LAZY_ARRAY_BIND(eig);
    LAZY_ARRAY_BIND(eigvals);
    LAZY_ARRAY_BIND(frequencies);
    LAZY_ARRAY_BIND(inv);
    LAZY_ARRAY_BIND(matrix_power);
    LAZY_ARRAY_BIND(matrix_rank);
    LAZY_ARRAY_BIND(pinv);
    LAZY_ARRAY_BIND(rank_above);
    LAZY_ARRAY_BIND(shift_frequencies);
    LAZY_ARRAY_BIND(slogdet);
    LAZY_ARRAY_BIND(solve);
    LAZY_ARRAY_BIND(svdvals);
    bind(module, "cholesky", [](handle a, bool upper) { return detail::cholesky(std::move(a), triangle_of(upper)); });
    bind(module, "eigh", [](handle a, bool upper) { return detail::eigh(std::move(a), triangle_of(upper)); });
    bind(module, "eigvalsh", [](handle a, bool upper) { return detail::eigvalsh(std::move(a), triangle_of(upper)); });
    bind(module, "qr", [](handle a, bool is_complete) {
        return detail::qr(std::move(a), is_complete ? linalg::qr_mode::complete : linalg::qr_mode::reduced);
    });
    bind(module, "svd", [](handle a, bool is_full) {
        auto [u, s, vh] = detail::svd(std::move(a), is_full);
        return detail::handle_list(std::move(u), std::move(s), std::move(vh));
    });
    bind(module, "norm", &norm_with<detail::norm>);
    bind(module, "matrix_norm", &norm_with<detail::matrix_norm>);
    bind(module, "vector_norm", &norm_with<detail::vector_norm>);
    bind(module, "fourier", &transform);
    bind(module, "set_matmul_fused",
         [](bool fused) { set_matmul_method(fused ? matmul_method::fused : matmul_method::automatic); });
});

}  // namespace
}  // namespace lazy::python
