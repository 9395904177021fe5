#include "lib/plan/split_loops.hpp"

#include <algorithm>

#include "lib/core/loop_tuning.hpp"

namespace lazy::detail {
namespace {

/// Makes `loop` count runs of `inner` rounds, which a new last loop goes through.
void split_loop(draft& kernel, std::size_t loop, std::int64_t inner) {
    const std::size_t added = kernel.extents.size();
    draft::for_each_place(kernel, [&](affine& place) {
        const std::int64_t factor = factor_of(place, loop_source(loop));
        add_term(place, loop_source(added), factor);
        add_term(place, loop_source(loop), factor * (inner - 1));
    });
    kernel.extents[loop] /= inner;
    kernel.extents.push_back(inner);
    if (contains(kernel.reduced, loop)) kernel.reduced |= axis_bit(added);
}

/// Replaces the quotient `id` with a sum of its terms, if those that do not divide never reach the divisor.
bool remove_quotient(draft& kernel, int id) {
    const std::int64_t divisor = kernel.values[id].as<draft_quotient>().divisor;
    const divided_sum parts = divide_terms(kernel.values[id].place, divisor, *kernel.offsets);
    const interval reach = reach_of(parts.rest, kernel, largest_indices(kernel));
    if (!kernel.offsets->is_within(offset_of(parts.rest), -reach.low, divisor - 1 - reach.high)) return false;
    draft::for_each_place(kernel, [&](affine& place) {
        const std::int64_t factor = factor_of(place, id);
        add_term(place, id, -factor);
        add_scaled(place, parts.whole, factor);
    });
    const std::vector<value> values = std::exchange(kernel.values, {});
    draft_builder builder(values, kernel);
    for (const store& each : std::exchange(kernel.stores, {})) builder.add(each);
    return true;
}

bool split_one_loop(draft& kernel) {
    if (kernel.is_general || std::ssize(kernel.extents) >= loop_tuning.most_split_loops ||
        kernel.extents.elements() < loop_tuning.least_elements_to_split)
        return false;
    // Loops get reordered, and a reduction with functions of its own, such as argmin, may count on their order.
    const bool minds_order = std::ranges::any_of(kernel.values, [](const value& each) {
        return is_ordered_reduction(each) ||
               (each.code == opcode::reduce && (state_size(each) > 1 || each.as<reduce_value>().elements > 1));
    });
    for (int id = 0; id < std::ssize(kernel.values); ++id) {
        const value& each = kernel.values[id];
        const auto* const quotient = each.find<draft_quotient>();
        if (quotient == nullptr || quotient->may_be_negative) continue;
        for (const term& part : each.place) {
            if (!is_loop_source(part.source) || part.factor <= 0 || quotient->divisor % part.factor != 0) continue;
            const std::size_t loop = source_loop(part.source);
            const std::int64_t inner = quotient->divisor / part.factor;
            if (inner == 1 || inner >= kernel.extents[loop] || kernel.extents[loop] % inner != 0) continue;
            if (minds_order && contains(kernel.reduced, loop)) continue;
            draft split = kernel;
            split_loop(split, loop, inner);
            if (!remove_quotient(split, id)) continue;
            kernel = std::move(split);
            return true;
        }
    }
    return false;
}

}  // namespace

void split_loops_at_quotients(draft& kernel) {
    while (split_one_loop(kernel)) {
    }
}

}  // namespace lazy::detail
