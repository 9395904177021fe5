#include "codegen/kernel_spec.hpp"

#include <algorithm>
#include <type_traits>

#include "lib/core/loop_tuning.hpp"

namespace lazy::detail {
namespace {

void describe(const affine& place, structural_key& key) {
    key.add(place.size());
    for (const term& part : place) key.add(part.source, part.argument, part.factor);
}

// NOLINTBEGIN(misc-no-recursion): as deep as the structs nest
/// Adds every field of some attributes, so that none can be forgotten. More than four do not compile.
template <class T>
void add_fields(const T& given, structural_key& key) {
    const auto add = [&](const auto&... fields) { (add_fields(fields, key), ...); };
    if constexpr (std::is_pointer_v<T>) {
        key.add_address(given);
    } else if constexpr (std::is_scalar_v<T>) {
        key.add(given);
    } else if constexpr (requires { given.has_value(); }) {
        add(given.has_value(), given.value_or(typename T::value_type{}));
    } else if constexpr (requires { T{{}, {}, {}, {}}; }) {
        const auto& [first, second, third, fourth] = given;
        add(first, second, third, fourth);
    } else if constexpr (requires { T{{}, {}, {}}; }) {
        const auto& [first, second, third] = given;
        add(first, second, third);
    } else if constexpr (requires { T{{}, {}}; }) {
        const auto& [first, second] = given;
        add(first, second);
    } else if constexpr (!std::is_empty_v<T>) {
        const auto& [only] = given;
        add(only);
    }
}
// NOLINTEND(misc-no-recursion)

}  // namespace

reduce_operands::reduce_operands(const value& reduction) {
    const std::span<const int> all = reduction.operands;
    elements = all.first(reduction.as<reduce_value>().elements);
    const std::size_t size = (all.size() - elements.size()) / 3;
    identities = all.subspan(elements.size(), size);
    steps = all.subspan(elements.size() + size, size);
    merges = all.last(size);
}

std::vector<std::size_t> argument_offsets(const std::vector<argument>& arguments) {
    const auto round_up = [](std::size_t offset, std::size_t size) { return (offset + size - 1) / size * size; };
    std::vector<std::size_t> offsets;
    offsets.reserve(arguments.size() + 1);
    std::size_t end = 0;
    std::size_t alignment = 1;
    for (const argument& each : arguments) {
        const std::size_t size = size_of(register_type(each.type));
        offsets.push_back(round_up(end, size));
        end = offsets.back() + size;
        alignment = std::max(alignment, size);
    }
    offsets.push_back(round_up(end, alignment));
    return offsets;
}

axis_set loop_dependencies(const affine& place, const std::vector<axis_set>& known) {
    axis_set loops = 0;
    for (const term& part : place) {
        if (part.source >= 0) loops |= known[part.source];
        if (is_loop_source(part.source)) loops |= axis_bit(source_loop(part.source));
    }
    return loops;
}

std::vector<axis_set> loop_dependencies(const std::vector<value>& values, axis_set kept) {
    std::vector<axis_set> known;
    known.reserve(values.size());
    for (const value& each : values) {
        axis_set loops = each.code == opcode::parameter ? depends_on_parameter : loop_dependencies(each.place, known);
        for (const int operand : each.operands) loops |= known[operand];
        if (const auto* const carried = each.find<carried_value>())
            loops = carried->part ? depends_on_state(carried->level) : depends_on_counter(carried->level);
        if (each.code == opcode::loop) loops &= ~depends_on_loop(each.as<loop_value>().level);
        known.push_back(each.code == opcode::reduce ? kept : loops);
    }
    return known;
}

std::vector<int> reduction_levels(const std::vector<value>& values) {
    std::vector<int> levels;
    levels.reserve(values.size());
    for (const value& each : values) {
        int level = 0;
        for_each_operand(each, [&](int operand) { level = std::max(level, levels[operand]); });
        levels.push_back(level + (each.code == opcode::result ? 1 : 0));
    }
    return levels;
}

std::size_t element_bytes(const std::vector<value>& values, const std::vector<int>& ids) {
    std::size_t bytes = 0;
    for (const int id : ids) bytes += size_of(values[id].type);
    return bytes;
}

int cost_of(const value& computed) {
    switch (computed.code) {
        case opcode::apply: return info(computed.as<apply_value>().operation).cost;
        case opcode::call: return computed.as<call_value>().cost;
        case opcode::loop:
        case opcode::foreign: return loop_tuning.user_code_cost;
        case opcode::quotient:
        case opcode::checked:
        case opcode::reduce: return loop_tuning.short_sequence_cost;
        case opcode::index:
        case opcode::load:
        case opcode::cast: return 1;
        default: return 0;
    }
}

int cost_of(const std::vector<value>& values) {
    int total = 0;
    for (const value& each : values) total += cost_of(each);
    return total;
}

void describe(const value& described, structural_key& key) {
    key.add(described.code, described.type);
    std::visit([&](const auto& attributes) { add_fields(attributes, key); }, described.attributes);
    key.add_list(described.operands);
    describe(described.place, key);
}

// NOLINTNEXTLINE(misc-no-recursion): edges have none of their own
void describe(const kernel_spec& spec, structural_key& key) {
    key.add(spec.kind, spec.kept_loops, spec.reduced_loops, spec.lanes, spec.interleaved, spec.index_type,
            spec.kept_vectors, spec.rows, spec.is_general, spec.spilled, spec.fault_buffer, spec.partials_buffer);
    key.add(spec.gate, spec.group_size, spec.values.size(), spec.stores.size(), spec.buffers.size());
    for (const value& each : spec.values) describe(each, key);
    for (const store& each : spec.stores) {
        key.add(each.source, each.buffer, each.woven);
        describe(each.place, key);
    }
    for (const buffer_parameter& each : spec.buffers) key.add(each.type, each.written);
    for (const argument& each : spec.arguments) key.add(each.type, each.number);
    key.add_address(spec.form);
    key.add_list(spec.returned);
    key.add(spec.edges != nullptr);
    if (spec.edges) describe(*spec.edges, key);
}

void describe(const device_traits& device, structural_key& key) {
    key.add(device.gpu_schedule | device.is_cpu << 1 | device.is_nvidia << 2 | device.has_float64 << 3 |
                device.has_large_stack << 4 | device.has_tensor_cores << 5,
            device.compute_units, device.group_size, device.argument_bytes);
}

}  // namespace lazy::detail
