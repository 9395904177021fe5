#include "lib/exec/short_expressions.hpp"

#include <array>

#include "lib/core/log.hpp"
#include "lib/exec/shortcuts.hpp"
#include "lib/exec/tiers.hpp"
#include "lib/host/tiles.hpp"
#include "lib/runtime/counters.hpp"
#include "lib/runtime/devices.hpp"

namespace lazy::detail {
namespace {

/// Counted once for each path to them, which also bounds the recursion and its stack.
constexpr int most_nodes = 16;
constexpr std::size_t most_operands = 3;

/// Bools and float16 values are converted as they are loaded or stored.
bool is_plain(const node& each) { return each.type != type_id::float16 && !is_compound(each.type.id()); }

class short_expression {
public:
    short_expression(const node& root, queue& target) : extents_(root.extents), target_(target) {}

    // NOLINTBEGIN(misc-no-recursion): at most `most_nodes` deep
    bool takes(const node& each) {
        if (++nodes_ > most_nodes || !is_plain(each)) return false;
        if (each.kind() == node_kind::constant) return true;
        if (!each.extents.empty() && each.extents != extents_) return false;
        if (const node* const source = source_of(each))
            return is_at_hand(*source) && source->memory->owner == &target_ && each.type != type_id::bool_;
        if (each.inputs.empty() || each.inputs.size() > most_operands || each.extents != extents_ ||
            loop_of(each) == nullptr || !has_same_bits(each, target_.device()))
            return false;
        for (const node_ref& input : each.inputs) {
            if (!takes(*input)) return false;
        }
        return true;
    }

    const std::byte* store(node& each) {
        std::shared_ptr<storage> memory = target_.pool().allocate_at_once(each.bytes(), true);
        compute(each, memory->host);
        become_stored(each, std::move(memory), dense_layout(each.extents, each.type.itemsize()));
        return each.memory->host;
    }

private:
    using scratch = std::array<std::uint64_t, host::tile_elements>;

    /// The stored node that `each` is, or is a view of.
    static const node* source_of(const node& each) {
        const node& source = each.kind() == node_kind::view ? *each.inputs[0] : each;
        return source.is_stored() ? &source : nullptr;
    }

    void compute(node& each, std::byte* result) {
        scratch registers[most_operands];
        const void* operands[most_operands] = {};
        for (std::size_t i = 0; i < each.inputs.size(); ++i)
            operands[i] = elements_of(*each.inputs[i], reinterpret_cast<std::byte*>(registers[i].data()));
        loop_of(each)->run(extents_.elements(), result, operands);
    }

    const std::byte* elements_of(node& each, std::byte* room) {
        const std::size_t size = size_of(each.type.id());
        if (each.kind() == node_kind::constant) return host::fill(size, room, &each.bits, extents_.elements()), room;
        const node* const source = source_of(each);
        if (source == nullptr) return each.references > 1 ? store(each) : (compute(each, room), room);
        stored_layout layout = as_stored(*source);
        if (source != &each) layout = layout.through(as_view(each), each.extents.size());
        const std::byte* const first = source->memory->host + layout.offset;
        if (each.extents.empty()) return host::fill(size, room, first, extents_.elements()), room;
        if (extents_.size() == 1 && layout.strides[0] == static_cast<std::int64_t>(size)) return first;
        copy_elements(size, extents_, room, {0, dense_strides(extents_, size)}, source->memory->host, layout);
        return room;
    }
    // NOLINTEND(misc-no-recursion)

    const shape& extents_;
    queue& target_;
    int nodes_ = 0;
};

}  // namespace

bool try_to_compute_at_once(node& root) {
    if (root.reads_device || root.depth >= most_nodes || root.inputs.empty() || root.kind() == node_kind::view ||
        root.extents.elements() > host::tile_elements || !has_current_queue() || !takes_shortcuts())
        return false;
    queue& target = current_queue();
    short_expression expression(root, target);
    if (!target.device().has_subnormals || !expression.takes(root)) return false;
    expression.store(root);
    ++counters.host_evaluations;
    if (log_enabled()) log_line("ran on the host: a short expression");
    return true;
}

}  // namespace lazy::detail
