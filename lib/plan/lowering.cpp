#include "lib/plan/lowering.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "codegen/skeleton_form.hpp"
#include "lib/core/leaves.hpp"
#include "lib/core/structs.hpp"
#include "lib/graph/index_map.hpp"
#include "lib/plan/cuts.hpp"

namespace lazy::detail {
namespace {

class lowering {
public:
    lowering(const std::vector<merged_node>& nodes, int buffers, bool stage_writes, bool ignores_sizes)
        : nodes_(nodes),
          requests_(nodes.size()),
          staged_(nodes.size()),
          stage_writes_(stage_writes),
          rules_(nodes_, result_.tasks, result_.pool, ignores_sizes) {
        result_.slots = buffers;
    }

    lowered_graph run() && {
        for (int id = static_cast<int>(nodes_.size()); id-- > 0;) {
            if (!nodes_[id].equals.empty()) place(id);
        }
        return std::move(result_);
    }

private:
    const flat_node& source(int id) const { return *nodes_[id].source; }
    static bool may_be_loaded(const merged_node& each) { return !each.inputs.empty() && !each.source->open; }

    void place(int id) {
        const merged_node& current = nodes_[id];
        if (source(id).kind == node_kind::assign) return start_write(current);
        if (source(id).kind == node_kind::step) return start_algorithm(current);
        const auto cut = staged_[id] ? store_reason::overlap : rules_.reason_to_cut(current, requests_[id]);
        for (const int user : users_of(id)) result_.tasks[user].size.buffers -= may_be_loaded(current) ? 1 : 0;
        if (cut || current.is_root) {
            const int slot = result_.slots++;
            const int generation = cut ? load_instead(id, slot) : 0;
            start_output(id, slot, generation, current.is_root ? store_reason::wanted : *cut);
            if (may_be_loaded(current) && source(id).kind != node_kind::pack) --result_.tasks.back().size.buffers;
        }
        const bool is_alone = rules_.coincide(requests_[id]);
        for (const request& wanted : std::exchange(requests_[id], {})) {
            result_.tasks[wanted.task].size.cost += std::max(own_cost(source(id)), 1);
            value computed = expand(id, wanted, is_alone);
            result_.pool[wanted.value] = std::move(computed);
        }
    }

    std::vector<int> users_of(int id) const {
        std::vector<int> users;
        for (const request& each : requests_[id]) {
            if (std::count(users.begin(), users.end(), each.task) == 0) users.push_back(each.task);
        }
        return users;
    }

    /// The value that will hold node `id` at a location.
    int need(int id, int user, location at, bool per_element) {
        bool is_new_to_user = true;
        for (request& known : requests_[id]) {
            if (known.task != user) continue;
            is_new_to_user = false;
            if (known.at != at) continue;
            known.per_element = known.per_element || per_element;
            return known.value;
        }
        footprint& size = result_.tasks[user].size;
        if (is_new_to_user && may_be_loaded(nodes_[id])) ++size.buffers;
        if (is_new_to_user && source(id).kind == node_kind::constant) {
            size.argument_bytes += static_cast<int>(size_of(register_type(source(id).type.id())));
        }
        if (source(id).kind == node_kind::stored) count_load(user, source(id).buffer, at);
        return requests_[id].emplace_back(request{user, std::move(at), result_.pool.add(), per_element}).value;
    }

    int need_broadcast(int id, const request& user) {
        return need(id, user.task, broadcast_location(user.at, source(id).extents), user.per_element);
    }

    void count_load(int user, int slot, const location& at) {
        task& reader = result_.tasks[user];
        reader.size.argument_bytes += at.overhangs ? 12 : 4;
        if (std::count(reader.sources.begin(), reader.sources.end(), slot) > 0) return;
        reader.sources.push_back(slot);
        reader.size.argument_bytes += 4 + 4 * static_cast<int>(std::min<std::size_t>(at.coordinates.size(), 3));
        ++reader.size.buffers;
    }

    static value load(const flat_node& array, int slot, const number_list& layout, const location& at) {
        const std::size_t size = array.type.itemsize();
        value loaded{.code = opcode::load, .type = array.type.id(), .flag = at.overhangs, .immediate = slot};
        loaded.place = address_of(at, layout, size);
        if (at.overhangs) {
            const shape loops = loop_extents(array.extents);
            const interval range = range_of(address_of(own_location(array.extents), layout, size),
                                            [&](int loop) { return loops[source_loop(loop)] - 1; });
            loaded.limits = {range.low, range.high};
        }
        return loaded;
    }

    /// Meets the requests for a node with loads from `slot`, and gives the generation that must store it.
    int load_instead(int id, int slot) {
        const number_list layout = dense_layout(source(id).extents, source(id).type.itemsize());
        int generation = 0;
        for (const request& wanted : std::exchange(requests_[id], {})) {
            result_.pool[wanted.value] = load(source(id), slot, layout, wanted.at);
            count_load(wanted.task, slot, wanted.at);
            generation = std::max(generation, result_.tasks[wanted.task].generation + 1);
        }
        return generation;
    }

    request start_task(const shape& extents, int generation) {
        task& started = result_.tasks.emplace_back();
        started.extents = loop_extents(extents);
        started.own_loops = started.extents.size();
        started.generation = generation;
        return {static_cast<int>(result_.tasks.size()) - 1, own_location(extents), -1, false};
    }

    void add_store(const request& own, int id, int slot, const number_list& layout) {
        const int stored = need_broadcast(id, own);
        task& writer = result_.tasks[own.task];
        writer.stores.push_back({stored, slot, address_of(own.at, layout, source(id).type.itemsize())});
        writer.size.argument_bytes += 4;
    }

    void start_output(int id, int slot, int generation, store_reason reason) {
        const flat_node& array = source(id);
        const auto leaves = leaves_of(array.type);
        const std::int64_t bytes = array.extents.elements() * static_cast<std::int64_t>(array.type.itemsize());
        request own = start_task(array.extents, generation);
        result_.tasks[own.task].outputs.push_back({slot, nodes_[id].equals, bytes, reason});
        number_list layout = dense_layout(array.extents, array.type.itemsize());
        if (array.kind != node_kind::pack) return add_store(own, id, slot, layout);
        for (std::size_t i = 0; i < leaves.size(); ++i) {
            if (i > 0 && i % most_stores_to_a_buffer == 0) {
                // Whichever part runs first needs the memory.
                own = start_task(array.extents, generation);
                result_.tasks[own.task].outputs.push_back({slot, {}, bytes, reason});
            }
            layout[0] = static_cast<std::int64_t>(leaves[i].offset);
            add_store(own, nodes_[id].inputs[i], slot, layout);
        }
    }

    void start_write(const merged_node& write) {
        const flat_node& target = source(write.inputs[1]);
        staged_[write.inputs[0]] = stage_writes_;
        add_store(start_task(target.extents, 0), write.inputs[0], target.buffer, target.numbers);
    }

    void start_algorithm(const merged_node& call) {
        request own = start_task(call.source->extents, 0);
        own.at.in_function = true;
        result_.tasks[own.task].algorithm = call.source;
        const int* input = call.inputs.begin();
        for (const skeleton_form::function& each : skeleton_form::parse(*call.source->text).functions) {
            for (std::size_t i = 0; i < each.returned_leaves; ++i) {
                const int returned = need_broadcast(*input++, own);
                result_.tasks[own.task].returned.push_back(returned);
            }
            for (std::size_t i = 0; i < each.stores; ++i, input += 2) {
                add_store(own, input[0], source(input[1]).buffer, source(input[1]).numbers);
            }
        }
    }

    static value alias_of(int other) { return {.code = opcode::alias, .operands = {other}}; }

    value expand(int id, const request& wanted, bool is_alone) {
        const flat_node& current = source(id);
        const auto& inputs = nodes_[id].inputs;
        const type_id type = current.type.id();
        const auto computed = [&](opcode code) {
            value made{.code = code, .type = type, .operation = current.operation, .flag = current.fast_math};
            made.immediate = code == opcode::call ? current.numbers[0] : 0;
            made.text = current.text;
            for (const int input : inputs) made.operands.push_back(need_broadcast(input, wanted));
            return code == opcode::apply && current.operation == op::positive ? alias_of(made.operands[0]) : made;
        };
        switch (current.kind) {
            case node_kind::stored: return load(current, current.buffer, current.numbers, wanted.at);
            case node_kind::constant: return {.code = opcode::argument, .type = type, .immediate = id};
            case node_kind::literal: return {.code = opcode::literal, .type = type, .immediate = current.numbers[0]};
            case node_kind::parameter:
                return {.code = opcode::parameter, .type = type, .immediate = current.numbers[0]};
            case node_kind::position: return {.code = opcode::index, .type = type, .place = wanted.at.coordinates[0]};
            case node_kind::elementwise: return computed(opcode::apply);
            case node_kind::cast: return computed(opcode::cast);
            case node_kind::call: return computed(opcode::call);
            case node_kind::carried:
                return {.code = opcode::carried,
                        .type = type,
                        .immediate = current.numbers[0],
                        .limits = {current.numbers[1], 0}};
            case node_kind::loop:
            case node_kind::foreign: {
                value whole = computed(current.kind == node_kind::loop ? opcode::loop : opcode::foreign);
                whole.type = type_id::int32;
                whole.immediate = current.kind == node_kind::loop ? current.numbers[0] : 0;
                return {.code = opcode::pick,
                        .type = type,
                        .immediate = current.numbers.back(),
                        .operands = {result_.pool.add(std::move(whole))}};
            }
            case node_kind::pointer:
                count_load(wanted.task, source(inputs[0]).buffer, wanted.at);
                return {.code = opcode::pointer,
                        .type = type,
                        .flag = current.numbers[0] != 0,
                        .immediate = source(inputs[0]).buffer};
            case node_kind::view:
            case node_kind::overhang:
            case node_kind::reshape:
                return alias_of(need(inputs[0], wanted.task, look_through(id, wanted), wanted.per_element));
            case node_kind::gather: return expand_gather(id, wanted);
            case node_kind::reduce: return expand_reduction(id, wanted, is_alone);
            default: throw std::logic_error("the planner met a node that evaluation should have resolved");
        }
    }

    /// A source that is constant along an axis has no use for the index. That must still be checked, and a reduction
    /// in it has its loops in the task.
    value expand_gather(int id, const request& wanted) {
        const auto& inputs = nodes_[id].inputs;
        const location at = look_through(id, wanted);
        value read = alias_of(need(inputs[0], wanted.task, at, wanted.per_element));
        for (std::size_t axis = 0; axis < at.coordinates.size(); ++axis) {
            const std::int64_t follows = source(id).numbers[axis + 1];
            if (follows < 0 && (source(id).numbers[0] != 0 || nodes_[inputs[-follows]].has_reduction))
                read.operands.push_back(at.coordinates[axis][0].source);
        }
        return read;
    }

    /// The location in the source of a node that only rearranges it.
    location look_through(int id, const request& wanted) {
        const flat_node& current = source(id);
        const shape& inner = source(nodes_[id].inputs[0]).extents;
        if (current.kind == node_kind::reshape) {
            return result_.pool.reshape(wanted.at, current.extents, inner, result_.tasks[wanted.task].extents);
        }
        location at{{}, wanted.at.overhangs || current.kind == node_kind::overhang, wanted.at.in_function};
        at.in_function = at.in_function || (current.kind == node_kind::gather && current.open);
        at.in_loop = wanted.at.in_loop || (current.kind == node_kind::gather && nodes_[id].open_loops != 0);
        const index_map map(current.numbers, current.extents.size());
        for (std::size_t axis = 0; axis < inner.size(); ++axis) {
            affine coordinate;
            if (current.kind == node_kind::gather) {
                coordinate = gathered_coordinate(id, axis, wanted);
            } else if (inner[axis] != 1) {
                coordinate = single_term(source_one, map.start(axis));
                for (std::size_t outer = 0; outer < current.extents.size(); ++outer) {
                    add_scaled(coordinate, wanted.at.coordinates[outer], map.step(axis, outer));
                }
            }
            at.coordinates.push_back(std::move(coordinate));
        }
        return at;
    }

    affine gathered_coordinate(int id, std::size_t axis, const request& wanted) {
        const std::int64_t follows = source(id).numbers[axis + 1];
        const std::int64_t extent = source(nodes_[id].inputs[0]).extents[axis];
        if (follows >= 0) return extent == 1 ? affine{} : wanted.at.coordinates[follows];
        const int indices = nodes_[id].inputs[-follows];
        const value checked{.code = opcode::checked,
                            .flag = source(id).numbers[0] != 0,
                            .operands = {need_broadcast(indices, wanted)},
                            .limits = {extent, 0}};
        // Gathers that share an index share its value, so that their sources are needed at one location.
        const auto known =
            std::find_if(checked_.begin(), checked_.end(), [&](int other) { return result_.pool[other] == checked; });
        if (known != checked_.end()) return single_term(*known);
        const axis_set loops = result_.pool.loops_of(broadcast_location(wanted.at, source(indices).extents));
        return single_term(checked_.emplace_back(result_.pool.add(checked, loops, extent - 1)));
    }

    /// The location in a reduction's input, given a coordinate for each reduced axis longer than 1.
    template <class Coordinate>
    location reduced_location(int id, const location& at, const Coordinate& next) const {
        const shape& input = source(nodes_[id].inputs[0]).extents;
        const bool keeps_axes = at.coordinates.size() == input.size();
        location result;
        for (std::size_t axis = 0, outer = 0; axis < input.size(); ++axis) {
            const bool is_reduced = contains(source(id).numbers[reduce_fields::axes], axis);
            result.coordinates.push_back(!is_reduced        ? at.coordinates[outer]
                                         : input[axis] == 1 ? affine{}
                                                            : next(input[axis]));
            outer += !is_reduced || keeps_axes ? 1 : 0;
        }
        return result;
    }

    int combine(const flat_node& reduction, int a, int b) {
        return result_.pool.add(
            {.code = opcode::apply, .type = reduction.type.id(), .operation = reduction.operation, .operands = {a, b}});
    }

    value expand_reduction(int id, const request& wanted, bool is_alone) {
        const flat_node& current = source(id);
        const auto& inputs = nodes_[id].inputs;
        const shape extents = reduced_extents(source(inputs[0]).extents, current.numbers[reduce_fields::axes]);
        const reduction_placement placement = rules_.place_reduction(nodes_[id], wanted, is_alone);
        if (placement.how == reduction_placement::written_out) {
            int total = -1;
            for (std::int64_t position = 0; position < extents.elements(); ++position) {
                std::int64_t stride = extents.elements();
                const location at = reduced_location(id, wanted.at, [&](std::int64_t extent) {
                    return single_term(source_one, position / (stride /= extent) % extent);
                });
                const int element = need(inputs[0], wanted.task, at, wanted.per_element);
                total = total < 0 ? element : combine(current, total, element);
            }
            return alias_of(total);
        }

        task& user = result_.tasks[wanted.task];
        user.reduced = placement.loops;
        if (placement.loops == 0) {
            user.reduced = (axis_bit(extents.size()) - 1) << user.extents.size();
            user.extents.append(extents);
        }
        axis_set loops = user.reduced;
        const location at = reduced_location(id, wanted.at, [&](std::int64_t /*unused*/) {
            return single_term(loop_source(std::countr_zero(std::exchange(loops, loops & (loops - 1)))));
        });
        value reduction{.code = opcode::reduce,
                        .flag = current.numbers[reduce_fields::ordered] != 0,
                        .immediate = current.numbers[reduce_fields::elements]};
        for (const int input : inputs) {
            const bool is_element = static_cast<std::int64_t>(reduction.operands.size()) < reduction.immediate;
            reduction.operands.push_back(is_element ? need_broadcast(input, {wanted.task, at, -1, true})
                                                    : need(input, wanted.task, {.in_function = true}, false));
        }
        if (current.numbers[reduce_fields::state] == 0) {
            const auto leaf = [&](opcode code, std::int64_t immediate) {
                return result_.pool.add({.code = code, .type = current.type.id(), .immediate = immediate});
            };
            const int combined = combine(current, leaf(opcode::parameter, 0), leaf(opcode::parameter, 1));
            reduction.operands.append(
                std::array{leaf(opcode::literal, current.numbers[reduce_fields::identity]), combined, combined});
        }
        return {.code = opcode::result,
                .type = current.type.id(),
                .immediate = current.numbers[reduce_fields::result],
                .operands = {result_.pool.add(std::move(reduction))}};
    }

    const std::vector<merged_node>& nodes_;
    std::vector<std::vector<request>> requests_;
    std::vector<bool> staged_;
    bool stage_writes_;
    std::vector<int> checked_;
    lowered_graph result_;
    cut_rules rules_;
};

}  // namespace

lowered_graph lower(const std::vector<merged_node>& nodes, int buffers, bool stage_writes, bool ignores_sizes) {
    return lowering(nodes, buffers, stage_writes, ignores_sizes).run();
}

}  // namespace lazy::detail
