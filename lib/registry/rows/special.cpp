#include <fmt/format.h>
#include <cmath>
#include <lazy_array/special.hpp>
#include <lazy_array/windows.hpp>

#include "lib/registry/rows/subjects.hpp"

namespace lazy::registry {
namespace {

/// NumPy takes a float for the number of a window's points.
int64_t points_in(double count) {
    if (std::trunc(count) != count)
        throw value_error(fmt::format("a window has a whole number of points, not {}", count));
    return static_cast<int64_t>(std::clamp(count, 0.0, 0x1p62));
}

template <detail::window Kind>
handle window_of(double count) {
    return detail::make_window(Kind, points_in(count), type_id::float64);
}

}  // namespace

std::vector<row> special_rows() {
    return {
        {"gammaln|special.gammaln(x|x: array, /, out: broadcast_out = None) -> array",
         "The logarithm of the magnitude of the gamma function.", detail::gammaln},
        {"expit|special.expit(x|x: array, /, out: broadcast_out = None) -> array",
         "The logistic function, `1 / (1 + exp(-x))`.", detail::expit},
        {"logit|special.logit(x|x: array, /, out: broadcast_out = None) -> array", "The inverse of `expit`.",
         detail::logit},
        {"erfinv|special.erfinv(x|x: array, /, out: broadcast_out = None) -> array", "The inverse of `erf`.",
         detail::erfinv},
        {"ndtr|special.ndtr(x|x: array, /, out: broadcast_out = None) -> array",
         "The probability that a standard normal number is below `x`.", detail::ndtr},
        {"ndtri|special.ndtri(x|x: array, /, out: broadcast_out = None) -> array", "The inverse of `ndtr`.",
         detail::ndtri},
        {"i0|special.i0(x|x: array, /) -> ndarray", "The modified Bessel function of the first kind, of order 0.",
         detail::i0},
        {"logsumexp|special.logsumexp(a: array, axis: axes = None, b: array = None, keepdims: bool = False) -> array",
         "`log(sum(b * exp(a)))` without overflow.", detail::logsumexp},
        {"bartlett(M: float) -> array", "A triangular window of `M` points that ends at 0.",
         window_of<detail::window::bartlett>},
        {"blackman(M: float) -> array", "A window of three cosine terms.", window_of<detail::window::blackman>},
        {"hamming(M: float) -> array", "A raised cosine that ends at 0.08.", window_of<detail::window::hamming>},
        {"hanning(M: float) -> array", "A raised cosine that ends at 0.", window_of<detail::window::hanning>},
        {"kaiser(M: float, beta: float) -> array", "Kaiser's window, which narrows as `beta` grows.",
         [](double count, double beta) { return detail::kaiser(points_in(count), beta, type_id::float64); }},
    };
}

}  // namespace lazy::registry
