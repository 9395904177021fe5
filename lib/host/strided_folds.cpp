#include "lib/host/strided_folds.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>

#include <lazy_array/detail/promotion.hpp>

#include "lib/host/loops.hpp"
#include "lib/host/tiles.hpp"

namespace lazy::detail::host {
namespace {

/// Kernels add this many elements one after another.
constexpr std::int64_t short_fold = 4;

/// Some results of a fold, each with a row of `length` elements.
struct fold_rows {
    std::int64_t count;
    std::int64_t length;
    plane terms;
    plane factors;

    /// Whether to take an element of each row at a time, rather than one row after another.
    bool goes_across(std::int64_t short_length) const {
        constexpr std::int64_t least_count = 8;
        const auto pace = [&](long plane::*stride) {
            const bool follows_factors = terms.row_stride == 0 && factors.first != nullptr;
            return std::abs((follows_factors ? factors : terms).*stride);
        };
        return length <= short_fold ||
               (count >= least_count &&
                (length <= short_length || pace(&plane::row_stride) < pace(&plane::column_stride)));
    }
};

plane transposed(const plane& rows) { return {rows.first, rows.column_stride, rows.row_stride}; }

/// The stride that leads through all the reduced axes, after a copy if there is none.
std::int64_t join_reduced_axes(const strided_fold& work, strided_array& array, scratch_memory& scratch) {
    const auto size = static_cast<std::int64_t>(size_of(work.type));
    std::int64_t stride = 0;
    std::int64_t length = 1;
    bool continues = true;
    for (std::size_t axis = most_axes; axis-- > 0;) {
        if (!contains(work.axes, axis) || work.extents[axis] == 1) continue;
        if (length == 1) stride = array.strides[axis];
        continues = continues && array.strides[axis] == stride * length;
        length *= work.extents[axis];
    }
    if (continues) return stride;
    strided_array copy{scratch.take(elements_in(work.extents) * size), {}};
    stride = size;
    for (const bool is_reduced : {true, false}) {
        for (std::size_t axis = most_axes; axis-- > 0;) {
            if (contains(work.axes, axis) == is_reduced)
                copy.strides[axis] = std::exchange(stride, stride * work.extents[axis]);
        }
    }
    copy_array(size, work.extents, copy, std::exchange(array, copy));
    return size;
}

/// Calls `visit` with the rows along the last kept axis, and the position of their first result.
template <class Visit>
void for_each_group(strided_fold work, scratch_memory& scratch, const Visit& visit) {
    const int shift = std::countr_zero(size_of(work.type));
    const std::int64_t term_stride = join_reduced_axes(work, work.terms, scratch);
    const std::int64_t factor_stride = join_reduced_axes(work, work.factors, scratch);
    axis_numbers outer = work.extents;
    std::int64_t length = 1;
    std::size_t along = 0;
    for (std::size_t axis = 0; axis < most_axes; ++axis) {
        if (contains(work.axes, axis)) length *= std::exchange(outer[axis], 1);
        if (outer[axis] > 1) along = axis;
    }
    const std::int64_t count = std::exchange(outer[along], 1);
    std::int64_t done = 0;
    for (std::int64_t i = 0; i < outer[0]; ++i) {
        for (std::int64_t j = 0; j < outer[1]; ++j) {
            for (std::int64_t k = 0; k < outer[2]; ++k, done += count) {
                const auto rows_of = [&](const strided_array& each, std::int64_t stride) {
                    return plane{each.first + i * each.strides[0] + j * each.strides[1] + k * each.strides[2],
                                 each.strides[along] >> shift, stride >> shift};
                };
                visit(fold_rows{count, length, rows_of(work.terms, term_stride), rows_of(work.factors, factor_stride)},
                      done);
            }
        }
    }
}

void sum_floats(type_id type, const fold_rows& rows, void* results) {
    const std::size_t kind = type == type_id::float64 ? 1 : 0;
    if (!rows.goes_across(short_fold))
        return best_planes().sum_rows[kind](results, rows.terms, rows.factors, rows.count, rows.length);
    best_planes().sum_columns[kind](results, transposed(rows.terms), transposed(rows.factors), rows.length, rows.count);
}

/// Copies a vector that every row reads, as in a matrix times a column, so that it lies without gaps.
void pack_if_shared(plane& operand, const fold_rows& rows, std::size_t size, scratch_memory& scratch) {
    if (operand.first == nullptr || operand.row_stride != 0 || operand.column_stride == 1 || rows.count < 4) return;
    std::byte* const packed = scratch.take(rows.length * static_cast<std::int64_t>(size));
    copy_tile(size, {packed, 0, 1}, {static_cast<const std::byte*>(operand.first), 0, operand.column_stride}, 1,
              rows.length);
    operand = {packed, 0, 1};
}

/// Folds with the op's own loop, a tile at a time.
class loop_fold {
public:
    loop_fold(op operation, type_id type, scratch_memory& scratch)
        : work_(loop_for(operation, type)),
          size_(static_cast<std::int64_t>(size_of(type))),
          state_(scratch.take(2 * tile_elements * size_)),
          room_(state_ + tile_elements * size_) {}

    void operator()(const fold_rows& rows, std::byte* results) const {
        constexpr std::int64_t short_length = 32;
        auto* const first = static_cast<std::byte*>(rows.terms.first);
        const std::int64_t down = rows.terms.row_stride;
        const std::int64_t across = rows.terms.column_stride;
        if (!rows.goes_across(short_length)) {
            for (std::int64_t row = 0; row < rows.count; ++row)
                fold_row(results + row * size_, first + row * down * size_, across, rows.length);
            return;
        }
        for (std::int64_t top = 0; top < rows.count; top += tile_elements) {
            for (std::int64_t column = 0; column < rows.length; ++column) {
                take(results + top * size_, first + (top * down + column * across) * size_, down,
                     std::min(tile_elements, rows.count - top), column == 0);
            }
        }
    }

private:
    void take(std::byte* state, const std::byte* elements, std::int64_t stride, std::int64_t count,
              bool is_first) const {
        if (is_first || stride != 1)
            copy_tile(size_, {is_first ? state : room_, 0, 1}, {elements, 0, stride}, 1, count);
        const void* const operands[] = {state, stride == 1 ? elements : room_};
        if (!is_first) work_.run(count, state, operands);
    }

    void fold_row(std::byte* result, const std::byte* first, std::int64_t stride, std::int64_t length) const {
        for (std::int64_t done = 0; done < length; done += tile_elements)
            take(state_, first + done * stride * size_, stride, std::min(tile_elements, length - done), done == 0);
        for (std::int64_t left = std::min(length, tile_elements); left > 1; left -= left / 2)
            take(state_, state_ + (left - left / 2) * size_, 1, left / 2, false);
        copy_dense(size_, result, state_, 1);
    }

    const loop& work_;
    std::int64_t size_;
    std::byte* state_;
    std::byte* room_;
};

/// The first NaN wins, and else the first of equals.
template <class Number>
void find_in_rows(const fold_rows& rows, bool finds_least, std::int64_t* positions) {
    for (std::int64_t row = 0; row < rows.count; ++row) {
        const Number* const first = static_cast<const Number*>(rows.terms.first) + row * rows.terms.row_stride;
        Number best = *first;
        std::int64_t found = 0;
        for (std::int64_t i = 1; i < rows.length && !std::isnan(best); ++i) {
            const Number next = first[i * rows.terms.column_stride];
            if (finds_least ? next >= best : next <= best) continue;
            best = next;
            found = i;
        }
        positions[row] = found;
    }
}

auto finder_for(type_id type) {
    switch (type) {
        case type_id::int8: return find_in_rows<std::int8_t>;
        case type_id::int16: return find_in_rows<std::int16_t>;
        case type_id::int32: return find_in_rows<std::int32_t>;
        case type_id::int64: return find_in_rows<std::int64_t>;
        case type_id::uint16: return find_in_rows<std::uint16_t>;
        case type_id::uint32: return find_in_rows<std::uint32_t>;
        case type_id::uint64: return find_in_rows<std::uint64_t>;
        case type_id::float32: return find_in_rows<float>;
        case type_id::float64: return find_in_rows<double>;
        default: return find_in_rows<std::uint8_t>;
    }
}

}  // namespace

void run_fold(const strided_fold& work, std::byte* results, scratch_memory& scratch) {
    const auto size = static_cast<std::int64_t>(size_of(work.type));
    if (work.operation == op::add && is_floating(work.type)) {
        return for_each_group(work, scratch, [&](fold_rows rows, std::int64_t done) {
            // Many groups would each take memory of their own.
            if (rows.count * rows.length == elements_in(work.extents) && rows.length > short_fold) {
                for (plane* each : {&rows.terms, &rows.factors}) pack_if_shared(*each, rows, size, scratch);
            }
            sum_floats(work.type, rows, results + done * size);
        });
    }
    const loop_fold by_loop(work.operation, work.type, scratch);
    for_each_group(work, scratch,
                   [&](const fold_rows& rows, std::int64_t done) { by_loop(rows, results + done * size); });
}

void find_extremes(const strided_fold& work, std::byte* positions, scratch_memory& scratch) {
    for_each_group(work, scratch, [&, find = finder_for(work.type)](const fold_rows& rows, std::int64_t done) {
        find(rows, work.operation == op::minimum, reinterpret_cast<std::int64_t*>(positions) + done);
    });
}

// Each round doubles the stretch that an element covers. A few passes of vectors beat one of single elements.
void accumulate(op operation, type_id type, std::byte* elements, std::int64_t count, scratch_memory& scratch) {
    const auto size = static_cast<std::int64_t>(size_of(type));
    std::byte* const merged = scratch.take(count * size);
    for (std::int64_t distance = 1; distance < count; distance *= 2) {
        const void* const operands[] = {elements, elements + distance * size};
        loop_for(operation, type).run(count - distance, merged, operands);
        copy_dense(size, elements + distance * size, merged, count - distance);
    }
}

std::uint64_t dot_of_floats(type_id type, std::int64_t count, std::byte* left, std::int64_t left_stride,
                            std::byte* right, std::int64_t right_stride) {
    std::uint64_t bits = 0;
    sum_floats(type, {1, count, {left, 0, left_stride}, {right, 0, right_stride}}, &bits);
    return bits;
}

}  // namespace lazy::detail::host
