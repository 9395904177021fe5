// Arrays made of whole pieces of others: concatenation, rolls and repetition.
#include "lib/ops/joining.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <lazy_array/assembly.hpp>
#include <lazy_array/creation.hpp>
#include <lazy_array/elementwise.hpp>

#include "lib/core/cut_tuning.hpp"
#include "lib/graph/patch.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/manipulation.hpp"
#include "lib/ops/writes.hpp"

namespace lazy::detail {
namespace {

node_list nodes_of(std::string_view name, std::vector<handle> arrays) {
    if (arrays.empty()) throw value_error(fmt::format("{}: there are no arrays to join", name));
    node_list nodes;
    for (handle& each : arrays) nodes.push_back(node_of(std::move(each)));
    return nodes;
}

node_ref flattened(node_ref value) {
    const std::int64_t size = value->extents.elements();
    return make_reshape(std::move(value), size);
}

handle write_pieces(node_list pieces, std::size_t axis, const shape& extents) {
    handle whole = detail::zeros(extents, pieces[0]->type);
    std::int64_t start = 0;
    for (node_ref& piece : pieces) {
        index_list items(axis, slice());
        items.push_back(slice(start, start + piece->extents[axis]));
        start += piece->extents[axis];
        const access_step step = std::move(items);
        write(whole, {&step, 1}, std::move(piece), {.passes_faults = true});
    }
    return whole;
}

handle join(std::string_view name, node_list pieces, std::int64_t given_axis) {
    const std::size_t axis = normalize_axis(name, given_axis, pieces[0]->extents.size());
    shape extents = pieces[0]->extents;
    extents[axis] = 0;
    // Promotion is not associative: int8 and uint16 both fit float32, though the int32 that they share does not.
    const auto kind = [](const node_ref& piece) { return kind_of(piece->type.id()); };
    dtype type = (*std::ranges::max_element(pieces, {}, kind))->type;
    for (const node_ref& piece : pieces) {
        if (piece->extents.size() != extents.size() ||
            extents_in(piece->extents, ~axis_bit(axis)) != extents_in(extents, ~axis_bit(axis))) {
            throw shape_error(fmt::format("{}: shapes {} and {} do not join along axis {}", name,
                                          to_string(pieces[0]->extents), to_string(piece->extents), axis));
        }
        extents[axis] += piece->extents[axis];
        type = promote_types(type, piece->type);
        check_shape(name, extents, type.itemsize());
    }
    if (extents.elements() == 0) return detail::zeros(extents, type);
    node_list filled;
    for (node_ref& piece : pieces) {
        if (piece->extents[axis] > 0) filled.push_back(convert(std::move(piece), type));
    }
    const auto is_slab = [&](const node_ref& piece) { return slab_axis(piece->extents, extents).has_value(); };
    if (std::ssize(filled) > cut_tuning.most_selected_pieces && !std::ranges::all_of(filled, is_slab))
        return write_pieces(std::move(filled), axis, extents);
    return handle_of(select_between(filled, axis));
}

node_ref roll_axis(node_ref value, std::size_t axis, std::int64_t shift) {
    const std::int64_t extent = value->extents[axis];
    const std::int64_t wrapped = (shift % extent + extent) % extent;
    if (wrapped == 0) return value;
    const shape& extents = value->extents;
    const auto with_part = [&](std::int64_t shift_of_rest, std::int64_t from, std::int64_t to, std::int64_t count) {
        const shape origin = patch_attributes::along(extents, axis, shift_of_rest, extent).starts;
        return make_patch(make_overhang(value, origin, extents), slice_axis(value, axis, from, count),
                          patch_attributes::along(extents, axis, to, count), extents);
    };
    const std::int64_t back = extent - wrapped;
    if (wrapped <= std::min(back, cut_tuning.widest_written_margin)) return with_part(wrapped, back, 0, wrapped);
    if (back <= cut_tuning.widest_written_margin) return with_part(-back, 0, wrapped, back);
    // Unlike parts, whole arrays keep the shift out of every shape, so that one plan serves all long shifts.
    return with_part(-back, 0, wrapped, extent);
}

/// Repeats `value` along a new axis at `inserted`, which is `axis` or the next, and merges the two.
node_ref repeat_axis(std::string_view name, node_ref value, std::size_t axis, std::size_t inserted,
                     std::int64_t count) {
    if (count < 0) throw value_error(fmt::format("{}: the count {} is negative", name, count));
    if (count == 1) return value;
    shape extents = value->extents;
    if (__builtin_mul_overflow(extents[axis], count, &extents[axis])) {
        throw shape_error(fmt::format("{}: {} times shape {} is too large", name, count, to_string(value->extents)));
    }
    check_shape(name, extents, value->type.itemsize());
    if (extents.elements() == 0) return node_of(detail::zeros(extents, value->type));
    return make_reshape(insert_axis(std::move(value), inserted, count), extents);
}

}  // namespace

node_ref select_between(const node_list& pieces, std::size_t axis) {
    shape extents = pieces[0]->extents;
    extents[axis] = 0;
    for (const node_ref& piece : pieces) extents[axis] += piece->extents[axis];
    node_ref result;
    std::int64_t start = 0;
    for (const node_ref& piece : pieces) {
        const patch_attributes box = patch_attributes::along(extents, axis, start, piece->extents[axis]);
        start += box.counts[axis];
        if (box.counts[axis] == 0) continue;
        // Broadcasting a single slice needs no guard on its loads.
        result = result                  ? make_patch(std::move(result), piece, box, extents)
                 : box.counts[axis] == 1 ? make_broadcast(piece, extents)
                                         : make_overhang(piece, box.starts, extents);
    }
    return result;
}

handle concatenate(std::vector<handle> arrays, optional_integer axis) {
    node_list pieces = nodes_of("concatenate", std::move(arrays));
    for (node_ref& piece : pieces) piece = axis ? std::move(piece) : flattened(std::move(piece));
    return join("concatenate", std::move(pieces), axis.value_or(0));
}

handle stack(std::vector<handle> arrays, std::int64_t axis) {
    node_list pieces = nodes_of("stack", std::move(arrays));
    const shape extents = pieces[0]->extents;
    const std::size_t added = normalize_axis("stack", axis, extents.size() + 1);
    for (node_ref& piece : pieces) {
        if (piece->extents != extents) {
            throw shape_error(
                fmt::format("stack: shapes {} and {} differ", to_string(extents), to_string(piece->extents)));
        }
        piece = insert_axis(std::move(piece), added);
    }
    return join("stack", std::move(pieces), axis);
}

handle hstack(std::vector<handle> arrays) {
    node_list pieces = nodes_of("hstack", std::move(arrays));
    for (node_ref& piece : pieces) piece = with_rank(std::move(piece), 1);
    const int axis = pieces[0]->extents.size() == 1 ? 0 : 1;
    return join("hstack", std::move(pieces), axis);
}

handle vstack(std::vector<handle> arrays) {
    node_list pieces = nodes_of("vstack", std::move(arrays));
    for (node_ref& piece : pieces) piece = with_rank(std::move(piece), 2);
    return join("vstack", std::move(pieces), 0);
}

handle roll(handle array, const shape& shift, const axes& axis) {
    node_ref value = node_of(std::move(array));
    const shape extents = value->extents;
    if (axis.all()) value = flattened(std::move(value));
    const shape along = axis.all() ? shape{0} : axis.list();
    if (shift.size() != along.size() && shift.size() != 1 && along.size() != 1) {
        throw shape_error(fmt::format("roll: shifts {} do not match axes {}", to_string(shift), to_string(along)));
    }
    for (std::size_t i = 0; i < (shift.size() == 1 ? along.size() : shift.size()); ++i) {
        const std::size_t each = normalize_axis("roll", along[i % along.size()], value->extents.size());
        if (extents.elements() > 0) value = roll_axis(std::move(value), each, shift[i % shift.size()]);
    }
    return handle_of(make_reshape(std::move(value), extents));
}

handle tile(handle array, const shape& counts) {
    node_ref value = with_rank(node_of(std::move(array)), counts.size());
    check_shape("tile", value->extents, 1);
    for (std::size_t i = 0, axis = value->extents.size() - counts.size(); i < counts.size(); ++i, ++axis) {
        value = repeat_axis("tile", std::move(value), axis, axis, counts[i]);
    }
    return handle_of(std::move(value));
}

handle repeat(handle array, std::int64_t count, optional_integer axis) {
    node_ref value = with_rank(node_of(std::move(array)), 1);
    if (!axis) value = flattened(std::move(value));
    const std::size_t along = normalize_axis("repeat", axis.value_or(0), value->extents.size());
    return handle_of(repeat_axis("repeat", std::move(value), along, along + 1, count));
}

}  // namespace lazy::detail
