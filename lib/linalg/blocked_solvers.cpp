// Brings the operands of a solver into the stacks that `blocked_matrices` works in, and its results out of them.
#include <algorithm>

#include "lib/linalg/panels.hpp"
#include "lib/linalg/solvers.hpp"
#include "lib/linalg/tile_operands.hpp"

namespace lazy::detail {
namespace {

using blocked_method = factorisation_attributes::method;

/// A copy in double that may be overwritten, as a stack of `count` matrices with `rows` rows.
node_ref work_copy(executor& place, const node_ref& value, std::int64_t count, std::int64_t rows) {
    const node_ref copy = store_dense(place, make_copy(make_cast(value, type_id::float64)));
    return make_reshape(copy, {count, rows, value->extents.elements() / (count * rows)});
}

/// Whether the row of each element of a square matrix has this relation to its column.
node_ref row_is(op relation, std::int64_t size) {
    return make_elementwise(relation, {make_position(size, 0, 2), make_position(size, 1, 2)});
}

node_ref delivered(executor& place, const node_ref& value, const result_spec& wanted) {
    return make_reshape(store_dense(place, make_cast(value, wanted.type.id())), wanted.extents);
}

/// Another executor, which is asked nothing about sizes.
class one_way_executor : public executor {
public:
    explicit one_way_executor(executor& place) : place_(place) {}

    const device_traits& traits() const override { return place_.traits(); }
    node_ref allocate(dtype type, const shape& extents) override { return place_.allocate(type, extents); }
    node_ref allocate_zeros(type_id type, std::int64_t count) override { return place_.allocate_zeros(type, count); }
    void launch(const node_list& roots, keep_held policy) override { place_.launch(roots, policy); }
    node_list call(const library_call& wanted, const node_list& inputs, std::span<const result_spec> results) override {
        return place_.call(wanted, inputs, results);
    }
    void read(const node_ref& stored, std::span<std::byte> bytes) override { place_.read(stored, bytes); }

private:
    executor& place_;
};

/// A small matrix leaves kernels out, and a large one has too many launches to go through for each of the products'
/// choices. So prewarming is shown the other sizes on matrices that have just enough. The results are not set.
node_list show_all_kernels(executor& place, const primitive_job& job) {
    const blocked_method routine = job.as<factorisation_attributes>().routine;
    const std::int64_t size = blocked_matrices::size_for_all_kernels();
    // The product of one matrix is another kernel than that of a stack.
    for (const shape& extents : {shape{1, size, size}, shape{2, size, size}}) {
        blocked_matrices sample(place, place.allocate(type_id::float64, extents));
        routine == blocked_method::cholesky ? sample.upper_factors() : sample.factorise();
        if (routine == blocked_method::solve || routine == blocked_method::inv)
            sample.solve(place.allocate(type_id::float64, extents));
    }
    node_list results;
    for (const result_spec& each : job.results) results.push_back(place.allocate(each.type, each.extents));
    return results;
}

node_ref blocked_cholesky(executor& place, const primitive_job& job, const shape& batch, std::int64_t size) {
    const bool upper = job.as<factorisation_attributes>().upper;
    const auto oriented = [&](const node_ref& stack) { return upper ? stack : transposed_matrices(stack); };
    node_ref factors;
    {
        blocked_matrices matrices(place, work_copy(place, oriented(job.operands[0]), batch.elements(), size));
        factors = matrices.upper_factors();
        require_success(place, matrices.failure(), job, batch);
    }
    const node_ref is_set = row_is(upper ? op::less_equal : op::greater_equal, size);
    return delivered(place, make_elementwise(op::where, {is_set, oriented(factors), make_literal(0, type_id::float64)}),
                     job.results[0]);
}

node_list blocked_determinants(executor& place, const primitive_job& job, std::int64_t count, std::int64_t size) {
    skeleton_call call(place, "pivot_product", 1);
    call.buffer("pivots", blocked_matrices(place, work_copy(place, job.operands[0], count, size)).factorise());
    node_list results = store_determinants(place, call, job);
    call.launch(divide_up(count, place.traits().group_size), {{"size", size}, {"count", count}});
    call.run();
    return results;
}

/// Waits to learn whether any element above a diagonal is other than 0, and any below one.
std::array<bool, 2> filled_triangles(executor& place, const node_ref& stack) {
    const node_ref is_filled = make_elementwise(op::not_equal, {stack, make_literal(0, type_id::float64)});
    const auto any_where = [&](op relation) {
        const node_ref there = make_elementwise(op::logical_and, {is_filled, row_is(relation, stack->extents[1])});
        return make_reduce(op::logical_or, there, axis_bit(3) - 1, false);
    };
    return read_scalars<bool>(place, {any_where(op::less), any_where(op::greater)}, {true, true});
}

/// The solutions for `sides`, whose stack the matrices' broadcasts to. Right-hand sides that share a matrix become more
/// columns, so that it is factorised once.
node_ref blocked_solve(executor& place, const primitive_job& job, node_ref sides) {
    const node_ref& given = job.operands[0];
    const std::int64_t size = given->extents.back();
    const std::size_t rank = sides->extents.size();
    shape batch = leading(given->extents, 2);
    while (batch.size() + 2 < rank) batch = joined(1, batch);
    shape shared;
    for (std::size_t axis = batch.size(); axis-- > 0;) {
        if (batch[axis] == sides->extents[axis]) continue;
        sides = move_axis(sides, axis, rank - 1);
        shared.push_back(static_cast<std::int64_t>(axis));
    }
    node_ref solutions = work_copy(place, sides, batch.elements(), size);
    {
        const node_ref stack = work_copy(place, given, batch.elements(), size);
        const auto [has_upper, has_lower] = filled_triangles(place, stack);
        blocked_matrices matrices(place, stack);
        if (has_upper && has_lower) {
            matrices.factorise();
            matrices.solve(solutions);
        } else {
            matrices.solve_triangular(solutions, has_upper);
        }
        require_success(place, matrices.failure(), job, batch);
    }
    solutions = make_reshape(solutions, sides->extents);
    for (; !shared.empty(); shared.pop_back()) solutions = move_axis(solutions, rank - 1, shared.back());
    return delivered(place, solutions, job.results[0]);
}

}  // namespace

node_list solve_by_blocks(executor& any_way, const primitive_job& job) {
    if (any_way.by_size("other panels", false)) return show_all_kernels(any_way, job);
    one_way_executor place(any_way);
    const blocked_method routine = job.as<factorisation_attributes>().routine;
    const node_ref& given = job.operands[0];
    const std::int64_t size = given->extents.back();
    const shape batch = leading(given->extents, 2);
    if (routine == blocked_method::cholesky) return {blocked_cholesky(place, job, batch, size)};
    if (routine == blocked_method::inv)
        return {blocked_solve(place, job, make_broadcast(row_is(op::equal, size), given->extents))};
    if (routine != blocked_method::solve) return blocked_determinants(place, job, batch.elements(), size);
    const node_ref& sides = job.operands[1];
    const shape extents =
        joined(broadcast_shapes(batch, leading(sides->extents, 2)), std::span(sides->extents).last(2));
    return {blocked_solve(place, job, make_broadcast(sides, extents))};
}

}  // namespace lazy::detail
