#include "lib/linalg/products.hpp"

#include <algorithm>

#include <lazy_array/detail/promotion.hpp>

#include "lib/algorithms/operands.hpp"
#include "lib/linalg/gemm.hpp"
#include "lib/linalg/lowerings.hpp"
#include "lib/linalg/tiled_product.hpp"
#include "lib/trace/batch.hpp"
#include "lib/trace/rewrite.hpp"

namespace lazy::detail {
namespace {

node_ref by_reduction(const node_ref& a, const node_ref& b, const node_list& multiply) {
    node_list factors = leaves_of(insert_axis(a, a->extents.size()));
    factors.append(leaves_of(insert_axis(b, b->extents.size() - 2)));
    node_list sums = batch(multiply, [&](const node& each) { return factors[as_parameter(each).position]; });
    for (node_ref& each : sums) each = make_reduce(op::add, each, axis_bit(each->extents.size() - 2), false);
    return make_pack(a->type, std::move(sums));
}

/// A dense complex array as real numbers, in rows twice as long.
node_ref as_real_rows(const node_ref& dense, shape extents) {
    const type_id type = real_of(dense->type.id());
    extents.back() *= 2;
    number_list layout = dense_layout(extents, size_of(type));
    layout[0] = as_stored(*dense).offset;
    return make_stored(dense->memory, type, std::move(extents), std::move(layout));
}

/// One real product: an element's real part multiplies a row of `b`, and its imaginary part that row times i.
void multiply_complex_into(executor& place, const node_ref& a, const node_ref& b, const node_ref& target,
                           bool may_round) {
    const std::size_t rank = b->extents.size();
    const node_list parts = leaves_of(insert_axis(b, rank - 1));
    const node_ref is_turned = make_cast(make_position(2, 0, 2), type_id::bool_);
    const auto either = [&](const node_ref& turned, const node_ref& plain) {
        return make_elementwise(op::where, {is_turned, turned, plain});
    };
    const node_ref both =
        make_pack(b->type, {either(make_elementwise(op::negative, {parts[1]}), parts[0]), either(parts[0], parts[1])});
    shape doubled = b->extents;
    doubled[rank - 2] *= 2;
    multiply_into(place, as_real_rows(store_dense(place, a), a->extents),
                  as_real_rows(store_dense(place, both), doubled), as_real_rows(target, target->extents), {},
                  may_round);
}

node_ref product_in_tiles(executor& place, const node_ref& a, const node_ref& b, const node_list& multiply,
                          const node_ref& store) {
    const node_ref target = place.allocate(store ? store->type : a->type, product_size(*a, *b).extents());
    if (is_complex(a->type.id())) {
        multiply_complex_into(place, a, b, target, multiply[0]->fast_math);
    } else {
        multiply_into(place, a, b, target, store, multiply[0]->fast_math);
    }
    return target;
}

}  // namespace

bool is_large_product(const node& a, const node& b, bool is_for_host) {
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

std::optional<double> terms_of_products(const primitive_job& job) {
    const bool has_two = std::holds_alternative<attention_attributes>(job.attributes);
    if (!has_two && !std::holds_alternative<product_attributes>(job.attributes) &&
        !std::holds_alternative<product_fold_attributes>(job.attributes))
        return std::nullopt;
    product_size size(*job.operands[0], *job.operands[1]);
    if (has_two) size.depth += job.operands[2]->extents.back();
    return size.terms();
}

bool multiplies_in_tiles(const executor& place, const product_size& size) {
    // A kernel's loops reach over the rows and the columns of all three matrices.
    const auto longest = static_cast<double>(std::max({size.rows, size.columns, size.depth}));
    return place.traits().gpu_schedule && static_cast<double>(size.count()) * longest * longest < 0x1p60;
}

node_ref product_of(executor& place, const node_ref& a, const node_ref& b, const node_list& multiply,
                    const shape& extents) {
    const product_size size(*a, *b);
    if (multiplies_in_tiles(place, size)) return make_reshape(product_in_tiles(place, a, b, multiply, {}), extents);
    if (can_multiply_by_blas(place, size)) return multiply_by_blas(place, a, b, extents);
    return make_reshape(by_reduction(a, b, multiply), extents);
}

node_ref with_arrays(const node_ref& expression, const std::function<node_ref(const node_ref&)>& change,
                     const node_list& arguments) {
    const auto changed = [&](const node_ref& each) { return each->extents.empty() ? each : change(each); };
    if (expression->open == 0) return changed(expression);
    const auto rule = [&](node& original, node_list inputs) {
        if (inputs.empty()) return arguments.empty() ? node_ref(&original) : arguments[as_parameter(original).position];
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            if (original.inputs[i]->open == 0) inputs[i] = changed(inputs[i]);
        }
        return with_inputs(original, inputs);
    };
    return rewrite({expression}, dependents({expression}, open_parameter), rule)[0];
}

node_ref with_reshaped_arrays(const node_ref& expression, const shape& from, const shape& to) {
    if (from == to) return expression;
    return with_arrays(expression, [&](const node_ref& array) {
        const shape& own = array->extents;
        // Where the rows keep their length, what is the same in each of them, or all along one, can stay so.
        if (from.back() == to.back() && own.elements() == own.back()) return make_reshape(array, own.back());
        if (from.back() == to.back() && own.back() == 1)
            return make_reshape(make_broadcast(array, joined(leading(from, 1), {1})), joined(leading(to, 1), {1}));
        return make_reshape(make_broadcast(array, from), to);
    });
}

node_list lower_product(executor& place, const primitive_job& job) {
    const node_ref& a = job.operands[0];
    const node_ref& b = job.operands[1];
    const shape& extents = job.results[0].extents;
    const product_size size(*a, *b);
    const bool is_small = place.by_size("small product", false);
    if (job.store && !is_small && multiplies_in_tiles(place, size)) {
        const node_ref store = with_reshaped_arrays(job.store, extents, size.extents());
        return {make_reshape(product_in_tiles(place, a, b, job.functions, store), extents)};
    }
    node_ref result = is_small ? make_reshape(by_reduction(a, b, job.functions), extents)
                               : product_of(place, a, b, job.functions, extents);
    if (job.store) result = stored_value(job, result);
    return {store_dense(place, std::move(result))};
}

}  // namespace lazy::detail
