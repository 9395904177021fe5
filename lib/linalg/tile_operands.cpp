#include "lib/linalg/tile_operands.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <numeric>

#include "lib/graph/parts.hpp"

namespace lazy::detail {
namespace {

// Costs count additions, as in the op table.
constexpr std::int64_t load_cost = 4;
/// Storing an element and loading it again take about as long as this.
constexpr std::int64_t cost_of_storing_operand = 32;
/// A load's code stands in the kernel some dozens of times.
constexpr std::int64_t most_operand_cost = 64;
/// The work-items that read along the sum together: 32 bytes of floats, which is the least that memory gives.
constexpr std::int64_t segment = 8;

/// What an expression costs beside one load, or more than `most_operand_cost`.
std::int64_t cost_of_operand(const node& operand) {
    std::int64_t cost = -load_cost;
    std::vector<const node*> found{&operand};
    for (std::size_t next = 0; next < found.size() && cost <= most_operand_cost; ++next) {
        const node& each = *found[next];
        switch (each.kind()) {
            case node_kind::constant:
            case node_kind::literal:
            case node_kind::position:
            case node_kind::view: break;
            case node_kind::cast: ++cost; break;
            case node_kind::elementwise: cost += info(each.operation).cost; break;
            case node_kind::call: cost += as_call(each).cost; break;
            case node_kind::stored:
            case node_kind::overhang:
            case node_kind::reshape:
            case node_kind::patch:
            case node_kind::gather: cost += load_cost; break;
            default: return most_operand_cost + 1;
        }
        for (const node_ref& input : each.inputs) {
            if (std::ranges::count(found, input.get()) == 0) found.push_back(input.get());
        }
    }
    return std::max<std::int64_t>(cost, 0);
}

std::int64_t dot_of(const shape& steps, const shape& strides) {
    return std::inner_product(steps.begin(), steps.end(), strides.begin(), std::int64_t{0});
}

/// How a node's input moves when the node takes `steps`.
shape steps_in_input(const node& user, const node& input, const shape& steps) {
    const std::size_t rank = input.extents.size();
    shape moved;
    moved.resize(rank, 0);
    if (user.kind() == node_kind::view) {
        const index_map map = as_view(user);
        for (std::size_t axis = 0; axis < rank; ++axis) {
            for (std::size_t own = 0; own < steps.size(); ++own) moved[axis] += map.step(axis, own) * steps[own];
        }
    } else if (user.kind() == node_kind::reshape) {
        std::int64_t flat = std::abs(dot_of(steps, dense_strides(user.extents, 1)));
        for (std::size_t axis = rank; axis-- > 0; flat /= input.extents[axis]) moved[axis] = flat % input.extents[axis];
    } else {
        for (std::size_t back = 1; back <= std::min(rank, steps.size()); ++back)
            moved[rank - back] = input.extents[rank - back] == 1 ? 0 : steps[steps.size() - back];
    }
    return moved;
}

/// The bytes from one element to the next along an axis, in the largest array that an expression reads. It is 0 if
/// there is none.
std::int64_t stride_along(const node& operand, std::size_t axis) {
    shape steps;
    steps.resize(operand.extents.size(), 0);
    steps[axis] = 1;
    const node* each = &operand;
    while (!each->inputs.empty()) {
        const node& input = **std::ranges::max_element(each->inputs, {}, &node::largest_source);
        steps = steps_in_input(*each, input, steps);
        each = &input;
    }
    return each->is_stored() ? std::abs(dot_of(steps, as_stored(*each).strides)) : 0;
}

bool lies_by_columns(const node& operand) {
    const std::lock_guard lock(graph_mutex());
    const std::int64_t down = stride_along(operand, operand.extents.size() - 2);
    const std::int64_t across = stride_along(operand, operand.extents.size() - 1);
    return down != 0 && (across == 0 || down < across);
}

}  // namespace

void add_operand(executor& place, skeleton_call& call, std::string_view name, node_ref operand, bool is_left,
                 std::int64_t times) {
    // A reshape that was written while its input was pending may need no divisions now.
    operand = stored_form(std::move(operand));
    std::unique_lock lock(graph_mutex());
    const std::int64_t cost = cost_of_operand(*operand);
    lock.unlock();
    if (cost > most_operand_cost || (cost > 0 && place.by_size(name, cost * (times - 1) > cost_of_storing_operand)))
        operand = store_without_copying(place, operand);
    const bool by_columns = lies_by_columns(*operand);
    std::string option(name);
    std::ranges::transform(option, option.begin(), [](char letter) { return static_cast<char>(std::toupper(letter)); });
    call.option(option + "_SEGMENT", by_columns == is_left ? 1 : segment);
    call.load("load_" + std::string(name), width::one,
              {{"number", {by_columns ? transposed_matrices(operand) : operand}}});
}

node_ref transposed_matrices(node_ref stack) {
    while (stack->extents.size() < 2) stack = insert_axis(std::move(stack), 0);
    const std::size_t last = stack->extents.size() - 1;
    return move_axis(std::move(stack), last, last - 1);
}

}  // namespace lazy::detail
