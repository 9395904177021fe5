#pragma once

#include <cstdint>

#include "codegen/kernel_spec.hpp"

// Arithmetic on the sums of terms that drafts use for coordinates and addresses.
namespace lazy::detail {

inline void add_term(affine& sum, int source, std::int64_t factor) {
    std::size_t at = 0;
    while (at < sum.size() && sum[at].source < source) ++at;
    if (at == sum.size() || sum[at].source != source) sum.insert_at(at, {source, -1, 0});
    sum[at].factor += factor;
    if (sum[at].factor == 0) sum.erase_at(at);
}

inline void add_scaled(affine& sum, const affine& other, std::int64_t scale) {
    for (const term& part : other) add_term(sum, part.source, part.factor * scale);
}

inline affine single_term(int source, std::int64_t factor = 1) {
    affine sum;
    add_term(sum, source, factor);
    return sum;
}

inline std::int64_t factor_of(const affine& sum, int source) {
    for (const term& part : sum) {
        if (part.source == source) return part.factor;
    }
    return 0;
}

/// A sum as `divisor * whole + rest`. Only the constant is ever shared between the two.
struct divided_sum {
    affine whole;
    affine rest;
};

inline divided_sum divide_terms(const affine& sum, std::int64_t divisor) {
    divided_sum parts;
    for (const term& part : sum) {
        const bool divides = part.factor % divisor == 0 || part.source == source_one;
        add_term(parts.whole, part.source, divides ? part.factor / divisor : 0);
        add_term(parts.rest, part.source, divides ? part.factor % divisor : part.factor);
    }
    return parts;
}

struct interval {
    std::int64_t low = 0;
    std::int64_t high = 0;
};

/// The values that `sum` can take, when each source other than one runs from 0 to `largest(source)`.
/// Ends that 64 bits cannot hold come out as ±2^62.
template <class Largest>
interval range_of(const affine& sum, const Largest& largest) {
    constexpr __int128_t limit = __int128_t{1} << 62;
    __int128_t low = factor_of(sum, source_one);
    __int128_t high = low;
    for (const term& part : sum) {
        if (part.source != source_one) (part.factor < 0 ? low : high) += __int128_t{part.factor} * largest(part.source);
    }
    return {static_cast<std::int64_t>(low < -limit ? -limit : low),
            static_cast<std::int64_t>(high > limit ? limit : high)};
}

}  // namespace lazy::detail
