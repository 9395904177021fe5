#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include <lazy_array/linalg.hpp>

// NumPy's `fft`, of any length, on the device through VkFFT.
namespace lazy {
namespace fft {

/// Which direction divides by the length; with `ortho`, both divide by its root.
enum class normalization { backward, ortho, forward };

/// NumPy's keywords for one axis: `fft(a, {.n = 1024, .axis = 0})`.
struct options {
    detail::designated_only tag = {};
    /// The length of the signal. The input is cut, or padded with zeros, to suit it.
    detail::optional_integer n = {};
    std::int64_t axis = -1;
    normalization norm = normalization::backward;
};

/// NumPy's keywords for several axes: `fftn(a, {.s = {64, 64}, .axes = {0, 1}})`.
struct nd_options {
    detail::designated_only tag = {};
    /// A length for each axis, where -1 is the input's; or empty.
    shape s = {};
    /// Default: the last two for `fft2` and its kin; otherwise as many last axes as `s` has lengths, or all.
    lazy::axes axes = {};
    normalization norm = normalization::backward;
};

}  // namespace fft

namespace detail {

/// Which side of a transform is real.
enum class real_side { neither, input, output };

struct fourier_function {
    std::string_view name;
    /// 1 or 2 axes, or 0 for any number.
    int rank;
    real_side real;
    bool is_inverse;
};

// X(name, rank, real side, whether it is an inverse) for each transform.
// clang-format off
#define LAZY_ARRAY_FOURIER_TABLE(X) \
    X(fft, 1, neither, false) X(fft2, 2, neither, false) X(fftn, 0, neither, false) \
    X(ifft, 1, neither, true) X(ifft2, 2, neither, true) X(ifftn, 0, neither, true) \
    X(rfft, 1, input, false) X(rfft2, 2, input, false) X(rfftn, 0, input, false) \
    X(irfft, 1, output, true) X(irfft2, 2, output, true) X(irfftn, 0, output, true) \
    X(hfft, 1, output, false) X(ihfft, 1, input, true)
// clang-format on

inline constexpr fourier_function fourier_table[] = {
#define LAZY_ARRAY_FOURIER_ROW(name, rank, side, inverse) {#name, rank, real_side::side, inverse},
    LAZY_ARRAY_FOURIER_TABLE(LAZY_ARRAY_FOURIER_ROW)
#undef LAZY_ARRAY_FOURIER_ROW
};

handle fourier(const fourier_function& function, handle array, const fft::options& options);
handle fourier(const fourier_function& function, handle array, const fft::nd_options& options);
handle frequencies(std::int64_t n, double spacing, bool is_real, dtype type);
handle shift_frequencies(handle array, const axes& axis, bool is_inverse);

constexpr type_id signal_type(type_id id) { return real_of(spectrum_type(id)); }
template <real_side Real, class T>
using fourier_t = std::conditional_t<Real == real_side::output, retyped_t<signal_type, T>, spectrum_t<T>>;
template <int Rank>
using fourier_options = std::conditional_t<Rank == 1, fft::options, fft::nd_options>;

}  // namespace detail

namespace fft {

// `fft`, `rfft` and `hfft`, their inverses, and the `2` and `n` forms of the first two. Integers are taken as double.
#define LAZY_ARRAY_FOURIER(name, rank, side, inverse)                                                                \
    template <class T>                                                                                               \
    lazy_array<detail::fourier_t<detail::real_side::side, T>> name(lazy_array<T> array,                              \
                                                                   const detail::fourier_options<rank>& with = {}) { \
        return {detail::unchecked,                                                                                   \
                detail::fourier({#name, rank, detail::real_side::side, inverse}, std::move(array), with)};           \
    }
LAZY_ARRAY_FOURIER_TABLE(LAZY_ARRAY_FOURIER)
#undef LAZY_ARRAY_FOURIER

/// The frequency of each element that `fft` gives for `n` samples taken `spacing` apart.
template <class T = double>
lazy_array<T> fftfreq(detail::integer n, double spacing = 1) {
    return {detail::unchecked, detail::frequencies(n.value, spacing, false, dtype::of<T>())};
}
/// The same for `rfft`.
template <class T = double>
lazy_array<T> rfftfreq(detail::integer n, double spacing = 1) {
    return {detail::unchecked, detail::frequencies(n.value, spacing, true, dtype::of<T>())};
}
/// Moves frequency 0 to the middle of the given axes, or all.
template <class T>
lazy_array<T> fftshift(lazy_array<T> array, const axes& axis = {}) {
    return {detail::unchecked, detail::shift_frequencies(std::move(array), axis, false)};
}
/// Undoes `fftshift`.
template <class T>
lazy_array<T> ifftshift(lazy_array<T> array, const axes& axis = {}) {
    return {detail::unchecked, detail::shift_frequencies(std::move(array), axis, true)};
}

}  // namespace fft
}  // namespace lazy
