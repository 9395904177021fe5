#include "lib/plan/update_placement.hpp"

#include <algorithm>

#include "lib/core/leaves.hpp"
#include "lib/graph/parts.hpp"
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

/// The largest nodes that read the old version and are broadcast to the region, such as a row and a column of it.
std::vector<int> small_parts_read(const std::vector<symbolic_node>& nodes) {
    const int buffer = nodes[nodes.back().inputs[0]].buffer;
    const std::int64_t elements = as_update(nodes.back()).place.part_extents().elements();
    std::vector<bool> reads;
    std::vector<int> parts;
    for (const symbolic_node& each : nodes) {
        const auto reads_old = [&](int input) { return bool(reads[input]); };
        reads.push_back(each.buffer == buffer || std::ranges::any_of(each.inputs, reads_old));
        if (each.extents.elements() < elements) continue;
        for (const int input : each.inputs) {
            const symbolic_node& part = nodes[input];
            if (reads[input] && !part.inputs.empty() && !part.open && is_small_part(part.extents.elements(), elements))
                parts.push_back(input);
        }
    }
    return parts;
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

    /// A leaf of the value with the axes of the array. Those that it gains have extent 1.
    int in_box_axes(int value) {
        const shape own = nodes_[value].extents;
        if (own.empty()) return value;
        const shape extents = box_extents_of(own, written_.place);
        index_map map(own.size(), extents.size());
        for (std::size_t source = 0, axis = 0; source < own.size(); ++source) {
            while (own[source] != 1 && extents[axis] == 1) ++axis;
            if (own[source] != 1) map.step(source, axis++) = 1;
        }
        const int id = add(node_kind::view, nodes_[value].type, extents, {value});
        set_attributes(nodes_[id], map);
        nodes_[id].offsets.resize(own.size());
        return id;
    }

    std::vector<int> chosen_by_region() {
        std::vector<int> values = old_leaves();
        for (std::size_t i = 0; i < values.size(); ++i) {
            const int inside = in_box_axes(update_.inputs[1 + i]);
            values[i] = add(node_kind::patch, nodes_[inside].type, update_.extents, {values[i], inside});
            set_attributes(nodes_[values[i]], box_of(written_, update_.type, update_.extents).value());
            nodes_[values[i]].offsets = update_.offsets;
        }
        return values;
    }

    std::vector<symbolic_node>& nodes_;
    bool is_gated_;
    symbolic_node update_;
    update_attributes written_;
};

update_placement choose_placement(const symbolic_graph& graph, update_placement first, bool is_general) {
    const symbolic_node& update = graph.nodes.back();
    const symbolic_node& base = graph.nodes[update.inputs[0]];
    const update_attributes written = as_update(update);
    const bool is_stored = base.kind == node_kind::stored;
    const bool is_gated = needs_gate(graph.nodes);
    const bool can_reuse = is_stored && (written.is_shared || graph.buffer_is_spent[base.buffer]) &&
                           can_write_in_place(written.place, as_stored(base), base.type, base.extents);
    const bool may_store_directly = can_reuse && !is_gated && !is_general;
    if (may_store_directly && first == update_placement::in_place) return first;
    if (may_store_directly && first == update_placement::parts_staged && !small_parts_read(graph.nodes).empty())
        return first;
    if (!is_general && (is_stored || !is_gated) && can_swap(written, base.type, base.extents))
        return update_placement::swapped;
    return can_reuse ? update_placement::staged : update_placement::copied;
}

}  // namespace

std::optional<placed_update> place_update(symbolic_graph& graph, update_placement first, bool is_general) {
    if (graph.nodes.empty() || graph.nodes.back().kind != node_kind::update) return std::nullopt;
    const update_placement how = choose_placement(graph, first, is_general);
    std::vector<int> parts = how == update_placement::parts_staged ? small_parts_read(graph.nodes) : std::vector<int>();
    placed_update placed = update_placer(graph.nodes).run(how);
    placed.staged_parts = std::move(parts);
    return placed;
}

}  // namespace lazy::detail
