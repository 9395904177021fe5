#include "lib/ops/fused_writes.hpp"

#include <algorithm>
#include <set>

#include "lib/core/cut_tuning.hpp"
#include "lib/core/host_tuning.hpp"
#include "lib/exec/shortcuts.hpp"
#include "lib/graph/build.hpp"
#include "lib/graph/parts.hpp"
#include "lib/graph/patch.hpp"
#include "lib/graph/pending.hpp"
#include "lib/prewarm/recording.hpp"
#include "lib/prewarm/strict.hpp"

namespace lazy::detail {
namespace {

/// Small arrays do better with the few kernels that all writes share. But a recorded run stands for larger ones.
bool is_worth_fusing(const node& array) {
    return array.open == 0 &&
           (array.extents.elements() >= cut_tuning.least_fused_elements || recording_number() != 0 || is_strict());
}

bool is_computed(const node& array) { return array.depth > 0 && !array.is_stored(); }

bool has_thin_margins(const patch_attributes& box, const shape& extents) {
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        const std::int64_t after = extents[axis] - box.starts[axis] - box.counts[axis];
        if (std::max(box.starts[axis], after) > cut_tuning.widest_written_margin) return false;
    }
    return 2 * box.counts.elements() > extents.elements();
}

bool is_border(const patch_attributes& box, const shape& extents) {
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        const std::int64_t count = box.counts[axis];
        const bool is_thin = count <= cut_tuning.widest_written_margin && 4 * count <= extents[axis];
        if (is_thin && (box.starts[axis] == 0 || box.starts[axis] + count == extents[axis])) return true;
    }
    return false;
}

node_ref in_box_axes(node_ref value, const region& place) {
    if (value->extents.empty()) return value;
    const shape extents = box_extents_of(value->extents, place);
    const bool is_aligned =
        std::ranges::equal(value->extents, std::span(extents).last(std::min(extents.size(), value->extents.size())));
    return is_aligned ? value : make_reshape(std::move(value), extents);
}

/// If `last` ends a run of queued writes to slabs, and with one more they cover enough of the array, makes patches of
/// them. They change where they are, since what has been read between them refers to them.
bool fuse_slabs(node& last, const patch_attributes& added, std::size_t axis) {
    const std::lock_guard lock(graph_mutex());
    std::vector<std::pair<node*, patch_attributes>> run;
    std::set<std::int64_t> covered{added.starts[axis]};
    for (node* each = &last; each->kind() == node_kind::update; each = each->inputs[0].get()) {
        const update_attributes written = as_update(*each);
        const std::optional<patch_attributes> box = box_of(written, each->type, each->extents);
        const auto is_safe = [](const node_ref& input) { return !may_fault(*input) && !input->reads_shared; };
        if (!box || slab_axis(box->counts, each->extents) != axis || !std::ranges::all_of(each->inputs, is_safe)) break;
        covered.insert(run.emplace_back(each, *box).second.starts[axis]);
    }
    if (2 * std::ssize(covered) <= last.extents[axis] && covered.size() < most_queued_writes) return false;
    for (const auto& [each, box] : run) {
        each->inputs[1] = in_box_axes(each->inputs[1], as_update(*each).place);
        set_attributes(*each, box);
        each->current_kind = node_kind::patch;
        each->is_version = true;
        unlist(*each, list_kind::writes);
    }
    return true;
}

bool is_better_fused(node& old, const patch_attributes& box, const node& value) {
    if (has_thin_margins(box, old.extents)) return true;
    if (const auto axis = slab_axis(box.counts, old.extents); axis && !is_compound(old.type.id()))
        return is_computed(old) || (old.kind() == node_kind::update && fuse_slabs(old, box, *axis));
    // A value that is deeper may be made of the array's own new elements, which would be computed once more for it.
    return is_computed(old) && is_border(box, old.extents) && value.depth <= old.depth;
}

void take_expression(handle& array, node_ref next) {
    list_version(*next, *handle_access::raw(array));
    array = handle(next.release());
}

}  // namespace

bool write_patch(handle& array, const update_attributes& written, node_ref& value) {
    node& old = *handle_access::raw(array);
    // Each leaf of a wide struct would take a test of its own.
    if (!is_worth_fusing(old) || value->open != 0 || written.leaf_offsets.size() > 2 || may_fault(old) ||
        old.kind() == node_kind::primitive)
        return false;
    const std::optional<patch_attributes> box = box_of(written, old.type, old.extents);
    if (!box || value->type != old.type || !is_better_fused(old, *box, *value)) return false;
    node_ref inside = in_box_axes(std::move(value), written.place);
    // A patch would keep the old version alive, with all that has been stored below it.
    if (box->counts == old.extents)
        return write_all_elements(array, make_broadcast(std::move(inside), box->counts)), true;
    take_expression(array, make_patch(node_ref(&old), std::move(inside), *box, old.extents));
    return true;
}

void write_all_elements(handle& array, node_ref value) {
    const node& old = *handle_access::raw(array);
    const bool has_memory = !is_computed(old) || old.is_version;
    const bool stays_on_host = !value->reads_device && value->bytes() <= host_tuning.small_bytes && takes_shortcuts();
    if (has_memory && !stays_on_host && is_worth_fusing(*value) && is_computed(*value) && value->references == 1 &&
        !only_rearranges(value->kind()) && value->kind() != node_kind::primitive && !value->may_fault)
        return take_expression(array, std::move(value));
    array = handle_of(std::move(value));
}

}  // namespace lazy::detail
