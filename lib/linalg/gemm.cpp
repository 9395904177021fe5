#include "lib/linalg/gemm.hpp"

#include <algorithm>
#include <optional>

#include "lib/linalg/availability.hpp"

namespace lazy::detail {
namespace {

/// How a BLAS reads the last two axes of a stored array, if it can.
std::optional<gemm_operand> layout_of(const node& stored) {
    const auto itemsize = static_cast<std::int64_t>(stored.type.itemsize());
    if (std::ranges::any_of(stored.numbers, [&](std::int64_t bytes) { return bytes % itemsize != 0; })) return {};
    const std::size_t rank = stored.extents.size();
    const stored_layout layout = as_stored(stored);
    const std::int64_t down = layout.strides[rank - 2] / itemsize;
    const std::int64_t across = layout.strides[rank - 1] / itemsize;
    const bool is_transposed = across != 1;
    const std::int64_t lead = is_transposed ? across : down;
    const std::int64_t length = stored.extents[rank - (is_transposed ? 2 : 1)];
    if ((is_transposed && down != 1) || lead < length || lead > INT32_MAX) return {};
    return gemm_operand{layout.offset / itemsize, lead, is_transposed};
}

node_ref readable_stack(executor& place, const node_ref& value, const shape& batch) {
    node_ref stored = store_without_copying(place, value);
    if (!layout_of(*stored)) stored = store_dense(place, make_copy(stored));
    return make_broadcast(stored, joined(batch, std::span(stored->extents).last(2)));
}

/// The layout of the matrix at a row-major position in a stack.
gemm_operand matrix_at(const node& stack, std::int64_t position) {
    gemm_operand operand = *layout_of(stack);
    for (std::size_t axis = stack.extents.size() - 2; axis-- > 0;) {
        const std::int64_t stride = as_stored(stack).strides[axis] / static_cast<std::int64_t>(stack.type.itemsize());
        operand.offset += position % stack.extents[axis] * stride;
        position /= stack.extents[axis];
    }
    return operand;
}

}  // namespace

bool can_multiply_by_blas(const executor& place, const product_size& size) {
    // It takes extents as ints.
    return place.traits().is_cpu && std::max({size.rows, size.columns, size.depth}) <= INT32_MAX &&
           is_available(library::openblas);
}

node_ref multiply_by_blas(executor& place, const node_ref& a, const node_ref& b, const shape& extents) {
    const shape batch = product_size(*a, *b).batch;
    const node_list stacks{readable_stack(place, a, batch), readable_stack(place, b, batch)};
    return place.call(blas_call{}, stacks, std::array{result_spec{a->type, extents}})[0];
}

gemm_call product_at(const node& a, const node& b, std::int64_t position) {
    const product_size size(a, b);
    return {.type = a.type.id(),
            .rows = size.rows,
            .columns = size.columns,
            .depth = size.depth,
            .a = matrix_at(a, position),
            .b = matrix_at(b, position),
            .result_offset = position * size.rows * size.columns};
}

}  // namespace lazy::detail
