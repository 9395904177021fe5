#include "lib/exec/shortcuts.hpp"

#include <bit>
#include <cstring>

#include "lib/core/settings.hpp"
#include "lib/exec/tape_recorder.hpp"
#include "lib/exec/tiers.hpp"
#include "lib/graph/build.hpp"
#include "lib/graph/deferred_work.hpp"
#include "lib/host/machine.hpp"
#include "lib/prewarm/recording.hpp"
#include "lib/runtime/devices.hpp"

namespace lazy::detail {
namespace {

/// An op on scalars of other types is no deeper.
constexpr int deepest_fold = 4;

/// Only the inputs of a node that nothing else has can be read without the lock.
bool compute_bits(const node& each, const hardware& device, std::uint64_t& bits) {  // NOLINT(misc-no-recursion)
    if (each.kind() == node_kind::constant) return bits = each.bits, true;
    if (each.references != 1 || each.is_listed || each.inputs.empty() || each.inputs.size() > 3) return false;
    std::uint64_t operands[3] = {};
    const void* const addresses[] = {operands, operands + 1, operands + 2};
    for (std::size_t i = 0; i < each.inputs.size(); ++i) {
        if (!each.inputs[i]->extents.empty() || !compute_bits(*each.inputs[i], device, operands[i])) return false;
    }
    const host::loop* const work = loop_of(each);
    if (work == nullptr || !has_same_bits(each, device)) return false;
    bits = 0;
    work->run(1, &bits, addresses);
    return true;
}

}  // namespace

bool takes_shortcuts() {
    return host_setting() != host_use::never && !is_strict() && recording_number() == 0 && !is_tracing_function() &&
           tape_recorder::active() == nullptr;
}

node_ref load_element(const node& stored, std::int64_t offset) {
    const type_id type = stored.type.id();
    node_ref element = make_node(node_kind::constant, type, {});
    host::fill(size_of(type), reinterpret_cast<std::byte*>(&element->bits), stored.memory->host + offset, 1);
    if (type == type_id::bool_) element->bits = element->bits != 0 ? 1 : 0;
    if (type == type_id::float16)
        element->bits = bits_of(std::bit_cast<float16>(static_cast<std::uint16_t>(element->bits)), type);
    return element;
}

std::uint64_t stored_bits(const node& constant) {
    if (constant.type != type_id::float16) return constant.bits;
    return std::bit_cast<std::uint16_t>(float16(std::bit_cast<float>(static_cast<std::uint32_t>(constant.bits))));
}

const host::loop* loop_of(const node& each) {
    const type_id operand = each.inputs.back()->type.id();
    switch (each.kind()) {
        case node_kind::elementwise: return &host::loop_for(each.operation, operand);
        case node_kind::cast: return &host::loop_for(operand, each.type.id());
        case node_kind::call: return host::loop_for(*each.text, operand);
        default: return nullptr;
    }
}

node_ref folded(node_ref value) {
    if (!value->extents.empty() || value->source_bytes != 0 || value->depth == 0 || value->depth > deepest_fold ||
        value->open != 0 || !has_current_queue() || !takes_shortcuts())
        return value;
    std::uint64_t bits = 0;
    if (const hardware& device = current_queue().device();
        !device.has_subnormals || !compute_bits(*value, device, bits))
        return value;
    node_ref constant = make_node(node_kind::constant, value->type, {});
    constant->bits = bits;
    return constant;
}

void copy_elements(std::size_t size, const shape& extents, std::byte* to, const stored_layout& to_layout,
                   const std::byte* from, const stored_layout& from_layout) {
    const std::size_t rank = extents.size();
    const auto from_end = [&](const shape& list, std::size_t back, std::int64_t otherwise) {
        return rank >= back ? list[rank - back] : otherwise;
    };
    const int shift = std::countr_zero(size);
    shape at;
    at.resize(rank, 0);
    do {
        std::int64_t to_offset = to_layout.offset;
        std::int64_t from_offset = from_layout.offset;
        for (std::size_t axis = 0; axis + 2 < rank; ++axis) {
            to_offset += at[axis] * to_layout.strides[axis];
            from_offset += at[axis] * from_layout.strides[axis];
        }
        host::copy_tile(
            size,
            {to + to_offset, from_end(to_layout.strides, 2, 0) >> shift, from_end(to_layout.strides, 1, 0) >> shift},
            {from + from_offset, from_end(from_layout.strides, 2, 0) >> shift,
             from_end(from_layout.strides, 1, 0) >> shift},
            from_end(extents, 2, 1), from_end(extents, 1, 1));
    } while (rank > 2 && host::advance(at.data(), extents, rank - 2));
}

}  // namespace lazy::detail
