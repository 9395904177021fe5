#include "lib/algorithms/index_order.hpp"

#include <algorithm>
#include <bit>

#include "lib/algorithms/sort_passes.hpp"
#include "lib/graph/notes.hpp"
#include "lib/trace/rewrite.hpp"

namespace lazy::detail {
namespace {

/// Whether all the elements of a node with one axis are the same.
bool is_uniform(const node& each) {
    if (each.is_stored()) return as_stored(each).strides[0] == 0;
    if (each.kind() == node_kind::view) return each.inputs[0]->extents.elements() == 1;
    return each.kind() == node_kind::constant || each.kind() == node_kind::literal;
}

/// The first of a node's inputs from which on each element comes from the same element of those of its shape.
std::optional<std::size_t> first_aligned_input(const node& each) {
    const node_kind kind = each.kind();
    if (is_elementwise(kind)) return 0;
    const auto is_indexed = [](std::int64_t source) { return source < 0; };
    if (kind == node_kind::gather && std::ranges::all_of(as_gather(each).sources, is_indexed)) return 1;
    return std::nullopt;
}

/// Expressions with one axis, with `replacement` of each array that they are computed from element by element. That is
/// called under `graph_mutex`.
node_list with_sources(const node_list& roots, const std::function<node_ref(const node_ref&)>& replacement) {
    const std::lock_guard lock(graph_mutex());
    walk nodes;
    nodes.run(addresses_of(roots), keep_held::none);
    const auto entries = nodes.entries();
    const auto for_aligned_inputs = [](const node& user, const auto& visit) {
        for (std::size_t i = first_aligned_input(user).value_or(user.inputs.size()); i < user.inputs.size(); ++i) {
            if (user.inputs[i]->extents == user.extents) visit(i, user.inputs[i]->walk_position);
        }
    };
    std::vector<bool> is_aligned(entries.size());
    for (const node_ref& root : roots) is_aligned[root->walk_position] = true;
    for (std::size_t id = entries.size(); id-- > 0;) {
        if (is_aligned[id])
            for_aligned_inputs(*entries[id].target, [&](auto /*unused*/, auto input) { is_aligned[input] = true; });
    }
    std::vector<node_ref> copies(entries.size());
    for (std::size_t id = 0; id < entries.size(); ++id) {
        if (!is_aligned[id]) continue;
        const node_ref original(entries[id].target);
        if (!first_aligned_input(*original)) {
            copies[id] = is_uniform(*original) ? original : replacement(original);
            continue;
        }
        node_list inputs = original->inputs;
        for_aligned_inputs(*original, [&](auto i, auto input) { inputs[i] = copies[input]; });
        copies[id] = with_inputs(*original, inputs, original->extents);
    }
    node_list results;
    for (const node_ref& root : roots) results.push_back(copies[root->walk_position]);
    return results;
}

node_list sources_of(const node_list& roots) {
    node_list sources;
    with_sources(roots, [&](const node_ref& each) {
        sources.push_back(each);
        return each;
    });
    return sources;
}

/// On a CPU this is a primitive of its own, which the host runs until its kernels are ready.
node_list sort_positions(executor& place, const node_list& columns, std::int64_t bound) {
    if (place.traits().gpu_schedule) return sort_by_small_key(place, columns, bound);
    const auto bits = static_cast<std::int64_t>(std::bit_width<std::uint64_t>(bound - 1));
    primitive_job job{
        .name = "the order of indices", .attributes = sort_attributes{.end_bit = bits}, .operands = columns};
    for (const node_ref& each : columns) job.results.push_back({each->type, each->extents});
    node_list sorted = make_primitive(job);
    place.launch(sorted, keep_held::none);
    return sorted;
}

}  // namespace

index_order::index_order(executor& place, const node_ref& positions, std::int64_t bound) {
    const note_place note("order", {positions});
    node_list columns = note.arrays();
    if (columns.empty()) {
        columns = sort_positions(place, {positions, make_position(positions->extents[0])}, bound);
        note.keep({}, columns);
    }
    sorted = columns[0];
    origins = columns[1];
}

scattered_values::scattered_values(node_ref positions, node_list leaves)
    : positions_(std::move(positions)), leaves_(std::move(leaves)), sources_(sources_of(leaves_)) {}

std::int64_t scattered_values::count_use() const {
    node_list all{positions_};
    all.append(sources_);
    const note_place note("uses", all);
    const std::int64_t before = note.numbers().empty() ? 0 : note.numbers()[0];
    note.keep({before + 1});
    return before;
}

node_list scattered_values::picked(executor& place, const index_order& order) const {
    // A read out of order takes a whole cache line, so a value of several arrays is computed in order first.
    node_list leaves = leaves_;
    node_list stored;
    for (node_ref& each : leaves) {
        if (sources_of({each}).size() > 1) stored.push_back(each = make_copy(each));
    }
    if (!stored.empty()) place.launch(stored, keep_held::none);
    return with_sources(leaves, [&](const node_ref& source) { return pick(source, order.origins); });
}

node_list scattered_values::from_ordered_copies(executor& place, const index_order& order) const {
    node_list copies;
    for (const node_ref& source : sources_) {
        const note_place note("in order", {positions_, source});
        node_list copy = note.arrays();
        if (copy.empty()) {
            copy = {store_dense(place, pick(source, order.origins))};
            note.keep({}, copy);
        }
        copies.push_back(copy[0]);
    }
    return with_sources(leaves_, [&](const node_ref& source) {
        // Another thread may have stored a part of the expression meanwhile.
        const auto* const known = std::ranges::find(sources_, source);
        return known != sources_.end() ? copies[known - sources_.begin()] : pick(source, order.origins);
    });
}

}  // namespace lazy::detail
