#include "lib/plan/tasks.hpp"

#include <algorithm>
#include <bit>

#include "lib/core/leaves.hpp"
#include "lib/core/step_form.hpp"
#include "lib/core/structs.hpp"
#include "lib/graph/patch.hpp"

namespace lazy::detail {
namespace {

class task_cutter {
public:
    task_cutter(const std::vector<merged_node>& nodes, int buffers, offset_symbols& offsets,
                const placed_update* placed, const cut_policy& policy)
        : nodes_(nodes),
          offsets_(offsets),
          requests_(nodes.size()),
          is_staged_(nodes.size()),
          placed_(placed),
          ignores_sizes_(policy.ignores_sizes),
          result_{{}, {}, value_pool(offsets), buffers},
          rules_(nodes_, result_.tasks, result_.pool, policy) {}

    task_graph run() && {
        for (int id = static_cast<int>(nodes_.size()); id-- > 0;) {
            if (!nodes_[id].equals.empty()) place(id);
        }
        return std::move(result_);
    }

private:
    const symbolic_node& source(int id) const { return *nodes_[id].source; }
    task_budget& budget(const request& wanted) { return result_.tasks[wanted.task].budget; }

    /// All the users of a node come after it, so by now all its requests are known.
    void place(int id) {
        const merged_node& current = nodes_[id];
        if (source(id).kind == node_kind::update) return start_update(current);
        if (source(id).kind == node_kind::step) return start_algorithm(current);
        if (source(id).kind == node_kind::patch) {
            for (request& wanted : requests_[id]) wanted.inside = cover_for(id, wanted).inside;
        }
        const auto cut = is_staged_[id] && !requests_[id].empty() ? store_reason::staged
                                                                  : rules_.reason_to_cut(current, requests_[id]);
        if (cut || current.is_root) {
            // A kernel that writes in place stores nothing else, so that it can be left out.
            const bool may_join =
                (cut == store_reason::wanted || cut == store_reason::repeated_work) && placed_ == nullptr;
            const std::optional<int> joined =
                may_join ? rules_.generation_to_join(current, requests_[id]) : std::nullopt;
            result_.has_stencil_cut |= cut && !joined && has_neighbours(requests_[id]);
            const int slot = result_.slots++;
            const int generation = cut ? load_for_users(id, slot, joined) : 0;
            start_output(id, slot, generation, current.is_root ? store_reason::wanted : *cut);
        }
        compute_for_users(id);
    }

    /// Whether two requests are for different elements along the same loops.
    static bool has_neighbours(std::span<const request> requests) {
        const auto is_neighbour = [&](const request& a, const request& b) {
            return a.at.coordinates != b.at.coordinates &&
                   std::ranges::equal(a.at.coordinates, b.at.coordinates, {}, without_offset, without_offset) &&
                   std::ranges::any_of(a.at.coordinates,
                                       [](const affine& each) { return !without_offset(each).empty(); });
        };
        return std::ranges::any_of(requests, [&](const request& a) {
            return std::any_of(requests.data(), &a, [&](const request& b) { return is_neighbour(a, b); });
        });
    }

    /// Meets the requests for a node with loads from `slot`, and gives the generation that must store it. If that is
    /// `joined` already, its own requests remain.
    int load_for_users(int id, int slot, std::optional<int> joined) {
        int generation = joined.value_or(0);
        for (request& wanted : std::exchange(requests_[id], {})) {
            if (result_.tasks[wanted.task].generation == joined) {
                requests_[id].push_back(std::move(wanted));
                continue;
            }
            budget(wanted).add_load(slot, wanted.at);
            generation = std::max(generation, result_.tasks[wanted.task].generation + 1);
            result_.placements.push_back({id, std::move(wanted), slot});
        }
        return generation;
    }

    void compute_for_users(int id) {
        const bool is_alone = rules_.coincide(requests_[id]);
        rules_.note_computed(nodes_[id], requests_[id]);
        for (request& wanted : std::exchange(requests_[id], {})) {
            if (wanted.inside != share::all && wanted.inside != share::none) budget(wanted).add_work(source(id));
            request_operands(result_.placements.emplace_back(placement{id, std::move(wanted)}), is_alone);
        }
    }

    // Starting tasks.

    request start_task(const shape& extents, int generation) {
        task& started = result_.tasks.emplace_back();
        started.extents = loop_extents(extents);
        started.own_loops = started.extents.size();
        started.generation = generation;
        return {static_cast<int>(result_.tasks.size()) - 1, own_location(extents), -1, false};
    }

    /// The offset and the strides are in bytes.
    void add_store(const request& own, int id, int slot, const symbolic_offset& offset, const shape& strides) {
        const int stored = need_broadcast(id, own);
        const affine address = address_of(own.at, offset, strides, source(id).type.itemsize(), offsets_);
        result_.tasks[own.task].stores.push_back({stored, slot, address});
        budget(own).add_store();
    }

    void add_store(const request& own, int id, const symbolic_node& target) {
        add_store(own, id, target.buffer, target.offsets[0], as_stored(target).strides);
    }

    small_vector<int, 1> graph_nodes_of(int id) const {
        small_vector<int, 1> ids;
        for (const int each : nodes_[id].equals) {
            if (placed_ == nullptr || each < placed_->first_added) ids.push_back(each);
        }
        return ids;
    }

    void start_output(int id, int slot, int generation, store_reason reason) {
        const flat_node& array = source(id);
        const auto leaves = leaves_of(array.type);
        const std::int64_t bytes = array.extents.elements() * static_cast<std::int64_t>(array.type.itemsize());
        const shape loops = loop_extents(array.extents);
        for (std::size_t inner = 1; inner < loops.size(); ++inner) offsets_.fix(loops[inner]);
        const plan_output output{slot, graph_nodes_of(id), bytes, reason, -1, loops.empty() ? 1 : loops[0]};
        if (nodes_[id].is_stored_apart && array.kind == node_kind::patch) return start_copies(id, output, generation);
        if (nodes_[id].slab_axes != 0) return start_slabs(id, output, generation);
        // On its own, a reshape is a copy of its input, and needs no quotients.
        const int value = nodes_[id].is_stored_apart && array.kind == node_kind::reshape ? nodes_[id].inputs[0] : id;
        request own = start_task(source(value).extents, generation);
        result_.tasks[own.task].outputs.push_back(output);
        const shape strides = dense_strides(source(value).extents, array.type.itemsize());
        if (array.kind != node_kind::pack) return add_store(own, value, slot, 0, strides);
        for (std::size_t i = 0; i < leaves.size(); ++i) {
            if (i > 0 && i % most_stores_to_a_buffer == 0) {
                // Whichever part runs first needs the memory.
                own = start_task(array.extents, generation);
                result_.tasks[own.task].outputs.push_back({slot, {}, bytes, reason, -1, output.rows});
            }
            add_store(own, nodes_[id].inputs[i], slot, static_cast<std::int64_t>(leaves[i].offset), strides);
        }
    }

    /// One task stores all the slabs, so that they share their work and each choice between them is settled.
    void start_slabs(int id, const plan_output& output, int generation) {
        const flat_node& array = source(id);
        const std::size_t axis = std::countr_zero(nodes_[id].slab_axes);
        shape slab = array.extents;
        slab[axis] = 1;
        request own = start_task(slab, generation);
        result_.tasks[own.task].outputs.push_back(output);
        result_.tasks[own.task].has_slabs = true;
        for (std::int64_t position = 0; position < array.extents[axis]; ++position) {
            own.at.coordinates[axis] = single_term(source_one, position);
            add_store(own, id, output.slot, 0, dense_strides(array.extents, array.type.itemsize()));
        }
        if (array.kind != node_kind::patch) return;
        for (request& wanted : requests_[id]) wanted.inside = cover_for(id, wanted).inside;
    }

    /// On its own, a patch is two copies, whose kernel serves any box.
    void start_copies(int id, const plan_output& output, int generation) {
        const symbolic_node& patch = source(id);
        const shape strides = dense_strides(patch.extents, patch.type.itemsize());
        shape counts = as_patch(patch).counts;
        symbolic_offset first;
        for (std::size_t axis = 0; axis < counts.size(); ++axis) {
            const auto cut_off = [count = counts[axis], extent = patch.extents[axis]](std::int64_t start) {
                return std::min(count, extent - start);
            };
            counts[axis] = offsets_.observe(patch.offsets[axis], cut_off);
            first = first + patch.offsets[axis] * strides[axis];
        }
        const request box = start_task(counts, generation);
        result_.tasks[box.task].outputs.push_back(output);
        add_store(box, nodes_[id].inputs[1], output.slot, first, strides);
        const request whole = start_task(patch.extents, generation + 1);
        result_.tasks[whole.task].outputs.push_back({output.slot, {}, output.bytes, output.reason});
        add_store(whole, nodes_[id].inputs[0], output.slot, 0, strides);
    }

    void start_update(const merged_node& update) {
        const int slot = placed_->buffer ? *placed_->buffer : result_.slots++;
        result_.update = {placed_->how, slot};
        const std::int64_t bytes =
            update.source->extents.elements() * static_cast<std::int64_t>(update.source->type.itemsize());
        for (const int part : placed_->staged_parts) {
            const auto stands_for_part = [&](const merged_node& each) {
                return std::ranges::count(each.equals, part) > 0;
            };
            is_staged_[std::ranges::find_if(nodes_, stands_for_part) - nodes_.begin()] = true;
        }
        int generation = 0;
        for (auto sweep = placed_->sweeps.rbegin(); sweep != placed_->sweeps.rend(); ++sweep, ++generation) {
            const bool is_first = !placed_->buffer && &*sweep == placed_->sweeps.data();
            for (std::size_t first = 0; first < sweep->stores.size(); first += most_stores_to_a_buffer) {
                start_sweep(update, *sweep, first, slot, generation);
                if (is_first) result_.tasks.back().outputs.push_back({slot, {}, bytes, store_reason::wanted});
            }
        }
    }

    /// A task for as many of the stores, from `first` on, as one can take.
    void start_sweep(const merged_node& update, const update_sweep& sweep, std::size_t first, int slot,
                     int generation) {
        const auto stage = [&](int id) { is_staged_[id] = !nodes_[id].inputs.empty(); };
        const std::size_t rank = sweep.extents.size() - sweep.offset_inputs.size();
        const request own = start_task(std::span(sweep.extents).first(rank), generation);
        result_.tasks[own.task].gate = sweep.gate;
        location at = own.at;
        for (const std::size_t input : sweep.offset_inputs) {
            // An offset is one number for the whole task, so whatever computes it runs before.
            stage(update.inputs[input]);
            const int index = need_broadcast(update.inputs[input], own);
            at.coordinates.push_back(
                single_term(result_.pool.checked(index, sweep.extents[at.coordinates.size()], false, {})));
        }
        for (std::size_t i = first; i < std::min(first + most_stores_to_a_buffer, sweep.stores.size()); ++i) {
            const int id = update.inputs[sweep.stores[i].input];
            if (sweep.stages_values) stage(id);
            const int stored = need_broadcast(id, own);
            const affine address =
                address_of(at, sweep.stores[i].offset, sweep.strides, source(id).type.itemsize(), offsets_);
            result_.tasks[own.task].stores.push_back({stored, slot, address});
            budget(own).add_store();
        }
    }

    void start_algorithm(const merged_node& call) {
        request own = start_task(call.source->extents, 0);
        own.at.in_function = true;
        result_.tasks[own.task].algorithm = call.source;
        const int* input = call.inputs.begin();
        const step_form& form = *call.source->form;
        for (const step_form::function& each : form.functions) {
            for (std::size_t i = 0; i < form.leaves_returned(each); ++i) {
                const int returned = need_broadcast(*input++, own);
                result_.tasks[own.task].returned.push_back(returned);
            }
            for (std::size_t i = 0; i < each.stores; ++i, input += 2) {
                request stored = own;
                if (form.takes_matrices) stored.at = broadcast_location(own.at, source(input[1]).extents);
                add_store(stored, input[0], source(input[1]));
            }
        }
    }

    // Passing requests down.

    /// The value that will hold node `id` at a location.
    int need(int id, int user, location at, bool per_element, bool is_edge = false) {
        // The cuts compare a node's locations with one another, and those of a root with its own.
        if (nodes_[id].is_root) {
            location own = own_location(source(id).extents);
            unify_location(own, id, offsets_);
        }
        if (requests_[id].size() == 1) unify_location(requests_[id][0].at, id, offsets_);
        if (nodes_[id].is_root || !requests_[id].empty()) unify_location(at, id, offsets_);
        for (request& known : requests_[id]) {
            if (known.task != user || known.at != at) continue;
            known.per_element = known.per_element || per_element;
            known.is_edge = known.is_edge && is_edge;
            return known.value;
        }
        const request& added =
            requests_[id].emplace_back(request{user, std::move(at), result_.pool.add(), per_element, is_edge});
        budget(added).add_need(id, nodes_[id]);
        if (source(id).kind == node_kind::stored) budget(added).add_load(source(id).buffer, added.at);
        return added.value;
    }

    int need_broadcast(int id, const request& user) {
        return need(id, user.task, broadcast_location(user.at, source(id).extents), user.per_element, user.is_edge);
    }

    void need_first_input(placement& user, location at) {
        const request& wanted = user.wanted;
        user.operands.push_back(
            need(nodes_[user.node].inputs[0], wanted.task, std::move(at), wanted.per_element, wanted.is_edge));
    }

    const shape& first_input_extents(const placement& user) const {
        return source(nodes_[user.node].inputs[0]).extents;
    }

    void request_operands(placement& user, bool is_alone) {
        const symbolic_node& current = source(user.node);
        const request& wanted = user.wanted;
        switch (current.kind) {
            case node_kind::view:
            case node_kind::overhang:
                return need_first_input(user, viewed_location(wanted.at, current, first_input_extents(user)));
            case node_kind::reshape:
                return need_first_input(user,
                                        result_.pool.reshape(wanted.at, current.extents, first_input_extents(user),
                                                             result_.tasks[wanted.task].extents));
            case node_kind::patch: return request_patched(user);
            case node_kind::gather: return request_gathered(user);
            case node_kind::reduce: return request_reduced(user, is_alone);
            case node_kind::pointer: return budget(wanted).add_load(source(current.inputs[0]).buffer, wanted.at);
            default:
                for (const int input : nodes_[user.node].inputs) user.operands.push_back(need_broadcast(input, wanted));
        }
    }

    patch_cover cover_for(int id, const request& wanted) {
        return cover_of(source(id), source(nodes_[id].inputs[1]).extents, wanted.at,
                        ignores_sizes_ ? nullptr : &result_.tasks[wanted.task].extents, offsets_);
    }

    void request_patched(placement& user) {
        const merged_node& patch = nodes_[user.node];
        const request& wanted = user.wanted;
        patch_cover cover = cover_for(user.node, wanted);
        const task& owner = result_.tasks[wanted.task];
        const bool has_edges = owner.reduced == 0 && owner.algorithm == nullptr;
        if (cover.inside != share::all && cover.inside != share::none)
            user.operands.push_back(result_.pool.test_for(cover, patch.source->extents));
        if (cover.inside != share::none) {
            user.operands.push_back(need(patch.inputs[1], wanted.task, std::move(cover.at), wanted.per_element,
                                         wanted.is_edge || (has_edges && cover.inside == share::few)));
        }
        if (cover.inside != share::all) {
            request outside = wanted;
            outside.is_edge |= has_edges && cover.inside == share::most;
            user.operands.push_back(need_broadcast(patch.inputs[0], outside));
        }
    }

    void request_gathered(placement& user) {
        const merged_node& gather = nodes_[user.node];
        const gather_attributes attributes = as_gather(*gather.source);
        const location& outer = user.wanted.at;
        location at{
            {}, outer.overhangs, outer.in_function || gather.source->open, outer.in_loop || gather.open_loops != 0};
        small_vector<int, 3> kept_indices;
        for (std::size_t axis = 0; axis < attributes.sources.size(); ++axis) {
            const std::int64_t follows = attributes.sources[axis];
            const std::int64_t extent = first_input_extents(user)[axis];
            if (follows >= 0) {
                at.coordinates.push_back(extent == 1 ? affine{} : outer.coordinates[follows]);
                continue;
            }
            const int indices = gather.inputs[-follows];
            const int index = result_.pool.checked(need_broadcast(indices, user.wanted), extent, attributes.is_checked,
                                                   broadcast_location(outer, source(indices).extents));
            at.coordinates.push_back(single_term(index));
            // A source that is constant along an axis has no use for the index. That must still be checked, and a
            // reduction in it has its loops in the task.
            if (attributes.is_checked || nodes_[indices].has_reduction) kept_indices.push_back(index);
        }
        need_first_input(user, std::move(at));
        user.operands.append(kept_indices);
    }

    void request_reduced(placement& user, bool is_alone) {
        const reduce_attributes attributes = as_reduce(source(user.node));
        const shape& input = first_input_extents(user);
        const axis_set written_axis = nodes_[user.node].written_axis;
        const shape extents = reduced_extents(input, attributes.axes & ~written_axis);
        const request& wanted = user.wanted;
        const reduction_placement chosen = rules_.place_reduction(nodes_[user.node], wanted, is_alone);
        user.is_written_out = chosen.how == reduction_placement::written_out;
        if (user.is_written_out) {
            for (std::int64_t position = 0; position < extents.elements(); ++position) {
                std::int64_t stride = extents.elements();
                need_first_input(user, reduced_location(wanted.at, input, attributes.axes, [&](std::int64_t extent) {
                                     return single_term(source_one, position / (stride /= extent) % extent);
                                 }));
            }
            return;
        }
        task& owner = result_.tasks[wanted.task];
        owner.reduced = chosen.loops;
        if (chosen.loops == 0) {
            owner.reduced = (axis_bit(extents.size()) - 1) << owner.extents.size();
            owner.extents.append(extents);
        }
        const auto location_in = [&](std::int64_t round) {
            axis_set loops = owner.reduced;
            return reduced_location(wanted.at, input, attributes.axes, [&](std::int64_t /*unused*/) {
                if (loops == 0) return single_term(source_one, round);
                return single_term(loop_source(std::countr_zero(std::exchange(loops, loops & (loops - 1)))));
            });
        };
        if (written_axis != 0) {
            for (std::int64_t round = 0; round < extents_in(input, written_axis).elements(); ++round)
                user.operands.push_back(need(nodes_[user.node].inputs[0], wanted.task, location_in(round), true));
            return;
        }
        const location at = location_in(0);
        for (const int each : nodes_[user.node].inputs) {
            const bool is_element = user.operands.size() < attributes.elements;
            user.operands.push_back(is_element ? need_broadcast(each, {wanted.task, at, -1, true})
                                               : need(each, wanted.task, {.in_function = true}, false));
        }
    }

    const std::vector<merged_node>& nodes_;
    offset_symbols& offsets_;
    /// For each node that is not yet placed, where it is needed.
    std::vector<std::vector<request>> requests_;
    std::vector<bool> is_staged_;
    const placed_update* placed_;
    bool ignores_sizes_;
    task_graph result_;
    cut_rules rules_;
};

}  // namespace

task_graph cut_into_tasks(const std::vector<merged_node>& nodes, int buffers, offset_symbols& offsets,
                          const placed_update* placed, const cut_policy& policy) {
    return task_cutter(nodes, buffers, offsets, placed, policy).run();
}

}  // namespace lazy::detail
