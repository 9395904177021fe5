#include "lib/plan/update_placement.hpp"

#include <algorithm>

#include "lib/core/leaves.hpp"
#include "lib/graph/update.hpp"

namespace lazy::detail {
namespace {

/// Whether the stores have to wait for the verdict on an index.
bool needs_gate(const std::vector<symbolic_node>& nodes) {
    const auto checks = [](const symbolic_node& each) {
        return each.kind == node_kind::gather && as_gather(each).is_checked;
    };
    return !as_update(nodes.back()).passes_faults && std::ranges::any_of(nodes, checks);
}

class update_placer {
public:
    explicit update_placer(std::vector<symbolic_node>& nodes)
        : nodes_(nodes), is_gated_(needs_gate(nodes)), update_(std::move(nodes.back())), written_(as_update(update_)) {
        nodes_.pop_back();
    }

    placed_update run(update_placement how) && {
        placed_update placed{how, {}, {}, static_cast<int>(nodes_.size())};
        if (how == update_placement::swapped) {
            placed.sweeps.push_back(whole_sweep(chosen_by_region()));
            if (is_gated_) placed.sweeps.emplace_back(whole_sweep(old_leaves())).gate = store_gate::if_faulty;
        } else if (how == update_placement::copied) {
            placed.sweeps.push_back(whole_sweep(old_leaves()));
            placed.sweeps.push_back(region_sweep(0, dense_strides(update_.extents, update_.type.itemsize()), false));
        } else {
            placed.buffer = base().buffer;
            placed.sweeps.push_back(
                region_sweep(base().offsets[0], as_stored(base()).strides, how == update_placement::staged));
        }
        nodes_.push_back(std::move(update_));
        return placed;
    }

private:
    const symbolic_node& base() const { return nodes_[update_.inputs[0]]; }
    std::size_t leaf_count() const { return written_.leaf_offsets.size(); }

    /// The stores of the values into an array with this offset and these strides.
    update_sweep region_sweep(symbolic_offset offset, const shape& strides, bool is_staged) const {
        const region& place = written_.place;
        shape steps = place.seen == update_.extents ? strides : dense_strides(place.seen, update_.type.itemsize());
        steps.append(place.inner_strides);
        for (std::size_t source = 0; source < steps.size(); ++source)
            offset = offset + update_.offsets[source] * steps[source];
        update_sweep sweep{place.extents, stored_layout{0, steps}.through(place.map, place.extents.size()).strides};
        for (std::size_t i = 0; i < leaf_count(); ++i)
            sweep.stores.push_back({1 + i, offset + written_.leaf_offsets[i]});
        for (std::size_t i = 0; i < place.device_offsets; ++i) sweep.offset_inputs.push_back(1 + leaf_count() + i);
        sweep.stages_values = is_staged || is_gated_;
        sweep.gate = is_gated_ ? store_gate::if_clean : store_gate::none;
        return sweep;
    }

    /// The stores of one node for each leaf into new memory.
    update_sweep whole_sweep(const std::vector<int>& values) {
        update_sweep sweep{update_.extents, dense_strides(update_.extents, update_.type.itemsize())};
        const auto leaves = leaves_of(update_.type);
        for (std::size_t i = 0; i < leaves.size(); ++i) {
            sweep.stores.push_back({update_.inputs.size(), static_cast<std::int64_t>(leaves[i].offset)});
            update_.inputs.push_back(values[i]);
        }
        return sweep;
    }

    int add(symbolic_node made) {
        made.written_at = update_.written_at;
        nodes_.push_back(std::move(made));
        return static_cast<int>(nodes_.size()) - 1;
    }

    int add(node_kind kind, dtype type, const shape& extents, const small_vector<int, 3>& inputs = {}) {
        return add(symbolic_node{{.kind = kind, .type = type, .extents = extents, .numbers = {}, .inputs = inputs}});
    }

    int add(op operation, dtype type, const shape& extents, const small_vector<int, 3>& inputs) {
        const int id = add(node_kind::elementwise, type, extents, inputs);
        nodes_[id].operation = operation;
        return id;
    }

    int add_mapped(node_kind kind, int input, const shape& extents, const index_map& map,
                   std::vector<symbolic_offset> starts) {
        const int id = add(kind, nodes_[input].type, extents, {input});
        set_attributes(nodes_[id], map);
        nodes_[id].offsets = std::move(starts);
        return id;
    }

    std::vector<int> old_leaves() {
        if (!is_compound(update_.type.id())) return {update_.inputs[0]};
        if (base().kind == node_kind::pack) return {base().inputs.begin(), base().inputs.end()};
        std::vector<int> ids;
        for (const leaf each : leaves_of(update_.type)) {
            symbolic_node part = base();
            part.type = each.type;
            part.offsets[0] = part.offsets[0] + static_cast<std::int64_t>(each.offset);
            ids.push_back(add(std::move(part)));
        }
        return ids;
    }

    // Swapping. The region is a box, so each of its long axes runs along one axis of the array.

    std::size_t source_of(std::size_t axis) const {
        std::size_t source = 0;
        while (written_.place.map.step(source, axis) == 0) ++source;
        return source;
    }

    shape box_extents() const {
        shape counts;
        counts.resize(update_.extents.size(), 1);
        for (std::size_t axis = 0; axis < written_.place.extents.size(); ++axis) {
            if (written_.place.extents[axis] > 1) counts[source_of(axis)] = written_.place.extents[axis];
        }
        return counts;
    }

    /// The coordinate along one axis of the array, less `origin`.
    int coordinate_from(std::size_t axis, const symbolic_offset& origin) {
        const std::int64_t extent = update_.extents[axis];
        const int position = add(node_kind::position, extent <= INT32_MAX ? type_id::int32 : type_id::int64, extent);
        index_map map(1, update_.extents.size());
        map.step(0, axis) = 1;
        return add_mapped(node_kind::overhang, position, reduced_to(axis), map, {origin * -1});
    }

    shape reduced_to(std::size_t axis) const {
        shape extents;
        extents.resize(update_.extents.size(), 1);
        extents[axis] = update_.extents[axis];
        return extents;
    }

    /// The test for whether an element lies in the box, unless all do.
    std::optional<int> inside_box(const shape& counts) {
        std::optional<int> inside;
        for (std::size_t axis = 0; axis < counts.size(); ++axis) {
            if (counts[axis] == update_.extents[axis]) continue;
            // Inside, the distances from the start and from the end differ in sign.
            const int from_start = coordinate_from(axis, update_.offsets[axis]);
            const int from_end = coordinate_from(axis, update_.offsets[axis] + counts[axis]);
            const dtype type = nodes_[from_start].type;
            const int signs = add(op::bitwise_xor, type, reduced_to(axis), {from_start, from_end});
            const int zero = add(node_kind::literal, type, {});
            set_attributes(nodes_[zero], literal_attributes{0});
            const int within = add(op::less, type_id::bool_, reduced_to(axis), {signs, zero});
            inside = inside ? add(op::logical_and, type_id::bool_, update_.extents, {*inside, within}) : within;
        }
        return inside;
    }

    /// A leaf of the value at its place in the array. Outside the box its elements are arbitrary.
    int placed_in_box(int value, const shape& counts) {
        const shape extents = nodes_[value].extents;
        if (extents.empty()) return value;
        index_map map(extents.size(), counts.size());
        std::vector<symbolic_offset> starts(extents.size());
        for (std::size_t axis = 0; axis < extents.size(); ++axis) {
            if (extents[axis] == 1) continue;
            const std::size_t source = source_of(axis + written_.place.extents.size() - extents.size());
            map.step(axis, source) = 1;
            if (counts[source] != update_.extents[source]) starts[axis] = update_.offsets[source] * -1;
        }
        const node_kind kind = counts == update_.extents ? node_kind::view : node_kind::overhang;
        return add_mapped(kind, value, update_.extents, map, std::move(starts));
    }

    std::vector<int> chosen_by_region() {
        const shape counts = box_extents();
        const std::optional<int> inside = inside_box(counts);
        std::vector<int> values = old_leaves();
        for (std::size_t i = 0; i < values.size(); ++i) {
            const int placed = placed_in_box(update_.inputs[1 + i], counts);
            values[i] =
                inside ? add(op::where, nodes_[placed].type, update_.extents, {*inside, placed, values[i]}) : placed;
        }
        return values;
    }

    std::vector<symbolic_node>& nodes_;
    bool is_gated_;
    symbolic_node update_;
    update_attributes written_;
};

update_placement choose_placement(const symbolic_graph& graph, bool may_store_directly, bool is_general) {
    const symbolic_node& update = graph.nodes.back();
    const symbolic_node& base = graph.nodes[update.inputs[0]];
    const update_attributes written = as_update(update);
    const bool is_stored = base.kind == node_kind::stored;
    const bool is_gated = needs_gate(graph.nodes);
    const bool can_reuse = is_stored && (written.is_shared || graph.buffer_is_spent[base.buffer]) &&
                           can_write_in_place(written.place, as_stored(base), base.type, base.extents);
    if (can_reuse && may_store_directly && !is_gated && !is_general) return update_placement::in_place;
    if (!is_general && (is_stored || !is_gated) && can_swap(written, base.type, base.extents))
        return update_placement::swapped;
    return can_reuse ? update_placement::staged : update_placement::copied;
}

}  // namespace

std::optional<placed_update> place_update(symbolic_graph& graph, bool may_store_directly, bool is_general) {
    if (graph.nodes.empty() || graph.nodes.back().kind != node_kind::update) return std::nullopt;
    const update_placement how = choose_placement(graph, may_store_directly, is_general);
    return update_placer(graph.nodes).run(how);
}

}  // namespace lazy::detail
