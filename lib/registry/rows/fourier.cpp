#include <algorithm>

#include <lazy_array/fft.hpp>

#include "lib/registry/registry.hpp"
#include "lib/registry/rows/subjects.hpp"

namespace lazy::registry {
namespace {

/// Every transform takes an array, lengths, axes and a normalization, and is told from the others by its name.
outcome transform(arguments& given) {
    const std::string_view name = given.called().name().substr(std::string_view("fft.").size());
    const auto& function = *std::ranges::find(detail::fourier_table, name, &detail::fourier_function::name);
    const auto array = given.take<handle>(0);
    const auto lengths = given.take<std::optional<shape>>(1);
    const auto along = given.take<axes>(2);
    const auto norm = given.take<std::optional<fft::normalization>>(3).value_or(fft::normalization::backward);
    handle result = detail::fourier(function, array, {.s = lengths.value_or(shape()), .axes = along, .norm = norm});

    // Along no axis the values stay as they are, and one real result keeps even the precision of float16.
    const std::size_t count = !along.all() ? along.list().size() : lengths ? lengths->size() : array.shape().size();
    if (count == 0) return array;
    const bool keeps_type = count == 1 && array.dtype() == type_id::float16 && detail::is_floating(result.dtype().id());
    return keeps_type ? detail::astype(std::move(result), type_id::float16) : std::move(result);
}

#define LAZY_ARRAY_NORM "norm: 'backward'|'ortho'|'forward'? = 'backward', out: out = None) -> ndarray"
#define LAZY_ARRAY_ONE_AXIS "(x|a: array, /, n: int = None, axis: int = -1, " LAZY_ARRAY_NORM
#define LAZY_ARRAY_TWO_AXES "(x|a: array, /, s: shape = None, axes: axes = (-2, -1), " LAZY_ARRAY_NORM
#define LAZY_ARRAY_ANY_AXES "(x|a: array, /, s: shape = None, axes: axes = None, " LAZY_ARRAY_NORM

template <bool IsReal>
handle frequencies(int64_t count, double spacing, optional_type type) {
    return detail::frequencies(count, spacing, IsReal, type.value_or(dtype()));
}

template <bool IsInverse>
handle shift(handle array, const axes& axis) {
    return detail::shift_frequencies(std::move(array), axis, IsInverse);
}

}  // namespace

std::vector<row> fourier_rows() {
    return {
        {"fft.fft" LAZY_ARRAY_ONE_AXIS,
         "The discrete Fourier transform along one axis, which is first cut or padded to `n`. `norm` says which "
         "direction divides by the length; with 'ortho', both divide by its root.",
         transform},
        {"fft.ifft" LAZY_ARRAY_ONE_AXIS, "The inverse of `fft`.", transform},
        {"fft.rfft" LAZY_ARRAY_ONE_AXIS, "The `n // 2 + 1` terms of a real signal's transform that the others mirror.",
         transform},
        {"fft.irfft" LAZY_ARRAY_ONE_AXIS,
         "The real signal of length `n` with this `rfft`; by default the length is even.", transform},
        {"fft.hfft" LAZY_ARRAY_ONE_AXIS,
         "The real transform, of length `n`, of a Hermitian signal of which `x` is the first half.", transform},
        {"fft.ihfft" LAZY_ARRAY_ONE_AXIS, "The inverse of `hfft`.", transform},
        {"fft.fft2" LAZY_ARRAY_TWO_AXES, "The transform along two axes, which are first cut or padded to `s`.",
         transform},
        {"fft.ifft2" LAZY_ARRAY_TWO_AXES, "The inverse of `fft2`.", transform},
        {"fft.rfft2" LAZY_ARRAY_TWO_AXES, "`rfft` along the last of two axes, and `fft` along the other.", transform},
        {"fft.irfft2" LAZY_ARRAY_TWO_AXES, "The inverse of `rfft2`.", transform},
        {"fft.fftn" LAZY_ARRAY_ANY_AXES,
         "The transform along the given axes or all, which are first cut or padded to `s`.", transform},
        {"fft.ifftn" LAZY_ARRAY_ANY_AXES, "The inverse of `fftn`.", transform},
        {"fft.rfftn" LAZY_ARRAY_ANY_AXES, "`rfft` along the last of the given axes or all, and `fft` along the rest.",
         transform},
        {"fft.irfftn" LAZY_ARRAY_ANY_AXES, "The inverse of `rfftn`.", transform},
        {"fft.fftfreq(n|n: int, /, d: float = 1.0, *, dtype: dtype = None, device: device = None) -> ndarray",
         "The frequency of each term that `fft` gives for `n` samples taken `d` apart.", frequencies<false>},
        {"fft.rfftfreq(n|n: int, /, d: float = 1.0, *, dtype: dtype = None, device: device = None) -> ndarray",
         "The frequency of each term that `rfft` gives for `n` samples taken `d` apart.", frequencies<true>},
        {"fft.fftshift(x|x: array, /, axes: axes = None) -> array",
         "Moves frequency 0 to the middle of the given axes, or all.", shift<false>},
        {"fft.ifftshift(x|x: array, /, axes: axes = None) -> array", "Undoes `fftshift`.", shift<true>},
    };
}

}  // namespace lazy::registry
