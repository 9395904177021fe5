#pragma once

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "lib/graph/node.hpp"

namespace lazy::detail {

struct named_kind {
    node_kind kind;
    std::string_view name;
};

/// The kinds of node that reach the planner. A manifest holds their names, so that the enumeration can change.
inline constexpr auto kind_names = std::to_array<named_kind>({
    {node_kind::stored, "stored"},
    {node_kind::constant, "constant"},
    {node_kind::literal, "literal"},
    {node_kind::position, "position"},
    {node_kind::elementwise, "elementwise"},
    {node_kind::cast, "cast"},
    {node_kind::call, "call"},
    {node_kind::view, "view"},
    {node_kind::overhang, "overhang"},
    {node_kind::patch, "patch"},
    {node_kind::reshape, "reshape"},
    {node_kind::gather, "gather"},
    {node_kind::reduce, "reduce"},
    {node_kind::parameter, "parameter"},
    {node_kind::carried, "carried"},
    {node_kind::loop, "loop"},
    {node_kind::foreign, "foreign"},
    {node_kind::pointer, "pointer"},
    {node_kind::pack, "pack"},
    {node_kind::step, "step"},
    {node_kind::update, "update"},
});

constexpr std::string_view kind_name(node_kind kind) {
    const auto* const found = std::ranges::find(kind_names, kind, &named_kind::kind);
    return found != kind_names.end() ? found->name : "pending";
}

}  // namespace lazy::detail
