#include "lib/core/transform_spec.hpp"

#include <fmt/format.h>

namespace lazy::detail {

bool has_small_factors(std::int64_t length) {
    for (const int factor : {2, 3, 5, 7, 11, 13}) {
        while (length % factor == 0) length /= factor;
    }
    return length == 1;
}

bool is_supported(const transform_spec& spec) {
    // VkFFT plans the inner axis too, although it is not transformed, and that takes long if it is large.
    constexpr std::int64_t widest = std::int64_t{1} << 20;
    if (spec.length < 2 || (spec.divides && !spec.is_inverse)) return false;
    if (spec.is_real) return spec.inner == 1 && spec.length % 2 == 0 && has_small_factors(spec.length);
    return spec.inner == 1 || (spec.inner <= widest && has_small_factors(spec.length));
}

std::string to_string(const transform_spec& spec) {
    return fmt::format("the {}{} {} transform along the middle of ({}, {}, {})", spec.is_inverse ? "inverse " : "",
                       spec.is_real ? "real" : "complex", spec.is_double ? "float64" : "float32", spec.outer,
                       spec.length, spec.inner);
}

}  // namespace lazy::detail
