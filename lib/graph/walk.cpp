#include "lib/graph/walk.hpp"

#include <optional>
#include <unordered_map>

#include "lib/core/cut_tuning.hpp"
#include "lib/core/leaves.hpp"
#include "lib/core/storage.hpp"
#include "lib/graph/long_extents.hpp"
#include "lib/graph/update.hpp"

namespace lazy::detail {
namespace {

bool is_held(const walk::entry& entry) { return entry.target->references.load(std::memory_order_acquire) > entry.uses; }

bool does_work(node_kind kind) {
    return kind == node_kind::elementwise || kind == node_kind::cast || kind == node_kind::call ||
           kind == node_kind::gather || kind == node_kind::loop || kind == node_kind::foreign ||
           kind == node_kind::reduce || kind == node_kind::patch;
}

/// Whether it takes a pass over a large array to give one number, or, for a write, a small result. Elsewhere the pass
/// that needs such a result may be the one that makes it, as in softmax.
bool is_total(const node& each, bool is_for_write) {
    if (each.kind() != node_kind::reduce) return false;
    const std::int64_t terms = each.inputs[0]->extents.elements();
    const std::int64_t most = is_for_write ? terms / cut_tuning.short_row : 1;
    return terms >= cut_tuning.least_fused_elements && each.extents.elements() <= most;
}

}  // namespace

void walk::run(std::span<node* const> roots, keep_held policy, node* owner) {
    static std::uint64_t walks = 0;
    number_ = ++walks;
    entries_.clear();
    first_deferred_ = first_write_ = nullptr;
    for (node* root : roots) {
        collect(root);
        entries_[root->walk_position].is_root = !root->is_stored();
    }
    if (owner != nullptr) {
        collect(owner);
        ++entries_[owner->walk_position].uses;
    }
    choose_held(policy);
    for (std::size_t i = entries_.size(); i-- > 0;) {
        entry& current = entries_[i];
        current.survives = current.survives || is_held(current);
        if (!current.survives || current.is_root) continue;
        for (const node_ref& input : current.target->inputs) entries_[input->walk_position].survives = true;
    }
    number_buffers();
}

void walk::collect(node* root) {
    if (root->walk_number == number_) return;
    // Filling it where it lies is several times quicker than copying one in.
    const auto descend = [&](node* target) { stack_.emplace_back().target = target; };
    descend(root);
    while (!stack_.empty()) {
        node* const current = stack_.back().target;
        const std::size_t count = current->inputs.size();
        std::size_t next = stack_.back().next_input;
        while (next < count && current->inputs[next]->walk_number == number_) ++next;
        if (next < count) {
            stack_.back().next_input = next + 1;
            descend(current->inputs[next].get());
            continue;
        }
        stack_.pop_back();
        for (const node_ref& input : current->inputs) ++entries_[input->walk_position].uses;
        current->walk_number = number_;
        current->walk_position = static_cast<std::uint32_t>(entries_.size());
        entries_.emplace_back().target = current;
        const node_kind kind = current->kind();
        const bool is_deferred = kind == node_kind::primitive || kind == node_kind::leaf;
        if (is_deferred && first_deferred_ == nullptr) first_deferred_ = current;
        if ((is_deferred || kind == node_kind::update) && first_write_ == nullptr && is_write(*current))
            first_write_ = current;
    }
}

void walk::choose_held(keep_held policy) {
    if (policy == keep_held::none) return;
    const bool is_for_write = first_write_ != nullptr && first_write_ == entries_.back().target;
    for (entry& current : entries_) {
        const node& target = *current.target;
        if (current.is_root || target.inputs.empty() || target.open) continue;
        current.repeats_work = does_work(target.kind()) &&
                               (target.computed_through || policy == keep_held::all || is_total(target, is_for_write));
        for (const node_ref& input : target.inputs) current.repeats_work |= entries_[input->walk_position].repeats_work;
        if ((current.repeats_work || target.is_version) && is_held(current) &&
            !is_oversize(target.bytes(), target.largest_source)) {
            current.is_root = true;
            current.repeats_work = false;
        }
    }
}

void walk::number_buffers() {
    constexpr std::size_t searched = 16;
    buffers_.clear();
    std::optional<std::unordered_map<const storage*, std::size_t>> later;
    for (entry& current : entries_) {
        if (!current.target->is_stored()) continue;
        const std::shared_ptr<storage>& memory = current.target->memory;
        std::size_t position = 0;
        while (position < buffers_.size() && position < searched && *buffers_[position].memory != memory) ++position;
        if (position == searched)
            position = (later ? *later : later.emplace()).emplace(memory.get(), buffers_.size()).first->second;
        if (position == buffers_.size()) buffers_.push_back({&memory});
        current.buffer = static_cast<int>(position);
        ++buffers_[position].nodes;
        buffers_[position].survives |= current.survives;
    }
    // Other threads may drop references at any time, so the key and the flat graph share one reading.
    spent_.resize(buffers_.size());
    for (std::size_t i = 0; i < buffers_.size(); ++i) {
        const std::shared_ptr<storage>& memory = *buffers_[i].memory;
        spent_[i] = !buffers_[i].survives && memory.use_count() == buffers_[i].nodes && !memory->is_shared();
    }
}

void walk::describe(structural_key& key, std::vector<std::int64_t>& offsets, long_extents* stretched) const {
    for (const entry& current : entries_) {
        const node& target = *current.target;
        const auto byte = [](auto value, int position) { return static_cast<std::uint64_t>(value) << 8 * position; };
        key.add(byte(target.kind(), 0) | byte(target.operation, 1) | byte(target.type.id(), 2) |
                byte(target.fast_math * 2 + current.is_root, 3) | byte(target.extents.size(), 4) |
                byte(target.inputs.size(), 5));
        for (const node_ref& input : target.inputs) key.add(input->walk_position);
        // The commonest kind has nothing that its inputs do not settle.
        if (target.kind() == node_kind::elementwise) continue;
        for_each_extent(target, target.kind(),
                        [&](std::int64_t extent) { key.add(stretched != nullptr ? stretched->add(extent) : extent); });
        key.add(target.numbers.size());
        const std::int64_t* next = target.numbers.begin();
        if (target.kind() == node_kind::update) {
            const std::span<const std::int64_t> region = region_extents_in(target.numbers);
            while (next != region.data()) key.add(*next++);
            next += region.size();
        }
        for_each_offset(target, [&](const std::int64_t& offset) {
            while (next != &offset) key.add(*next++);
            offsets.push_back(*next++);
        });
        while (next != target.numbers.end()) key.add(*next++);
        if (current.buffer >= 0) key.add(current.buffer * 2 + spent_[current.buffer]);
        if (target.text != nullptr) key.add_address(target.text);
        if (target.form != nullptr) key.add_address(target.form);
        if (is_compound(target.type.id())) key.add_address(leaves_of(target.type).data());
    }
}

flat_graph walk::flatten() const {
    flat_graph graph{{}, spent_};
    graph.nodes.reserve(entries_.size());
    for (const entry& current : entries_) {
        const node& target = *current.target;
        graph.nodes.push_back({target.kind(),
                               target.operation,
                               target.fast_math,
                               target.open != 0,
                               target.type,
                               target.extents,
                               target.numbers,
                               target.text,
                               {},
                               current.buffer,
                               current.is_root,
                               target.written_at,
                               target.form});
        for (const node_ref& input : target.inputs) {
            graph.nodes.back().inputs.push_back(static_cast<int>(input->walk_position));
        }
    }
    return graph;
}

}  // namespace lazy::detail
