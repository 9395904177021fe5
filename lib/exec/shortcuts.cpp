#include "lib/exec/shortcuts.hpp"

#include <bit>
#include <cstring>

#include "lib/core/settings.hpp"
#include "lib/exec/tape_recorder.hpp"
#include "lib/exec/tiers.hpp"
#include "lib/graph/build.hpp"
#include "lib/graph/deferred_work.hpp"
#include "lib/host/loops.hpp"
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

}  // namespace lazy::detail
