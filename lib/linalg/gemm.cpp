#include "lib/linalg/gemm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include <lazy_array/manipulation.hpp>

#include "lib/exec/evaluate.hpp"
#include "lib/exec/transfer.hpp"
#include "lib/linalg/library_call.hpp"
#include "lib/linalg/openblas.hpp"
#include "lib/ops/manipulation.hpp"
#include "lib/ops/products.hpp"
#include "lib/prewarm/strict.hpp"
#include "lib/runtime/clblast.hpp"
#include "lib/runtime/foreign.hpp"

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

enum class engine { fused, openblas, clblast };

engine engine_for(const product_size& size, const device_traits& device) {
    const auto& [batch, rows, columns, depth, is_double] = size;
    // Both libraries take extents as ints, and CLBlast addresses with them too.
    if (!device.gpu_schedule)
        return device.is_cpu && std::max({rows, columns, depth}) <= INT32_MAX && has_openblas() ? engine::openblas
                                                                                                : engine::fused;
    // The reduction is the one to say that the device lacks the type.
    if (is_double && !device.has_float64) return engine::fused;
    // CLBlast gives each work-group a tile of the result, and never splits a sum.
    const bool fills_device = size.terms() >= 0x1p27 && size.count() * rows * columns >= 1 << 17;
    const bool is_addressable = std::max({rows * depth, depth * columns, rows * columns}) <= (1 << 30) / size.count();
    return fills_device && std::min({rows, columns, depth}) >= 16 && is_addressable && has_clblast() ? engine::clblast
                                                                                                     : engine::fused;
}

/// How a BLAS reads the last two axes of a stored array, if it can.
std::optional<gemm_operand> layout_of(const node& stored) {
    const auto itemsize = static_cast<std::int64_t>(stored.type.itemsize());
    if (std::ranges::any_of(stored.numbers, [&](std::int64_t bytes) { return bytes % itemsize != 0; })) return {};
    const std::size_t rank = stored.extents.size();
    const std::int64_t down = stored.numbers[rank - 1] / itemsize;
    const std::int64_t across = stored.numbers[rank] / itemsize;
    const bool is_transposed = across != 1;
    const std::int64_t lead = is_transposed ? across : down;
    const std::int64_t length = stored.extents[rank - (is_transposed ? 2 : 1)];
    if ((is_transposed && down != 1) || lead < length || lead > INT32_MAX) return {};
    return gemm_operand{stored.numbers[0] / itemsize, lead, is_transposed};
}

node_ref dense_copy(const node_ref& value) { return evaluate_dense(make_copy(value)); }

node_ref readable(const node_ref& value, engine chosen) {
    const node_ref stored = store_without_copying(value);
    const bool is_far = chosen == engine::clblast && stored->memory->bytes / size_of(value->type.id()) > INT32_MAX;
    return layout_of(*stored) && !is_far ? stored : dense_copy(stored);
}

node_ref stacked(const node_ref& stored, const shape& batch) {
    return make_broadcast(stored, joined(batch, std::span(stored->extents).last(2)));
}

/// The matrices one after another from the start of a buffer, all transposed or none.
node_ref packed(const node_ref& stack) {
    const node_ref rows_first = layout_of(*stack)->is_transposed ? node_of(matrix_transpose(handle_of(stack))) : stack;
    return is_dense(*rows_first) && stack->numbers[0] == 0 ? stack : dense_copy(stack);
}

/// The layout of the matrix at a row-major position in a stack.
gemm_operand matrix_at(const node& stack, std::int64_t position) {
    gemm_operand operand = *layout_of(stack);
    for (std::size_t axis = stack.extents.size() - 2; axis-- > 0;) {
        const std::int64_t stride = stack.numbers[axis + 1] / static_cast<std::int64_t>(stack.type.itemsize());
        operand.offset += position % stack.extents[axis] * stride;
        position /= stack.extents[axis];
    }
    return operand;
}

gemm_call call_at(const product_size& size, const node& a, const node& b, std::int64_t position) {
    return {a.type.id(),
            size.rows,
            size.columns,
            size.depth,
            1,
            matrix_at(a, position),
            matrix_at(b, position),
            position * size.rows * size.columns};
}

void run_openblas(const product_size& size, const node& a, const node& b, const node& result) {
    const auto left = map_to_host(a.memory, 0, a.memory->bytes, false);
    const auto right = a.memory == b.memory ? left : map_to_host(b.memory, 0, b.memory->bytes, false);
    const auto product = map_to_host(result.memory, 0, result.memory->bytes, true);
    for (std::int64_t i = 0; i < size.count(); ++i)
        openblas_gemm(call_at(size, a, b, i), left.get(), right.get(), product.get());
}

void run_clblast(queue& target, const gemm_call& call, const node& a, const node& b, const node& result) {
    if (is_strict() && !is_clblast_compiled(target.device(), call)) {
        throw compile_error(fmt::format(
            "strict mode forbids compiling CLBlast's {} matrix product for {}, and CLBlast's kernels cannot be cached "
            "or prewarmed. Evaluate such a product before set_strict, or record and run with LAZY_ARRAY_MATMUL=fused",
            a.type.name(), target.device().name));
    }
    clblast_gemm(target, call, *a.memory, *b.memory, *result.memory);
}

/// Whether CLBlast takes a stack in one call, for which operands that do not lie suitably are copied.
bool takes_at_once(const product_size& size, const node& a, const node& b) {
    const std::int64_t copied = size.count() * size.depth * std::max(size.rows, size.columns);
    const std::int64_t largest = std::max({a.bytes(), b.bytes()});
    return size.count() > 1 && size.terms_each() < 0x1p30 &&
           !is_oversize(copied * static_cast<std::int64_t>(a.type.itemsize()), largest);
}

node_ref multiply_now(const node_list& operands, const shape& extents) {
    const product_size size(*operands[0], *operands[1]);
    const dtype type = operands[0]->type;
    const rehearsal* const trial = rehearsal_for(operands);
    const engine chosen = engine_for(size, trial != nullptr ? trial->device() : queue_for(operands).device().traits());
    if (chosen == engine::fused) return make_reshape(evaluate_dense(fused_product(operands[0], operands[1])), extents);

    const bool at_once = chosen == engine::clblast && takes_at_once(size, *operands[0], *operands[1]);
    node_list stacks;
    for (const node_ref& each : operands) {
        const node_ref stack = stacked(readable(each, chosen), size.batch);
        stacks.push_back(at_once ? packed(stack) : stack);
    }
    if (trial != nullptr) return make_stand_in(type, extents);

    const library_call call(stacks);
    const node& a = *stacks[0];
    const node& b = *stacks[1];
    node_ref result = call.allocate(type, extents);
    if (chosen == engine::openblas) {
        run_openblas(size, a, b, *result);
    } else if (at_once) {
        gemm_call all = call_at(size, a, b, 0);
        all.count = size.count();
        all.a.stride = size.rows * size.depth;
        all.b.stride = size.depth * size.columns;
        run_clblast(call.target(), all, a, b, *result);
    } else {
        for (std::int64_t i = 0; i < size.count(); ++i)
            run_clblast(call.target(), call_at(size, a, b, i), a, b, *result);
    }
    call.target().flush();
    return result;
}

}  // namespace

node_ref fused_product(node_ref a, node_ref b) {
    const std::size_t left_rank = a->extents.size();
    const std::size_t right_rank = b->extents.size();
    a = insert_axis(std::move(a), left_rank);
    b = insert_axis(std::move(b), right_rank - 2);
    check_shape("matmul", a->extents, 1);
    check_shape("matmul", b->extents, 1);
    return node_of(sum_of_products(array_of(std::move(a)), array_of(std::move(b)), -2));
}

bool suits_blas(const node& a, const node& b) {
    const product_size size(a, b);
    return kind_of(a.type.id()) >= 2 && std::min({size.rows, size.columns, size.depth}) > 4 &&
           size.rows * size.columns >= 256 && size.terms_each() >= 0x1p12 && size.terms() >= 0x1p21;
}

node_ref blas_product(std::string_view name, const node_ref& a, const node_ref& b, const shape& extents) {
    const auto run = [extents](const node_list& operands) { return node_list{multiply_now(operands, extents)}; };
    const auto manner = [size = product_size(*a, *b)](const device_traits& device) {
        const engine chosen = engine_for(size, device);
        return chosen == engine::openblas  ? "on the host with OpenBLAS"
               : chosen == engine::clblast ? "with CLBlast's kernels"
                                           : "as a reduction of its own";
    };
    return defer_call(name, {a, b}, std::array{result_spec{a->type, extents}}, run, manner)[0];
}

}  // namespace lazy::detail
