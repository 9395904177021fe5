#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <type_traits>

#include "lib/core/extents.hpp"
#include "lib/graph/flat_graph.hpp"
#include "lib/graph/index_map.hpp"

// What each kind of node holds beside its type, shape and inputs. A node packs these attributes into its `numbers`, so
// that keying, comparing and cloning it need not know its kind. This header alone knows their order:
//
//     if (as_gather(each).is_checked) ...
//     set_attributes(*made, carried_attributes{.level = 1, .part = 0});
namespace lazy::detail {

/// A node of the graph, or of a flat one.
template <class Node>
concept any_node = std::same_as<Node, node> || std::derived_from<Node, flat_node>;

/// Gives a node that is still being built its attributes, as one of the structs below or as an `index_map`.
void set_attributes(any_node auto& target, const auto& attributes) { target.numbers = attributes.numbers(); }

/// Where the elements of a `stored` node lie in its memory, in bytes.
struct stored_layout {
    std::int64_t offset = 0;
    shape strides = {};

    /// The layout of a view of these elements.
    stored_layout through(const index_map& map, std::size_t view_rank) const {
        stored_layout viewed{offset};
        viewed.strides.resize(view_rank, 0);
        for (std::size_t source = 0; source < strides.size(); ++source) {
            viewed.offset += strides[source] * map.start(source);
            for (std::size_t axis = 0; axis < view_rank; ++axis)
                viewed.strides[axis] += strides[source] * map.step(source, axis);
        }
        return viewed;
    }

    number_list numbers() const {
        number_list packed{offset};
        packed.append(strides);
        return packed;
    }
    /// So that it can be passed to `make_stored` and `become_stored`.
    operator number_list() const { return numbers(); }
    friend bool operator==(const stored_layout&, const stored_layout&) = default;
};
stored_layout as_stored(const any_node auto& each) { return {each.numbers[0], std::span(each.numbers).subspan(1)}; }

struct literal_attributes {
    /// As `bits_of` gives them.
    std::uint64_t bits = 0;

    number_list numbers() const { return {static_cast<std::int64_t>(bits)}; }
};
literal_attributes as_literal(const any_node auto& each) { return {static_cast<std::uint64_t>(each.numbers[0])}; }

struct call_attributes {
    /// In additions.
    int cost = 0;

    number_list numbers() const { return {cost}; }
};
call_attributes as_call(const any_node auto& each) { return {static_cast<int>(each.numbers[0])}; }

/// The map of a `view` or an `overhang`, from its own coordinates to its input's.
index_map as_view(const any_node auto& each) { return {each.numbers, each.extents.size()}; }

struct gather_attributes {
    /// Whether a bad index is an error, rather than clamped.
    bool is_checked = false;
    /// For each axis of the source, the axis of this node that it follows, or minus the input that indexes it.
    shape sources = {};

    number_list numbers() const {
        number_list packed{is_checked ? 1 : 0};
        packed.append(sources);
        return packed;
    }
};
gather_attributes as_gather(const any_node auto& each) {
    return {each.numbers[0] != 0, std::span(each.numbers).subspan(1)};
}

/// With no state, a `reduce` node folds its one input with its `operation`, starting from `identity`. Otherwise its
/// inputs are the elements, then for each part of the state its identity, its value after a step, and its value after
/// a merge. Parameters number the state first, then the elements or the state merged in.
struct reduce_attributes {
    axis_set axes = 0;
    /// How many of the inputs are elements.
    std::size_t elements = 1;
    /// How many parts the state has, and which of them this node is.
    std::size_t state = 0;
    std::size_t result = 0;
    /// Whether elements must be taken in row-major order.
    bool is_ordered = false;
    /// As `bits_of` gives them. Only without state.
    std::uint64_t identity = 0;

    number_list numbers() const {
        number_list packed{static_cast<std::int64_t>(axes), static_cast<std::int64_t>(elements),
                           static_cast<std::int64_t>(state), static_cast<std::int64_t>(result), is_ordered ? 1 : 0};
        if (state == 0) packed.push_back(static_cast<std::int64_t>(identity));
        return packed;
    }
};
reduce_attributes as_reduce(const any_node auto& each) {
    const auto at = [&](std::size_t position) { return static_cast<std::uint64_t>(each.numbers[position]); };
    return {at(0), at(1), at(2), at(3), at(4) != 0, at(2) == 0 ? at(5) : 0};
}

struct parameter_attributes {
    /// Among the arguments of its function.
    std::size_t position = 0;

    number_list numbers() const { return {static_cast<std::int64_t>(position)}; }
};
parameter_attributes as_parameter(const any_node auto& each) { return {static_cast<std::size_t>(each.numbers[0])}; }

struct carried_attributes {
    /// The `part` that stands for the count of rounds.
    static constexpr std::int64_t counter = -1;

    /// How deep its loop is nested.
    int level = 0;
    /// Which part of the loop's state it is.
    std::int64_t part = 0;

    number_list numbers() const { return {level, part}; }
};
carried_attributes as_carried(const any_node auto& each) {
    return {static_cast<int>(each.numbers[0]), each.numbers[1]};
}

struct loop_attributes {
    /// How deep it is nested.
    int level = 0;
    /// Which part of the final state this node is.
    std::int64_t part = 0;

    number_list numbers() const { return {level, part}; }
};
loop_attributes as_loop(const any_node auto& each) { return {static_cast<int>(each.numbers[0]), each.numbers[1]}; }

struct foreign_attributes {
    /// Which leaf of the function's result this node is.
    std::size_t leaf = 0;

    number_list numbers() const { return {static_cast<std::int64_t>(leaf)}; }
};
foreign_attributes as_foreign(const any_node auto& each) { return {static_cast<std::size_t>(each.numbers[0])}; }

struct pointer_attributes {
    /// Whether the user's function writes through it.
    bool is_written = false;

    number_list numbers() const { return {is_written ? 1 : 0}; }
};
pointer_attributes as_pointer(const any_node auto& each) { return {each.numbers[0] != 0}; }

struct leaf_attributes {
    /// Among the leaves of its input's type.
    std::size_t position = 0;

    number_list numbers() const { return {static_cast<std::int64_t>(position)}; }
};
leaf_attributes as_leaf(const any_node auto& each) { return {static_cast<std::size_t>(each.numbers[0])}; }

/// Calls `visit` with each offset among a node's attributes: a stored node's, or the starts of a map or a box. A plan
/// serves many values of these, so they are no part of its key.
template <class Node>
requires any_node<std::remove_const_t<Node>>
void for_each_offset(Node& each, const auto& visit) {
    node_kind kind{};
    if constexpr (std::derived_from<Node, flat_node>) {
        kind = each.kind;
    } else {
        kind = each.kind();
    }
    switch (kind) {
        case node_kind::stored: return visit(each.numbers[0]);
        case node_kind::view:
        case node_kind::overhang:
            for (std::size_t at = 0; at < each.numbers.size(); at += each.extents.size() + 1) visit(each.numbers[at]);
            return;
        case node_kind::patch:
            for (std::size_t axis = 0; axis < each.extents.size(); ++axis) visit(each.numbers[axis]);
            return;
        case node_kind::update: {
            // Its map follows two numbers and four lists, the last of which has the map's extents; see update.cpp.
            std::size_t at = 2;
            std::size_t length = 0;
            for (int list = 0; list < 4; ++list) at += 1 + (length = static_cast<std::size_t>(each.numbers[at]));
            for (; at < each.numbers.size(); at += length + 1) visit(each.numbers[at]);
            return;
        }
        default: return;
    }
}

}  // namespace lazy::detail
