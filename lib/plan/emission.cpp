#include "lib/plan/emission.hpp"

#include <stdexcept>

#include "lib/plan/cuts.hpp"

namespace lazy::detail {
namespace {

value alias_of(const small_vector<int, 3>& operands) { return {.code = opcode::alias, .operands = operands}; }

class emitter {
public:
    emitter(const placement& placed, const std::vector<merged_node>& nodes, value_pool& pool, offset_symbols& offsets)
        : placed_(placed),
          nodes_(nodes),
          node_(*nodes[placed.node].source),
          type_(node_.type.id()),
          pool_(pool),
          offsets_(offsets) {}

    value emit() {
        if (placed_.slot >= 0) return load(placed_.slot, 0, dense_strides(node_.extents, node_.type.itemsize()));
        switch (node_.kind) {
            case node_kind::stored: return load(node_.buffer, node_.offsets[0], as_stored(node_).strides);
            case node_kind::constant: return leaf(opcode::argument, draft_scalar{placed_.node});
            case node_kind::literal: return leaf(opcode::literal, literal_value{as_literal(node_).bits});
            case node_kind::parameter: return parameter(as_parameter(node_).position);
            case node_kind::position:
                return {.code = opcode::index, .type = type_, .place = placed_.wanted.at.coordinates[0]};
            case node_kind::elementwise:
                if (node_.operation == op::positive) return alias_of(placed_.operands);
                return computed(opcode::apply, apply_value{node_.operation, node_.fast_math});
            case node_kind::cast: return computed(opcode::cast);
            case node_kind::call: return computed(opcode::call, call_value{node_.text, as_call(node_).cost});
            case node_kind::carried: return carried();
            case node_kind::loop: return pick(as_loop(node_).part, opcode::loop, loop_value{as_loop(node_).level});
            case node_kind::foreign: return pick(as_foreign(node_).leaf, opcode::foreign, foreign_value{node_.text});
            case node_kind::pointer:
                return leaf(opcode::pointer,
                            draft_pointer{nodes_[node_.inputs[0]].source->buffer, as_pointer(node_).is_written});
            case node_kind::view:
            case node_kind::overhang:
            case node_kind::reshape:
            case node_kind::gather: return alias_of(placed_.operands);
            case node_kind::patch:
                if (placed_.operands.size() == 1) return alias_of(placed_.operands);
                return computed(opcode::apply, apply_value{op::where});
            case node_kind::reduce: return placed_.is_written_out ? alias_of({fold_of_operands()}) : reduction();
            default: throw std::logic_error("the planner met a node that evaluation should have resolved");
        }
    }

private:
    value leaf(opcode code, const value_attributes& attributes) const { return {code, type_, attributes}; }
    value parameter(std::size_t position) const { return leaf(opcode::parameter, parameter_value{position}); }

    value computed(opcode code, const value_attributes& attributes = {}) const {
        return {code, type_, attributes, placed_.operands};
    }

    value carried() const {
        const carried_attributes attributes = as_carried(node_);
        if (attributes.part == carried_attributes::counter)
            return leaf(opcode::carried, carried_value{attributes.level, {}});
        return leaf(opcode::carried, carried_value{attributes.level, attributes.part});
    }

    /// One result of a value that has several, and so no type of its own.
    value pick(std::size_t part, opcode code, const value_attributes& attributes) {
        const int whole = pool_.add({code, type_id::int32, attributes, placed_.operands});
        return {opcode::pick, type_, part_value{part}, {whole}};
    }

    /// The offset and the strides are in bytes.
    value load(int slot, const symbolic_offset& offset, const shape& strides) {
        const location& at = placed_.wanted.at;
        const std::size_t size = node_.type.itemsize();
        const affine place = address_of(at, offset, strides, size, offsets_);
        draft_load loaded{slot};
        if (at.overhangs) {
            const shape loops = loop_extents(node_.extents);
            const affine own = address_of(own_location(node_.extents), offset, strides, size, offsets_);
            const interval reach = reach_of(own, [&](int loop) { return loops[source_loop(loop)] - 1; });
            loaded.clamp =
                clamp_symbols{offsets_.name(offset_of(own) + reach.low), offsets_.name(offset_of(own) + reach.high)};
        }
        return {.code = opcode::load, .type = type_, .attributes = loaded, .place = place};
    }

    int combine(int a, int b) {
        return pool_.add(
            {.code = opcode::apply, .type = type_, .attributes = apply_value{node_.operation}, .operands = {a, b}});
    }

    int fold_of_operands() {
        int total = placed_.operands[0];
        for (const int element : std::span(placed_.operands).subspan(1)) total = combine(total, element);
        return total;
    }

    value reduction() {
        const reduce_attributes attributes = as_reduce(node_);
        value fold{.code = opcode::reduce,
                   .attributes = reduce_value{attributes.elements, attributes.is_ordered},
                   .operands = placed_.operands};
        if (attributes.state == 0) {
            fold.operands = {fold_of_operands()};
            const int combined = combine(pool_.add(parameter(0)), pool_.add(parameter(1)));
            fold.operands.append(
                std::array{pool_.add(leaf(opcode::literal, literal_value{attributes.identity})), combined, combined});
        }
        return {opcode::result, type_, part_value{attributes.result}, {pool_.add(std::move(fold))}};
    }

    const placement& placed_;
    const std::vector<merged_node>& nodes_;
    const symbolic_node& node_;
    type_id type_;
    value_pool& pool_;
    offset_symbols& offsets_;
};

}  // namespace

void emit_values(task_graph& cut, const std::vector<merged_node>& nodes, offset_symbols& offsets) {
    for (const placement& each : cut.placements) {
        // Emitting may add to the pool, which moves its values.
        value emitted = emitter(each, nodes, cut.pool, offsets).emit();
        cut.pool[each.wanted.value] = std::move(emitted);
    }
}

}  // namespace lazy::detail
