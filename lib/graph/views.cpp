// Nodes that rearrange: index maps, and the parts of compound values.
#include <optional>

#include "lib/core/leaves.hpp"
#include "lib/graph/attributes.hpp"
#include "lib/graph/build.hpp"

namespace lazy::detail {
namespace {

/// A constant is the same under every index map.
node_ref resize_constant(const node& constant, shape extents) {
    node_ref result = make_node(node_kind::constant, constant.type, std::move(extents));
    result->bits = constant.bits;
    result->source = constant.source;
    return result;
}

node_ref make_unary(node_kind kind, node_ref input, shape extents) {
    node_ref result = make_node(kind, input->type, std::move(extents));
    add_input(*result, std::move(input));
    return result;
}

/// The layout under which a stored node has another shape, if strides can express that.
std::optional<stored_layout> restride(const node& stored, const shape& extents) {
    const stored_layout old = as_stored(stored);
    stored_layout layout{old.offset, dense_strides(extents, stored.type.itemsize())};
    if (is_dense(stored)) return layout;
    // From the last axis on, `run` elements remain of the source's current run of evenly spaced ones.
    std::size_t source = stored.extents.size();
    std::int64_t run = 1;
    std::int64_t stride = 0;
    for (std::size_t axis = extents.size(); axis-- > 0;) {
        while (run % extents[axis] != 0) {
            if (stored.extents[--source] == 1) continue;
            if (run == 1) stride = old.strides[source];
            if (old.strides[source] != stride * run) return std::nullopt;
            run *= stored.extents[source];
        }
        layout.strides[axis] = stride;
        stride *= extents[axis];
        run /= extents[axis];
    }
    return layout;
}

node_ref stored_part(const node& stored, dtype type, std::size_t offset) {
    stored_layout layout = as_stored(stored);
    layout.offset += static_cast<std::int64_t>(offset);
    return make_stored(stored.memory, type, stored.extents, layout);
}

/// The leaves of a value that is stored before anything above it runs. They are then views.
node_list pending_leaves(const node_ref& value) {
    node_list leaves;
    for (const leaf part : leaves_of(value->type)) {
        leaves.push_back(make_node(node_kind::leaf, part.type, value->extents));
        set_attributes(*leaves.back(), leaf_attributes{leaves.size() - 1});
        add_input(*leaves.back(), value);
    }
    return leaves;
}

}  // namespace

bool reaches_outside(const index_map& map, const shape& view, const shape& source, std::int64_t margin) {
    for (std::size_t along = 0; along < source.size() && view.elements() > 0; ++along) {
        __int128_t low = map.start(along);
        __int128_t high = low;
        for (std::size_t axis = 0; axis < view.size(); ++axis) {
            const __int128_t reach = __int128_t{map.step(along, axis)} * (view[axis] - 1);
            (reach < 0 ? low : high) += reach;
        }
        if (low < -margin || high - margin >= source[along]) return true;
    }
    return false;
}

node_ref make_mapped(node_kind kind, node_ref input, const index_map& map, shape extents) {
    require_of("view", map.numbers().size() == input->extents.size() * (extents.size() + 1),
               "its map does not have the axes of its input");
    const std::int64_t margin = kind == node_kind::overhang ? extents.elements() : 0;
    require_of("view", !reaches_outside(map, extents, input->extents, margin), "it reaches outside its input");
    node_ref result = make_unary(kind, std::move(input), std::move(extents));
    set_attributes(*result, map);
    return result;
}

node_ref make_pending_reshape(node_ref input, shape extents) {
    require_of("reshape", extents.elements() == input->extents.elements(), "it changes the size");
    return make_unary(node_kind::reshape, std::move(input), std::move(extents));
}

node_ref make_view(node_ref input, const index_map& map, shape extents) {
    if (input->is_stored()) {
        const stored_layout layout = as_stored(*input).through(map, extents.size());
        return make_stored(input->memory, input->type, std::move(extents), layout);
    }
    if (input->kind() == node_kind::constant) return resize_constant(*input, std::move(extents));
    if (is_compound(input->type.id())) {
        return map_leaves(input, input->type, [&](node_ref part) { return make_view(std::move(part), map, extents); });
    }
    return make_mapped(node_kind::view, std::move(input), map, std::move(extents));
}

node_ref make_reshape(node_ref input, shape extents) {
    if (input->extents == extents) return input;
    if (input->is_stored()) {
        if (auto layout = restride(*input, extents)) {
            return make_stored(input->memory, input->type, std::move(extents), *layout);
        }
    }
    if (input->kind() == node_kind::constant) return resize_constant(*input, std::move(extents));
    if (is_compound(input->type.id())) {
        return map_leaves(input, input->type, [&](node_ref part) { return make_reshape(std::move(part), extents); });
    }
    return make_pending_reshape(std::move(input), std::move(extents));
}

node_ref make_broadcast(node_ref input, const shape& extents) {
    if (input->extents == extents) return input;
    const std::size_t rank = input->extents.size();
    index_map map(rank, extents.size());
    for (std::size_t source = 0; source < rank; ++source) {
        if (input->extents[source] != 1) map.step(source, source + extents.size() - rank) = 1;
    }
    return make_view(std::move(input), map, extents);
}

node_ref make_overhang(node_ref input, const shape& origin, const shape& extents) {
    if (input->extents == extents && std::ranges::count(origin, 0) == std::ssize(origin)) return input;
    if (input->kind() == node_kind::constant) return resize_constant(*input, extents);
    if (is_compound(input->type.id())) {
        return map_leaves(input, input->type,
                          [&](node_ref part) { return make_overhang(std::move(part), origin, extents); });
    }
    index_map map = index_map::identity(extents.size());
    for (std::size_t axis = 0; axis < extents.size(); ++axis) map.start(axis) = -origin[axis];
    return make_mapped(node_kind::overhang, std::move(input), map, extents);
}

node_ref make_gather(node_ref source, const node_list& indices, const shape& sources, const shape& extents,
                     bool checked) {
    if (is_compound(source->type.id())) {
        return map_leaves(source, source->type, [&](node_ref part) {
            return make_gather(std::move(part), indices, sources, extents, checked);
        });
    }
    const auto exists = [&](std::int64_t axis) { return axis >= -std::ssize(indices) && axis < std::ssize(extents); };
    require_of("gather", sources.size() == source->extents.size() && std::ranges::all_of(sources, exists),
               "it follows an axis or an index that it does not have");
    for (const node_ref& index : indices) {
        require_of("gather", is_integer(index->type.id()) && broadcasts_to(index->extents, extents),
                   "its indices are no integers of its shape");
    }
    node_ref result = make_unary(node_kind::gather, std::move(source), extents);
    set_attributes(*result, gather_attributes{checked, sources});
    for (const node_ref& index : indices) add_input(*result, index);
    result->may_fault |= checked;
    return result;
}

node_list leaves_of(const node_ref& value) {
    if (!is_compound(value->type.id())) return {value};
    if (const node_kind kind = value->kind(); kind == node_kind::primitive || kind == node_kind::update)
        return pending_leaves(value);
    node_list leaves = inputs_of(*value);
    if (leaves.empty()) {
        for (const leaf part : leaves_of(value->type)) leaves.push_back(stored_part(*value, part.type, part.offset));
    }
    return leaves;
}

node_ref make_pack(dtype type, node_list leaves) {
    if (!is_compound(type.id())) return std::move(leaves[0]);
    const auto is_alike = [](const leaf wanted, const node_ref& given) { return given->type == wanted.type; };
    require_of("pack", std::ranges::equal(leaves_of(type), leaves, is_alike), "its inputs are not its type's leaves");
    node_ref result = make_node(node_kind::pack, type, {});
    for (node_ref& part : leaves) {
        broadcast_into("pack", result->extents, part->extents);
        add_input(*result, std::move(part));
    }
    check_shape("pack", result->extents, type.itemsize());
    return result;
}

node_ref make_field(const node_ref& value, std::size_t position) {
    const auto fields = value->type.fields();
    const field_info& field = fields[position];
    if (value->is_stored()) return stored_part(*value, field.type, field.offset);
    std::size_t first = 0;
    for (const field_info& earlier : fields.first(position)) first += leaves_of(earlier.type).size();
    const node_list all = leaves_of(value);
    node_list chosen;
    chosen.append(std::span(all.data() + first, leaves_of(field.type).size()));
    return make_broadcast(make_pack(field.type, std::move(chosen)), value->extents);
}

}  // namespace lazy::detail
