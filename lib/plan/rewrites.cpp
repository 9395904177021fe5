// Simplifications of the graph, as a table of patterns. A rewrite must hold for every value, and may not drop an
// operand, which could hold an index that has to be checked. It sees no constant's value, since plans are shared
// between those: what depends on one, such as an exponent of 2, is chosen where the node is made.
#include "lib/plan/rewrites.hpp"

#include <algorithm>
#include <optional>

#include "lib/core/calls.hpp"
#include "lib/core/leaves.hpp"
#include "lib/graph/build.hpp"
#include "lib/plan/cuts.hpp"

namespace lazy::detail {
namespace {

/// One node of a pattern. An empty one stands for any node.
struct pattern {
    std::optional<node_kind> kind = {};
    op operation = op::positive;

    bool matches(const flat_node& each) const {
        return !kind || (each.kind == kind && (kind != node_kind::elementwise || each.operation == operation));
    }
};

constexpr pattern anything{};
constexpr pattern a_view{node_kind::view};
constexpr pattern a_reshape{node_kind::reshape};
constexpr pattern a_cast{node_kind::cast};
constexpr pattern the_op(op operation) { return {node_kind::elementwise, operation}; }

/// A node that a pattern has matched, and its first input.
struct match {
    symbolic_node& outer;
    const symbolic_node& inner;
    const std::vector<symbolic_node>& nodes;

    const symbolic_node& innermost() const { return nodes[inner.inputs[0]]; }
};

bool always(const match& /*unused*/) { return true; }

void skip_inner(const match& found) { found.outer.inputs[0] = found.inner.inputs[0]; }

void become_copy(const match& found) {
    found.outer.kind = node_kind::elementwise;
    found.outer.operation = op::positive;
    found.outer.numbers.clear();
    found.outer.offsets.clear();
}

void cancel_both(const match& found) {
    skip_inner(found);
    become_copy(found);
}

void swap_branches(const match& found) {
    skip_inner(found);
    std::swap(found.outer.inputs[1], found.outer.inputs[2]);
}

bool keeps_long_axes(const match& found) {
    return loop_extents(found.outer.extents) == loop_extents(found.inner.extents);
}

void become_view(const match& found) {
    const shape& from = found.inner.extents;
    const shape& to = found.outer.extents;
    index_map map(from.size(), to.size());
    for (std::size_t source = 0, axis = 0; source < from.size(); ++source) {
        if (from[source] == 1) continue;
        while (to[axis] == 1) ++axis;
        map.step(source, axis++) = 1;
    }
    found.outer.kind = node_kind::view;
    set_attributes(found.outer, map);
    found.outer.offsets.resize(from.size());
}

void compose_views(const match& found) {
    const index_map outer = as_view(found.outer);
    const index_map inner = as_view(found.inner);
    const shape& extents = found.outer.extents;
    std::vector<symbolic_offset> starts = found.inner.offsets;
    index_map map(starts.size(), extents.size());
    for (std::size_t source = 0; source < starts.size(); ++source) {
        for (std::size_t middle = 0; middle < found.inner.extents.size(); ++middle) {
            // The step along an axis of extent 1 is never taken, and may be too large to multiply.
            if (found.inner.extents[middle] == 1) continue;
            const std::int64_t step = inner.step(source, middle);
            starts[source] = starts[source] + found.outer.offsets[middle] * step;
            for (std::size_t axis = 0; axis < extents.size(); ++axis)
                map.step(source, axis) += extents[axis] == 1 ? 0 : step * outer.step(middle, axis);
        }
    }
    set_attributes(found.outer, map);
    found.outer.offsets = std::move(starts);
    skip_inner(found);
}

/// A view stays inside its input, so one that steps through the whole of it can only start at 0.
bool is_identity(const match& found) {
    const shape& extents = found.outer.extents;
    if (extents != found.inner.extents) return false;
    const index_map map = as_view(found.outer);
    for (std::size_t source = 0; source < extents.size(); ++source) {
        for (std::size_t axis = 0; axis < extents.size(); ++axis) {
            if (extents[axis] != 1 && map.step(source, axis) != (source == axis ? 1 : 0)) return false;
        }
    }
    return true;
}

bool holds_every_value(type_id wide, type_id narrow) {
    if (narrow == type_id::bool_ || wide == narrow) return true;
    if (size_of(wide) <= size_of(narrow)) return false;
    return is_floating(wide) || (is_integer(narrow) && (is_signed(wide) || is_unsigned(narrow)));
}

/// A float saturates on its way to an integer where an integer wraps, which shows unless the value fits.
bool is_needless_detour(const match& found) {
    const type_id first = found.innermost().type.id();
    const type_id middle = found.inner.type.id();
    const type_id last = found.outer.type.id();
    return holds_every_value(middle, first) &&
           (is_floating(middle) == is_floating(first) || holds_every_value(last, first));
}

bool keeps_type(const match& found) { return found.outer.type == found.inner.type; }

struct rewrite {
    pattern outer;
    /// For the first input.
    pattern inner;
    bool (*applies)(const match&);
    /// Changes the outer node alone, to one that is simpler or reads from further down. So rewriting ends.
    void (*change)(const match&);
};

// clang-format off
constexpr rewrite rewrites[] = {
    // A reshape divides coordinates, and a view only scales them.
    {a_reshape,               a_reshape,               always,             skip_inner},
    {a_reshape,               anything,                keeps_long_axes,    become_view},
    // Two routes to the same elements become equal nodes, so that the work above them is merged.
    {a_view,                  a_view,                  always,             compose_views},
    {a_view,                  anything,                is_identity,        become_copy},
    {a_cast,                  a_cast,                  is_needless_detour, skip_inner},
    {a_cast,                  anything,                keeps_type,         become_copy},
    {the_op(op::negative),    the_op(op::negative),    always,             cancel_both},
    {the_op(op::invert),      the_op(op::invert),      always,             cancel_both},
    {the_op(op::logical_not), the_op(op::logical_not), always,             cancel_both},
    {the_op(op::where),       the_op(op::logical_not), always,             swap_branches},
};
// clang-format on

/// What is stored anyway is better loaded than looked through, and a write may need its value as a node to stage.
std::vector<bool> nodes_to_keep(const std::vector<symbolic_node>& nodes) {
    std::vector<bool> is_kept(nodes.size());
    for (std::size_t id = 0; id < nodes.size(); ++id) {
        is_kept[id] = nodes[id].is_root;
        if (nodes[id].kind != node_kind::update) continue;
        for (const int input : nodes[id].inputs) is_kept[input] = true;
    }
    return is_kept;
}

/// A view is never stored, so without its copy the whole of a costly array would be stored for the sake of a part.
bool is_needless_copy(const symbolic_node& each, const std::vector<symbolic_node>& nodes) {
    if (!the_op(op::positive).matches(each)) return false;
    const symbolic_node* copied = &nodes[each.inputs[0]];
    if (!only_rearranges(*copied)) return true;
    while (only_rearranges(*copied)) copied = &nodes[copied->inputs[0]];
    return copied->inputs.empty();
}

}  // namespace

void restore_divisions(std::vector<symbolic_node>& nodes) {
    for (symbolic_node& each : nodes) {
        if (each.kind != node_kind::call || *each.text != calls::exact_quotient || each.inputs.size() != 3) continue;
        each.kind = node_kind::elementwise;
        each.operation = op::divide;
        each.inputs.pop_back();
        each.numbers.clear();
        each.text = nullptr;
    }
}

void apply_rewrites(std::vector<symbolic_node>& nodes) {
    const std::vector<bool> is_kept = nodes_to_keep(nodes);
    for (symbolic_node& current : nodes) {
        for (int& input : current.inputs) {
            if (!is_kept[input] && is_needless_copy(nodes[input], nodes)) input = nodes[input].inputs[0];
        }
        while (!current.inputs.empty()) {
            const match found{current, nodes[current.inputs[0]], nodes};
            const auto* const row = std::ranges::find_if(rewrites, [&](const rewrite& each) {
                return each.outer.matches(current) && each.inner.matches(found.inner) &&
                       !(each.inner.kind && is_kept[current.inputs[0]]) && each.applies(found);
            });
            if (row == std::end(rewrites)) break;
            row->change(found);
        }
    }
}

}  // namespace lazy::detail
