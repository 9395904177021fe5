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
            case node_kind::constant: return leaf(opcode::argument, placed_.node);
            case node_kind::literal: return leaf(opcode::literal, as_literal(node_).bits);
            case node_kind::parameter: return leaf(opcode::parameter, as_parameter(node_).position);
            case node_kind::position:
                return {.code = opcode::index, .type = type_, .place = placed_.wanted.at.coordinates[0]};
            case node_kind::elementwise:
                return node_.operation == op::positive ? alias_of(placed_.operands) : computed(opcode::apply, type_);
            case node_kind::cast: return computed(opcode::cast, type_);
            case node_kind::call: return computed(opcode::call, type_, as_call(node_).cost);
            case node_kind::carried:
                return {.code = opcode::carried,
                        .type = type_,
                        .immediate = as_carried(node_).level,
                        .limits = {as_carried(node_).part, 0}};
            case node_kind::loop:
                return part_of(computed(opcode::loop, type_id::int32, as_loop(node_).level), as_loop(node_).part);
            case node_kind::foreign: return part_of(computed(opcode::foreign, type_id::int32), as_foreign(node_).leaf);
            case node_kind::pointer:
                return {.code = opcode::pointer,
                        .type = type_,
                        .flag = as_pointer(node_).is_written,
                        .immediate = nodes_[node_.inputs[0]].source->buffer};
            case node_kind::view:
            case node_kind::overhang:
            case node_kind::reshape:
            case node_kind::gather: return alias_of(placed_.operands);
            case node_kind::reduce: return placed_.is_written_out ? written_out_reduction() : reduction();
            default: throw std::logic_error("the planner met a node that evaluation should have resolved");
        }
    }

private:
    value leaf(opcode code, std::integral auto immediate) const {
        return {.code = code, .type = type_, .immediate = static_cast<std::int64_t>(immediate)};
    }

    value computed(opcode code, type_id type, std::int64_t immediate = 0) const {
        return {.code = code,
                .type = type,
                .operation = node_.operation,
                .flag = node_.fast_math,
                .immediate = immediate,
                .operands = placed_.operands,
                .text = node_.text};
    }

    value part_of(value whole, std::integral auto part) {
        value picked = leaf(opcode::pick, part);
        picked.operands = {pool_.add(std::move(whole))};
        return picked;
    }

    /// The offset and the strides are in bytes.
    value load(int slot, const symbolic_offset& offset, const shape& strides) {
        const location& at = placed_.wanted.at;
        const std::size_t size = node_.type.itemsize();
        value loaded{.code = opcode::load, .type = type_, .flag = at.overhangs, .immediate = slot};
        loaded.place = address_of(at, offset, strides, size, offsets_);
        if (at.overhangs) {
            const shape loops = loop_extents(node_.extents);
            const affine own = address_of(own_location(node_.extents), offset, strides, size, offsets_);
            const interval reach = reach_of(own, [&](int loop) { return loops[source_loop(loop)] - 1; });
            loaded.limits = {offsets_.name(offset_of(own) + reach.low), offsets_.name(offset_of(own) + reach.high)};
        }
        return loaded;
    }

    int combine(int a, int b) {
        return pool_.add({.code = opcode::apply, .type = type_, .operation = node_.operation, .operands = {a, b}});
    }

    value written_out_reduction() {
        int total = placed_.operands[0];
        for (const int element : std::span(placed_.operands).subspan(1)) total = combine(total, element);
        return alias_of({total});
    }

    value reduction() {
        const reduce_attributes attributes = as_reduce(node_);
        value fold{.code = opcode::reduce,
                   .flag = attributes.is_ordered,
                   .immediate = static_cast<std::int64_t>(attributes.elements),
                   .operands = placed_.operands};
        if (attributes.state == 0) {
            const int combined = combine(pool_.add(leaf(opcode::parameter, 0)), pool_.add(leaf(opcode::parameter, 1)));
            fold.operands.append(std::array{pool_.add(leaf(opcode::literal, attributes.identity)), combined, combined});
        }
        value result = leaf(opcode::result, attributes.result);
        result.operands = {pool_.add(std::move(fold))};
        return result;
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
