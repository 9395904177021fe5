// Products whose rows are folded, or normalised and multiplied again, without being stored whole.
#include "lib/algorithms/operands.hpp"
#include "lib/linalg/lowerings.hpp"
#include "lib/linalg/row_blocks.hpp"
#include "lib/linalg/tiled_product.hpp"
#include "lib/trace/rewrite.hpp"

namespace lazy::detail {
namespace {

/// A CPU's block stays in its last cache between the product and the work on it. A GPU's only bounds the memory.
std::int64_t block_elements(const executor& place, const primitive_job& job) {
    const auto itemsize = static_cast<std::int64_t>(job.operands.back()->type.itemsize());
    return (place.traits().gpu_schedule ? 1 << 30 : 4 << 20) / itemsize;
}

/// Stores what each block would otherwise compute again.
void do_shared_work(executor& place, const primitive_job& job, const product_size& size) {
    if (size.extents().elements() <= block_elements(place, job)) return;
    node_list shared = job.operands;
    for (const node* user : dependents(job.functions, open_parameter)) {
        for (const node_ref& input : user->inputs) {
            if (input->open == 0 && input->extents.elements() < size.extents().elements()) shared.push_back(input);
        }
    }
    for (const node_ref& each : shared) {
        if (!inputs_of(*each).empty()) store_without_copying(place, each);
    }
}

/// The work of a job on one block of its rows.
class block_work {
public:
    block_work(executor& place, const primitive_job& job, const row_block& block)
        : place_(place), job_(job), block_(block) {}

    /// The product of these rows with one of the job's operands.
    node_ref times(const node_ref& rows, std::size_t operand, const node_ref& multiply) const {
        const node_ref right = block_.matrices_of(job_.operands[operand]);
        return product_of(place_, rows, right, {multiply}, product_size(*rows, *right).extents());
    }
    node_ref first_product() const { return times(block_.rows_of(job_.operands[0]), 1, job_.functions[0]); }

    /// One of the job's functions of some arrays, with the shape of the first.
    node_ref call(std::size_t function, const node_list& arguments) const {
        const auto part = [&](const node_ref& array) { return block_.rows_of(array); };
        return make_broadcast(with_arrays(job_.functions[function], part, arguments), arguments[0]->extents);
    }

private:
    executor& place_;
    const primitive_job& job_;
    const row_block& block_;
};

node_list folded_rows(executor& place, const reducer& functions, const node_list& elements) {
    node_list parts;
    for (std::size_t part = 0; part < functions.identity.size(); ++part)
        parts.push_back(make_reduce(functions, elements, axis_bit(elements[0]->extents.size() - 1), true, part));
    place.launch(parts, keep_held::none);
    return parts;
}

node_list attend_in_block(executor& place, const primitive_job& job, const row_block& block) {
    using enum attention_attributes::function;
    const block_work work(place, job, block);
    node_ref weights = work.call(score, {work.first_product()});
    const axis_set columns = axis_bit(weights->extents.size() - 1);
    const type_id type = weights->type.id();
    const node_ref most = make_reduce(op::maximum, weights, columns, true);
    if (job.as<attention_attributes>().shifts)
        weights = make_elementwise(op::exp, {make_elementwise(op::subtract, {std::move(weights), most})});
    weights = work.call(weight, {std::move(weights)});
    const node_ref total = make_reduce(op::add, weights, columns, true);
    weights = work.call(applied, {std::move(weights)});
    place.launch({weights, total, most}, keep_held::none);
    const node_ref product = make_elementwise(op::multiply, {make_parameter(0, type), make_parameter(1, type)});
    product->fast_math = job.functions[multiply]->fast_math;
    return {store_dense(place, work.call(normalised, {work.times(weights, 2, product), total, most})), total, most};
}

node_list shaped_as_results(const primitive_job& job, node_list stacks) {
    for (std::size_t i = 0; i < stacks.size(); ++i) stacks[i] = make_reshape(stacks[i], job.results[i].extents);
    return stacks;
}

}  // namespace

node_list lower_product_fold(executor& place, const primitive_job& job) {
    // More would not fit in local memory beside the tiles.
    constexpr std::int64_t widest_state = 32;
    const product_size size(*job.operands[0], *job.operands[1]);
    const auto count = static_cast<std::size_t>(job.as<product_fold_attributes>().elements);
    const std::size_t parts = job.results.size();
    const auto functions_at = [&](std::size_t list) { return sublist(job.functions, 1 + count + list * parts, parts); };
    const reducer functions{functions_at(0), functions_at(1), functions_at(2)};
    // A long sum with few results has to be split, and its results are quick to store.
    const bool suits_tiles = multiplies_in_tiles(place, size) && record_bytes(functions.identity) <= widest_state &&
                             !place.by_size("fold of a deep product", size.depth > size.count() * size.rows + 1024);
    if (suits_tiles) {
        const node_list states = fold_tiles(place, job.operands[0], job.operands[1], sublist(job.functions, 1, count),
                                            functions, job.functions[0]->fast_math);
        if (place.by_size("rows in one tile", states[0]->extents.back() == 1) && states[0]->extents.back() == 1)
            return shaped_as_results(job, states);
        return shaped_as_results(job,
                                 folded_rows(place, {functions.identity, functions.merge, functions.merge}, states));
    }
    do_shared_work(place, job, size);
    const auto fold_block = [&](const row_block& block) {
        const block_work work(place, job, block);
        const node_ref product = work.first_product();
        node_list elements;
        for (std::size_t i = 0; i < count; ++i) elements.push_back(work.call(1 + i, {product}));
        return folded_rows(place, functions, elements);
    };
    return shaped_as_results(job, by_row_blocks(place, size, block_elements(place, job), fold_block));
}

node_list lower_attention(executor& place, const primitive_job& job) {
    const product_size size(*job.operands[0], *job.operands[1]);
    if (multiplies_in_tiles(place, size)) {
        if (node_list results = attend_in_tiles(place, job); !results.empty())
            return shaped_as_results(job, std::move(results));
    }
    do_shared_work(place, job, size);
    const auto attend = [&](const row_block& block) { return attend_in_block(place, job, block); };
    return shaped_as_results(job, by_row_blocks(place, size, block_elements(place, job), attend));
}

}  // namespace lazy::detail
