#include "lib/linalg/gemm.hpp"

#include <algorithm>
#include <optional>

#include <lazy_array/detail/promotion.hpp>

#include "lib/core/gpu_tuning.hpp"
#include "lib/core/storage.hpp"
#include "lib/linalg/availability.hpp"
#include "lib/linalg/lowerings.hpp"
#include "lib/trace/batch.hpp"

namespace lazy::detail {
namespace {

struct product_size {
    product_size(const node& a, const node& b)
        : batch(broadcast_shapes(leading(a.extents, 2), leading(b.extents, 2))),
          rows(a.extents[a.extents.size() - 2]),
          columns(b.extents.back()),
          depth(a.extents.back()),
          is_double(real_of(a.type.id()) == type_id::float64) {}

    std::int64_t count() const { return batch.elements(); }
    double terms_each() const { return static_cast<double>(rows * columns) * static_cast<double>(depth); }
    double terms() const { return terms_each() * static_cast<double>(count()); }

    shape batch;
    std::int64_t rows, columns, depth;
    bool is_double;
};

/// The BLAS for these products, or none if a reduction should compute them.
std::optional<library> blas_for(const product_size& size, const device_traits& device) {
    const auto& [batch, rows, columns, depth, is_double] = size;
    const auto if_available = [](bool suits, library blas) {
        return suits && is_available(blas) ? std::optional(blas) : std::nullopt;
    };
    // Both libraries take extents as ints, and CLBlast addresses with them too.
    if (!device.gpu_schedule)
        return if_available(device.is_cpu && std::max({rows, columns, depth}) <= INT32_MAX, library::openblas);
    // The reduction is the one to say that the device lacks the type.
    if (is_double && !device.has_float64) return std::nullopt;
    const bool fills_device = size.terms() >= gpu_tuning.least_clblast_terms &&
                              size.count() * rows * columns >= gpu_tuning.least_clblast_results &&
                              std::min({rows, columns, depth}) >= gpu_tuning.least_clblast_extent;
    const bool is_addressable = std::max({rows * depth, depth * columns, rows * columns}) <= (1 << 30) / size.count();
    return if_available(fills_device && is_addressable, library::clblast);
}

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

node_ref readable(executor& place, const node_ref& value, library blas) {
    const node_ref stored = store_without_copying(place, value);
    const bool is_far = blas == library::clblast && stored->memory->bytes / size_of(value->type.id()) > INT32_MAX;
    return layout_of(*stored) && !is_far ? stored : store_dense(place, make_copy(stored));
}

node_ref stacked(const node_ref& stored, const shape& batch) {
    return make_broadcast(stored, joined(batch, std::span(stored->extents).last(2)));
}

/// The matrices one after another from the start of a buffer, all transposed or none.
node_ref packed(executor& place, const node_ref& stack) {
    const std::size_t last = stack->extents.size() - 1;
    const node_ref rows_first = layout_of(*stack)->is_transposed ? move_axis(stack, last, last - 1) : stack;
    return is_dense(*rows_first) && as_stored(*stack).offset == 0 ? stack : store_dense(place, make_copy(stack));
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

/// Whether CLBlast takes a stack in one call, for which operands that do not lie suitably are copied.
bool takes_at_once(const product_size& size, const node& a, const node& b) {
    const std::int64_t copied = size.count() * size.depth * std::max(size.rows, size.columns);
    const std::int64_t largest = std::max({a.bytes(), b.bytes()});
    return size.count() > 1 && size.terms_each() < gpu_tuning.most_batched_terms &&
           !is_oversize(copied * static_cast<std::int64_t>(a.type.itemsize()), largest);
}

/// The products as one reduction of the job's function.
node_ref by_reduction(const primitive_job& job) {
    const node_ref& a = job.operands[0];
    const node_ref& b = job.operands[1];
    node_list factors = leaves_of(insert_axis(a, a->extents.size()));
    factors.append(leaves_of(insert_axis(b, b->extents.size() - 2)));
    node_list sums = batch(job.functions, [&](const node& each) { return factors[as_parameter(each).position]; });
    for (node_ref& each : sums) each = make_reduce(op::add, each, axis_bit(each->extents.size() - 2), false);
    return make_pack(a->type, std::move(sums));
}

}  // namespace

bool suits_blas(const node& a, const node& b, bool is_for_host) {
    // Below these, a reduction that fuses with its neighbours is faster on every device.
    constexpr std::int64_t least_extent = 5;
    constexpr std::int64_t least_results_each = 256;
    constexpr double least_terms_each = 0x1p12;
    constexpr double least_terms = 0x1p21;
    const product_size size(a, b);
    return kind_of(a.type.id()) >= 2 && std::min({size.rows, size.columns, size.depth}) >= least_extent &&
           size.rows * size.columns >= least_results_each && size.terms_each() >= least_terms_each &&
           (is_for_host || size.terms() >= least_terms);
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

gemm_call all_products(const node& a, const node& b) {
    gemm_call all = product_at(a, b, 0);
    all.count = leading(a.extents, 2).elements();
    all.a.stride = all.rows * all.depth;
    all.b.stride = all.depth * all.columns;
    return all;
}

node_list lower_product(executor& place, const primitive_job& job) {
    const product_size size(*job.operands[0], *job.operands[1]);
    const std::optional<library> blas = blas_for(size, place.traits());
    if (place.by_size("small product", !blas) || !blas)
        return {make_reshape(store_dense(place, by_reduction(job)), job.results[0].extents)};
    const bool at_once = blas == library::clblast && takes_at_once(size, *job.operands[0], *job.operands[1]);
    node_list stacks;
    for (const node_ref& each : job.operands) {
        const node_ref stack = stacked(readable(place, each, *blas), size.batch);
        stacks.push_back(at_once ? packed(place, stack) : stack);
    }
    return place.call(blas_call{*blas, at_once}, stacks, job.results);
}

}  // namespace lazy::detail
