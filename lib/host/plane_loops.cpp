// This calls no inline function of another file, since the linker could give the rest of the library its AVX2 copy.
#include "lib/host/plane_loops.hpp"

#include <cstdint>

#include "lib/core/cpu_tuning.hpp"

#ifndef PLANE_TABLE
#define PLANE_TABLE portable_planes
#endif

namespace lazy::detail::host {
namespace {

constexpr long least(long a, long b) { return a < b ? a : b; }

template <class Word>
void copy(const plane& to, const plane& from, long rows, long columns) {
    const long to_step = to.column_stride;
    const long from_step = from.column_stride;
    for (long row = 0; row < rows; ++row) {
        Word* const target = static_cast<Word*>(to.first) + row * to.row_stride;
        const Word* const source = static_cast<const Word*>(from.first) + row * from.row_stride;
        if (to_step == 1 && from_step == 1) {
            __builtin_memmove(target, source, columns * sizeof(Word));
        } else if (to_step == 1 && from_step == 0) {
            const Word element = *source;
            for (long i = 0; i < columns; ++i) target[i] = element;
        } else if (to_step == 1 && from_step == -1) {
            for (long i = 0; i < columns; ++i) target[i] = source[-i];
        } else {
#pragma GCC unroll 4
            for (long i = 0; i < columns; ++i) target[i * to_step] = source[i * from_step];
        }
    }
}

/// A stride that is known only at run time, and the stride of factors that are not there.
constexpr long any_stride = 2;
constexpr long no_factors = 3;

/// Reads the terms of a sum, with the strides along a row as constants where those are common.
template <class Real, long Step, long FactorStep>
struct term_reader {
    Real operator()(long row, long column) const {
        const Real term = static_cast<const Real*>(
            terms.first)[row * terms.row_stride + column * (Step == any_stride ? terms.column_stride : Step)];
        if constexpr (FactorStep == no_factors) return term;
        const long step = FactorStep == any_stride ? factors.column_stride : FactorStep;
        return term * static_cast<const Real*>(factors.first)[row * factors.row_stride + column * step];
    }

    plane terms, factors;
};

template <class Real, class Visit>
void with_reader(const plane& terms, const plane& factors, const Visit& visit) {
    if (factors.first == nullptr) {
        if (terms.column_stride == 1) return visit(term_reader<Real, 1, no_factors>{terms, factors});
        return visit(term_reader<Real, any_stride, no_factors>{terms, factors});
    }
    const bool swaps = terms.column_stride != 1;
    const plane& left = swaps ? factors : terms;
    const plane& right = swaps ? terms : factors;
    if (left.column_stride != 1) return visit(term_reader<Real, any_stride, any_stride>{left, right});
    if (right.column_stride == 1) return visit(term_reader<Real, 1, 1>{left, right});
    if (right.column_stride == 0) return visit(term_reader<Real, 1, 0>{left, right});
    if (right.column_stride == -1) return visit(term_reader<Real, 1, -1>{left, right});
    visit(term_reader<Real, 1, any_stride>{left, right});
}

/// The partial sums of a row: one for each element of a cache line, as in a kernel.
template <class Real>
struct lane_sums {
    static constexpr long lanes = cpu_tuning.cache_line_bytes / sizeof(Real);
    static constexpr long half = lanes / 2;
    using vector [[gnu::vector_size(half * sizeof(Real))]] = Real;

    /// The loops over lanes stay loops, so that the compiler makes vectors of them rather than of the loop around.
    template <class Reader>
    [[gnu::always_inline]] void take(const Reader& term, long row, long first, long end) {
        Real sums[lanes] = {};
        for (; first + lanes <= end; first += lanes) {
#pragma GCC unroll 1
            for (long lane = 0; lane < lanes; ++lane) sums[lane] += term(row, first + lane);
        }
        if (first < end) {
            // No sum is -0, so adding 0 changes none.
#pragma GCC unroll 1
            for (long lane = 0; lane < lanes; ++lane) sums[lane] += lane < end - first ? term(row, first + lane) : 0;
        }
        __builtin_memcpy(&lower, sums, sizeof lower);
        __builtin_memcpy(&upper, sums + half, sizeof upper);
    }
    void add(const lane_sums& other) {
        lower += other.lower;
        upper += other.upper;
    }
    Real total() const {
        const vector sums = lower + upper;
        if constexpr (half == 4)
            return (sums[0] + sums[2]) + (sums[1] + sums[3]);
        else
            return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
    }

    vector lower, upper;
};

/// Blocks are merged pairwise, as in rows.cl.
template <class Real>
void sum_rows(void* results, const plane& terms, const plane& factors, long rows, long columns) {
    constexpr long block_length = cpu_tuning.block_vectors * lane_sums<Real>::lanes;
    with_reader<Real>(terms, factors, [=](const auto term) {
        lane_sums<Real> stack[64];
        for (long row = 0; row < rows; ++row) {
            for (long block = 0, height = 0;; ++block) {
                const long end = least((block + 1) * block_length, columns);
                lane_sums<Real> latest{};
                latest.take(term, row, block * block_length, end);
                for (long carry = end < columns ? block : -1; height > 0 && (carry & 1) != 0; carry >>= 1)
                    latest.add(stack[--height]);
                if (end == columns) {
                    static_cast<Real*>(results)[row] = latest.total();
                    break;
                }
                stack[height++] = latest;
            }
        }
    });
}

/// Four rows make a block, and some blocks a split, as in columns.cl.
template <class Real>
void sum_columns(void* results, const plane& terms, const plane& factors, long rows, long columns) {
    constexpr long panel = 512;
    with_reader<Real>(terms, factors, [=](const auto term) {
        Real split[panel];
        for (long left = 0; left < columns; left += panel) {
            const long width = least(panel, columns - left);
            Real* const totals = static_cast<Real*>(results) + left;
            for (long top = 0; top < rows; top += cpu_tuning.least_split_rows) {
                const long end = least(top + cpu_tuning.least_split_rows, rows);
                for (long i = 0; i < width; ++i) split[i] = 0;
                long row = top;
                for (; row + 4 <= end; row += 4) {
                    for (long i = 0, at = left; i < width; ++i, ++at)
                        split[i] += term(row, at) + term(row + 1, at) + term(row + 2, at) + term(row + 3, at);
                }
                for (; row < end; ++row) {
                    for (long i = 0; i < width; ++i) split[i] += term(row, left + i);
                }
                for (long i = 0; i < width; ++i) totals[i] = top == 0 ? split[i] : totals[i] + split[i];
            }
        }
    });
}

}  // namespace

const plane_loops PLANE_TABLE{{copy<std::uint8_t>, copy<std::uint16_t>, copy<std::uint32_t>, copy<std::uint64_t>},
                              {sum_rows<float>, sum_rows<double>},
                              {sum_columns<float>, sum_columns<double>}};

}  // namespace lazy::detail::host
