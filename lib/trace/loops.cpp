#include "lib/trace/loops.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include <lazy_array/error.hpp>

#include "lib/graph/attributes.hpp"
#include "lib/trace/batch.hpp"
#include "lib/trace/rewrite.hpp"

namespace lazy::detail {
namespace {

constexpr std::uint8_t any_variable = 0xff;

std::uint8_t level_of(const node& each) { return each.kind() == node_kind::loop ? open_loop(as_loop(each).level) : 0; }

/// A kernel names a loop's state by its level, so one loop cannot run inside another of the same level.
struct loop_levels {
    /// The levels of the open loops from a node down,
    std::uint8_t below = 0;
    /// of those among them that would run inside a loop which indexed the node,
    std::uint8_t when_indexed = 0;
    /// and of the loops that use it.
    std::uint8_t above = 0;
};

std::unordered_map<const node*, loop_levels> levels_around(const node_list& roots) {
    std::unordered_map<const node*, loop_levels> levels;
    const std::vector<node*> order = dependents(roots, any_variable);
    for (const node* each : order) {
        loop_levels own{.below = level_of(*each)};
        for (const node_ref& input : free_inputs(*each)) {
            own.below |= levels[input.get()].below;
            own.when_indexed |= levels[input.get()].when_indexed;
        }
        if (each->kind() == node_kind::loop) own.when_indexed = own.below;
        if (each->extents.elements() == 1) own.when_indexed = 0;
        levels[each] = own;
    }
    for (auto user = order.rbegin(); user != order.rend(); ++user) {
        for (const node_ref& input : free_inputs(**user))
            levels[input.get()].above |= levels[*user].above | level_of(**user);
    }
    return levels;
}

void require_distinct_levels(const node_list& roots) {
    auto levels = levels_around(roots);
    for (const node* each : dependents(roots, any_variable)) {
        if (each->kind() != node_kind::gather) continue;
        for (const node_ref& index : std::span(each->inputs).subspan(1)) {
            if ((index->open & levels[each->inputs[0].get()].when_indexed) == 0) continue;
            throw value_error(
                "loop: inside an operator or a loop, one loop cannot index the result of an earlier one; write the "
                "earlier loop in the body of the later");
        }
    }
}

/// A level for the loop that replaces a reduction: the deepest, since a user's later loops start from the first.
int free_level(const node& reduction, const node_list& elements, unsigned taken) {
    node_list inside = elements;
    inside.append(std::span(reduction.inputs).subspan(elements.size()));
    auto levels = levels_around(inside);
    for (std::size_t i = 0; i < inside.size(); ++i) {
        const loop_levels& of_input = levels[inside[i].get()];
        taken |= inside[i]->open | (i < elements.size() ? of_input.when_indexed : of_input.below);
    }
    for (int level = deepest_loop; level-- > 0;) {
        if ((taken & open_loop(level)) == 0) return level;
    }
    throw value_error(fmt::format("loops, and the reductions inside them, nest at most {} deep", deepest_loop));
}

class serial_reduction {
public:
    serial_reduction(const node& reduction, const node_list& elements, int level)
        : reduction_(reduction), whole_(elements[0]->extents), axes_(as_reduce(reduction).axes), level_(level) {
        const std::int64_t count = extents_in(whole_, axes_).elements();
        if (count > INT32_MAX) {
            throw shape_error(
                fmt::format("a reduction inside a loop or an operator takes under 2^31 elements, not {}", count));
        }
        goes_on_ = make_elementwise(op::less, {counter_, make_constant(count, type_id::int32)});
        for (const node_ref& each : elements) elements_.push_back(in_this_round(each));
    }

    node_ref result() const {
        if (as_reduce(reduction_).state != 0) return with_functions();
        const type_id type = reduction_.type.id();
        const node_ref identity = make_literal(identity_of(reduction_.operation, type), type);
        if (reduction_.operation == op::add && is_floating(type)) return compensated_sum(identity);
        const node_ref next = make_elementwise(reduction_.operation, {make_carried(level_, 0, type), elements_[0]});
        return part(0, {goes_on_, identity, next});
    }

private:
    node_ref part(std::int64_t position, node_list inputs) const {
        return make_broadcast(make_loop(level_, position, std::move(inputs)), reduction_.extents);
    }

    node_ref in_this_round(const node_ref& element) const {
        const bool keeps_axes = reduction_.extents.size() == whole_.size();
        std::int64_t stride = extents_in(whole_, axes_).elements();
        node_list indices;
        shape sources;
        for (std::size_t axis = 0; axis < whole_.size(); ++axis) {
            if (contains(axes_, axis)) {
                node_ref index = counter_;
                const auto by = [&](op operation, std::int64_t number) {
                    index = make_elementwise(operation, {index, make_constant(number, type_id::int32)});
                };
                if ((stride /= whole_[axis]) > 1) by(op::floor_divide, stride);
                if (!indices.empty()) by(op::remainder, whole_[axis]);
                indices.push_back(std::move(index));
            }
            const auto own_axis = static_cast<std::int64_t>(keeps_axes ? axis : axis - indices.size());
            sources.push_back(contains(axes_, axis) ? -std::ssize(indices) : own_axis);
        }
        return make_gather(make_broadcast(element, whole_), indices, sources, reduction_.extents, false);
    }

    /// Each addition's rounding error is kept apart, so that a long sum is as accurate as one in blocks.
    node_ref compensated_sum(const node_ref& zero) const {
        const auto exact = [](op operation, node_list operands) {
            node_ref made = make_elementwise(operation, std::move(operands));
            made->fast_math = false;
            return made;
        };
        const node_ref& term = elements_[0];
        const node_ref total = make_carried(level_, 0, zero->type.id());
        const node_ref lost = make_carried(level_, 1, zero->type.id());
        const node_ref corrected = exact(op::add, {term, lost});
        const node_ref next = exact(op::add, {total, corrected});
        const node_ref error = exact(op::subtract, {corrected, exact(op::subtract, {next, total})});
        const node_ref next_lost = exact(op::where, {exact(op::isfinite, {error}), error, zero});
        return part(0, {goes_on_, zero, zero, next, next_lost});
    }

    node_ref with_functions() const {
        const auto size = static_cast<std::int64_t>(as_reduce(reduction_).state);
        const auto functions = std::span(reduction_.inputs).subspan(elements_.size());
        node_list arguments;
        for (std::int64_t i = 0; i < size; ++i) arguments.push_back(make_carried(level_, i, functions[i]->type.id()));
        arguments.append(elements_);
        node_list steps;
        steps.append(functions.subspan(size, size));
        node_list inputs{goes_on_};
        inputs.append(functions.first(size));
        inputs.append(batch(steps, [&](const node& parameter) { return arguments[as_parameter(parameter).position]; }));
        return part(static_cast<std::int64_t>(as_reduce(reduction_).result), std::move(inputs));
    }

    const node& reduction_;
    shape whole_;
    axis_set axes_;
    int level_;
    node_ref counter_ = make_carried(level_, carried_attributes::counter, type_id::int32);
    node_ref goes_on_;
    node_list elements_;
};

}  // namespace

node_ref make_carried(int level, std::int64_t position, type_id type) {
    require_of("loop", level >= 0 && level < deepest_loop && position >= carried_attributes::counter,
               "its level or its part is out of range");
    node_ref result = make_node(node_kind::carried, type, {});
    set_attributes(*result, carried_attributes{level, position});
    result->open = open_loop(level);
    return result;
}

node_ref make_loop(int level, std::int64_t position, node_list inputs) {
    require_of("loop",
               level >= 0 && level < deepest_loop && inputs.size() % 2 == 1 && position >= 0 &&
                   position < std::ssize(inputs) / 2,
               "its level or its part is out of range");
    const type_id type = inputs[position + 1]->type.id();
    node_ref result = make_broadcasting("loop", node_kind::loop, type, std::move(inputs));
    set_attributes(*result, loop_attributes{level, position});
    result->open &= ~open_loop(level);
    return result;
}

node_list reductions_as_loops(const node_list& roots, std::uint8_t bits, int depth) {
    const auto levels = levels_around(roots);
    node_list results = rewrite(roots, dependents(roots, bits), [&](node& original, const node_list& inputs) {
        if (original.kind() != node_kind::reduce) {
            const bool is_unchanged = std::ranges::equal(inputs, original.inputs);
            return is_unchanged ? node_ref(&original) : with_inputs(original, inputs, original.extents);
        }
        const unsigned enclosing = levels.at(&original).above | (open_loop(depth) - 1U);
        return serial_reduction(original, inputs, free_level(original, inputs, enclosing)).result();
    });
    require_distinct_levels(results);
    return results;
}

}  // namespace lazy::detail
