// The planner trusts its graph, so one from a file is first held to all that the node factories guarantee.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <lazy_array/error.hpp>

#include "lib/core/leaves.hpp"
#include "lib/core/step_form.hpp"
#include "lib/graph/build.hpp"
#include "lib/prewarm/manifest.hpp"

namespace lazy::detail {
namespace {

/// Far beyond any device, and far enough from 2^63 for the planner's sums of addresses.
constexpr double most_bytes = 0x1p54;

void require(bool holds, const char* otherwise) {
    if (!holds) throw value_error(otherwise);
}

bool is_between(std::int64_t number, std::int64_t low, std::int64_t high) { return number >= low && number <= high; }

bool is_lane_count(int lanes) { return lanes == 1 || lanes == 2 || lanes == 4 || lanes == 8 || lanes == 16; }

class node_check {
public:
    node_check(const flat_graph& graph, const flat_node& checked) : graph_(graph), node_(checked) {}

    void run() const {
        check_shape("shape", node_.extents, node_.type.itemsize());
        require(static_cast<double>(node_.extents.elements()) * static_cast<double>(node_.type.itemsize()) < most_bytes,
                "it is larger than any device");
        require(node_.extents.elements() > 0 || node_.kind == node_kind::stored, "it is empty");
        require(!is_compound(node_.type.id()) || node_.kind == node_kind::stored || node_.kind == node_kind::pack ||
                    node_.kind == node_kind::assign,
                "it cannot have a compound type");
        for (const int position : node_.inputs) {
            require(position < &node_ - graph_.nodes.data(), "an input does not come before it");
            const flat_node& used = graph_.nodes[position];
            require(used.kind != node_kind::assign && used.kind != node_kind::step, "an input has no value");
            require(!is_compound(used.type.id()), "an input has a compound type");
            require(used.extents.elements() > 0 || node_.kind == node_kind::step, "an input is empty");
        }
        by_kind();
    }

private:
    const flat_node& input(std::size_t position) const { return graph_.nodes[node_.inputs[position]]; }

    void counts(std::size_t inputs, std::size_t numbers) const {
        if (node_.inputs.size() == inputs && node_.numbers.size() == numbers) return;
        throw value_error(fmt::format("it takes {} inputs and {} numbers, not {} and {}", inputs, numbers,
                                      node_.inputs.size(), node_.numbers.size()));
    }

    void broadcast(std::size_t first, std::size_t end, const shape& extents) const {
        for (std::size_t i = first; i < end; ++i) {
            require(input(i).extents.size() <= extents.size() && broadcasts_to(input(i).extents, extents),
                    "an input does not broadcast to its shape");
        }
    }

    void by_kind() const {
        const std::size_t inputs = node_.inputs.size();
        switch (node_.kind) {
            case node_kind::stored: return stored();
            case node_kind::constant: return counts(0, 0);
            case node_kind::literal: return counts(0, 1);
            case node_kind::position:
                counts(0, 0);
                return require(node_.extents.size() == 1 && is_integer(node_.type.id()),
                               "it takes one axis of integers");
            case node_kind::parameter:
                counts(0, 1);
                return require(node_.extents.empty() && is_between(node_.numbers[0], 0, 1 << 16), "it is out of range");
            case node_kind::elementwise: return elementwise();
            case node_kind::cast: counts(1, 0); return broadcast(0, 1, node_.extents);
            case node_kind::call:
                counts(std::max<std::size_t>(inputs, 1), 1);
                require(node_.text != nullptr && is_between(node_.numbers[0], 0, 1 << 16),
                        "it needs a text and a cost");
                return broadcast(0, inputs, node_.extents);
            case node_kind::view:
            case node_kind::overhang: return view();
            case node_kind::reshape:
                counts(1, 0);
                require(input(0).type == node_.type, "it changes the type");
                return require(input(0).extents.elements() == node_.extents.elements(), "it changes the size");
            case node_kind::gather: return gather();
            case node_kind::reduce: return reduce();
            case node_kind::carried:
            case node_kind::loop: return loop();
            case node_kind::foreign:
                counts(std::max<std::size_t>(inputs, 1), 1);
                require(node_.text != nullptr && std::count(node_.text->begin(), node_.text->end(), '\f') >= 2 &&
                            node_.numbers[0] >= 0,
                        "it needs a function's text and a part of its result");
                return broadcast(0, inputs, node_.extents);
            case node_kind::pointer:
                counts(1, 1);
                return require(node_.extents.empty() && input(0).kind == node_kind::stored, "it takes a stored input");
            case node_kind::pack: return pack();
            case node_kind::assign:
                counts(2, 0);
                require(node_.is_root && input(1).kind == node_kind::stored, "it must be a root with a stored target");
                require(input(0).type == input(1).type, "it changes the type");
                return broadcast(0, 1, input(1).extents);
            case node_kind::step: return skeleton();
            case node_kind::masked:
            case node_kind::update:
            case node_kind::leaf:
            case node_kind::primitive: throw value_error("it is resolved before an evaluation is recorded");
        }
    }

    void loop() const {
        const bool is_loop = node_.kind == node_kind::loop;
        const auto parts = static_cast<std::int64_t>(node_.inputs.size() / 2);
        counts(is_loop ? 2 * parts + 1 : 0, 2);
        require(is_between(node_.numbers[0], 0, deepest_loop - 1) &&
                    is_between(node_.numbers[1], is_loop ? 0 : -1, is_loop ? parts - 1 : 1 << 16),
                "it is out of range");
        broadcast(0, node_.inputs.size(), node_.extents);
    }

    void stored() const {
        counts(0, node_.extents.size() + 1);
        require(!node_.is_root, "it cannot be a root");
        double span = std::abs(static_cast<double>(node_.numbers[0]));
        for (std::size_t axis = 0; axis < node_.extents.size(); ++axis) {
            span += std::abs(static_cast<double>(node_.numbers[axis + 1])) * static_cast<double>(node_.extents[axis]);
        }
        require(span < 64 * most_bytes, "its strides reach further than any device");
    }

    void elementwise() const {
        const op_info& row = info(node_.operation);
        counts(row.arity, 0);
        broadcast(0, row.arity, node_.extents);
        const type_id computed = input(row.arity - 1).type.id();
        for (std::size_t i = 0; i < row.arity; ++i) {
            const bool is_condition = i == 0 && row.rule == type_rule::select;
            require(input(i).type == (is_condition ? type_id::bool_ : computed), "its inputs have the wrong types");
        }
        const bool tests = row.rule == type_rule::compare || row.rule == type_rule::classify;
        require(node_.type == (tests ? type_id::bool_ : computed), "it has the wrong type");
        require(!(is_floating(computed) ? row.float_spelling : row.integer_spelling).empty(),
                "its op does not take this type");
    }

    void view() const {
        require(node_.inputs.size() == 1, "it takes one input");
        const shape& source = input(0).extents;
        counts(1, source.size() * (node_.extents.size() + 1));
        require(input(0).type == node_.type, "it changes the type");
        const index_map map(node_.numbers, node_.extents.size());
        for (std::size_t axis = 0; axis < source.size(); ++axis) {
            auto low = static_cast<double>(map.start(axis));
            double high = low;
            for (std::size_t outer = 0; outer < node_.extents.size(); ++outer) {
                const double reach =
                    static_cast<double>(map.step(axis, outer)) * static_cast<double>(node_.extents[outer] - 1);
                (reach < 0 ? low : high) += reach;
            }
            const double margin = node_.kind == node_kind::overhang ? static_cast<double>(node_.extents.elements()) : 0;
            require(low >= -margin && high < static_cast<double>(source[axis]) + margin,
                    "it reaches outside its input");
        }
    }

    void gather() const {
        require(!node_.inputs.empty(), "it needs a source");
        counts(node_.inputs.size(), input(0).extents.size() + 1);
        require(input(0).type == node_.type, "it changes the type");
        broadcast(1, node_.inputs.size(), node_.extents);
        for (std::size_t i = 1; i < node_.inputs.size(); ++i)
            require(is_integer(input(i).type.id()), "an index is no integer");
        for (std::size_t axis = 1; axis < node_.numbers.size(); ++axis) {
            require(is_between(node_.numbers[axis], 1 - std::ssize(node_.inputs), std::ssize(node_.extents) - 1),
                    "it follows an axis or an input that it does not have");
        }
    }

    void reduce() const {
        const number_list& numbers = node_.numbers;
        require(numbers.size() > reduce_fields::ordered, "it has too few numbers");
        const std::int64_t elements = numbers[reduce_fields::elements];
        const std::int64_t state = numbers[reduce_fields::state];
        require(is_between(elements, 1, state == 0 ? 1 : 1 << 16) && is_between(state, 0, 1 << 16) &&
                    is_between(numbers[reduce_fields::result], 0, std::max<std::int64_t>(state - 1, 0)),
                "its counts are out of range");
        counts(elements + 3 * state, state == 0 ? reduce_fields::identity + 1 : numbers.size());
        const shape& whole = input(0).extents;
        const auto axes = static_cast<axis_set>(numbers[reduce_fields::axes]);
        require(axes < axis_bit(whole.size()), "it names an axis that its input does not have");
        require(node_.extents == reduced_shape(whole, axes, true) || node_.extents == reduced_shape(whole, axes, false),
                "its shape does not follow from its input's");
        broadcast(1, elements, whole);
        broadcast(elements, node_.inputs.size(), {});
        require(state > 0 || (info(node_.operation).arity == 2 && input(0).type == node_.type),
                "it needs an op of two operands, and its input's type");
    }

    void pack() const {
        const auto leaves = leaves_of(node_.type);
        counts(leaves.size(), 0);
        broadcast(0, leaves.size(), node_.extents);
        for (std::size_t i = 0; i < leaves.size(); ++i)
            require(input(i).type == leaves[i].type, "an input has the wrong type");
        require(node_.is_root, "it must be a root");
    }

    void skeleton() const {
        require(node_.is_root && node_.form != nullptr && node_.extents.size() == 1 && node_.extents[0] > 1,
                "it must be a root with a text and one axis");
        const step_form& form = *node_.form;
        require(is_lane_count(form.lanes), "its lanes are no vector's");
        require(!node_.numbers.empty() && node_.numbers.size() % (form.numbers.size() + 1) == 0,
                "its numbers are no whole launches");
        for (const step_form::record& each : form.records) {
            require(std::ranges::none_of(each.members, is_compound), "a record has a compound member");
        }
        std::size_t next = 0;
        for (const step_form::function& each : form.functions) {
            require(is_lane_count(each.lanes) &&
                        (each.kind != step_form::role::buffer || (each.stores == 1 && each.returns.empty())),
                    "a function is malformed");
            next += form.leaves_returned(each);
            for (std::size_t i = 0; i < each.stores; ++i, next += 2) {
                require(next + 1 < node_.inputs.size() && input(next + 1).kind == node_kind::stored,
                        "a store has no stored target");
            }
        }
        counts(next, node_.numbers.size());
        for (std::size_t i = 0; i < next; ++i) require(input(i).extents.size() <= 1, "an input has several axes");
    }

    const flat_graph& graph_;
    const flat_node& node_;
};

/// The bits of `node::open`. Reductions and algorithms bind their functions' parameters, and loops their state.
int open_bits(const std::vector<int>& earlier, const flat_node& each) {
    const std::int64_t unbound = each.kind == node_kind::reduce ? each.numbers[reduce_fields::elements]
                                 : each.kind == node_kind::step ? 0
                                                                : std::ssize(each.inputs);
    int bits = each.kind == node_kind::parameter ? open_parameter : 0;
    for (const int input : std::span(each.inputs).first(unbound)) bits |= earlier[input];
    if (each.kind == node_kind::carried) return open_loop(static_cast<int>(each.numbers[0]));
    return each.kind == node_kind::loop ? bits & ~open_loop(static_cast<int>(each.numbers[0])) : bits;
}

}  // namespace

void validate(flat_graph& graph) {
    std::vector<int> open;
    for (flat_node& each : graph.nodes) {
        try {
            node_check(graph, each).run();
            each.open = open.emplace_back(open_bits(open, each)) != 0;
            require(!each.open || (!each.is_root && each.kind != node_kind::reduce), "it depends on a free parameter");
        } catch (const std::exception& failure) {
            throw value_error(fmt::format("node {} ({}): {}", &each - graph.nodes.data(),
                                          kind_names.at(static_cast<std::size_t>(each.kind)), failure.what()));
        }
    }
    require(std::ranges::any_of(graph.nodes, &flat_node::is_root), "no node is a root");
}

}  // namespace lazy::detail
