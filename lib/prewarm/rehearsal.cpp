#include "lib/prewarm/rehearsal.hpp"

#include <algorithm>
#include <map>

#include "lib/graph/deferred.hpp"
#include "lib/runtime/buffer_pool.hpp"

namespace lazy::detail {
namespace {

thread_local rehearsal* running = nullptr;

bool is_stand_in(const storage& memory) { return memory.owner == nullptr && memory.bytes > 0; }

std::shared_ptr<storage> stand_in_memory(std::int64_t bytes) {
    return std::make_shared<storage>(nullptr, nullptr, bytes, 0);
}

bool has_stand_in(const walk& nodes) {
    return std::ranges::any_of(nodes.buffers(),
                               [](const walk::buffer_entry& each) { return is_stand_in(**each.memory); });
}

}  // namespace

/// The same graph of new nodes, over stand-ins.
node_list rehearsal::copies_of(const node_list& originals) {
    std::vector<node*> roots;
    for (const node_ref& each : originals) roots.push_back(each.get());
    const std::lock_guard lock(graph_mutex());
    walk nodes;
    nodes.run(roots, keep_held::none);
    std::vector<std::shared_ptr<storage>> buffers;
    for (const walk::buffer_entry& buffer : nodes.buffers())
        buffers.push_back(stand_in_memory((*buffer.memory)->bytes));
    std::map<const primitive_call*, std::shared_ptr<primitive_call>> works;
    std::vector<node_ref> copies;
    for (const walk::entry& entry : nodes.entries()) {
        const node& original = *entry.target;
        node& copy = *copies.emplace_back(make_node(original.kind(), original.type, original.extents));
        for (const node_ref& input : original.inputs) add_input(copy, copies[input->walk_position]);
        copy.operation = original.operation;
        copy.fast_math = original.fast_math;
        copy.open = original.open;
        copy.numbers = original.numbers;
        copy.bits = original.bits;
        copy.text = original.text;
        if (entry.buffer >= 0) copy.memory = buffers[entry.buffer];
        if (!original.call) continue;
        std::shared_ptr<primitive_call>& work = works[original.call.get()];
        if (!work)
            work = std::make_shared<primitive_call>(original.call->name(), original.call->algorithm(),
                                                    original.call->fuses_store());
        copy.call = *copied_works_.insert(work).first;
    }
    node_list result;
    for (const node* root : roots) result.push_back(copies[root->walk_position]);
    return result;
}

rehearsal::pause::pause(node& deferred) : paused_(running) {
    if (running == nullptr || running->copied_works_.contains(deferred.call)) return;
    walk nodes;
    nodes.run(std::array{&deferred}, keep_held::none);
    if (!has_stand_in(nodes)) running = nullptr;
}

rehearsal::pause::~pause() { running = paused_; }

rehearsal::rehearsal(const device_traits& device) : device_(device), outer_(std::exchange(running, this)) {}

rehearsal::~rehearsal() { running = outer_; }

bool rehearsal::is_running() noexcept { return running != nullptr; }

rehearsal* rehearsal::of(const walk& nodes) noexcept {
    return running != nullptr && (running->takes_all_ || has_stand_in(nodes)) ? running : nullptr;
}

void rehearsal::make_up(dtype type, std::span<std::byte> bytes) {
    std::ranges::fill(bytes, std::byte{0});
    for (std::size_t i = 0; is_integer(type.id()) && i < bytes.size(); i += type.itemsize()) bytes[i] = std::byte{2};
}

void rehearsal::on_copies(const node_list& inputs, const std::function<void(const node_list&)>& work) {
    takes_all_ = true;
    work(copies_of(inputs));
    takes_all_ = false;
}

void rehearsal::take(const walk& nodes, std::span<node* const> roots) {
    graphs_.push_back(nodes.flatten());
    std::vector<bool> lacks_data;
    std::vector<node_ref> results;
    for (const walk::entry& entry : nodes.entries()) {
        node& target = *entry.target;
        bool lacks =
            target.is_stored() ? is_stand_in(*target.memory) : takes_all_ && std::ranges::count(roots, &target) > 0;
        for (const node_ref& input : target.inputs) lacks = lacks || lacks_data[input->walk_position];
        lacks_data.push_back(lacks);
        target.computed_through = target.computed_through || lacks;
        const bool has_value = target.kind() != node_kind::assign && target.kind() != node_kind::step;
        if (lacks && entry.is_root && has_value) results.emplace_back(&target);
    }
    for (const node_ref& each : results) {
        become_stored(*each, stand_in_memory(each->bytes()), dense_layout(each->extents, each->type.itemsize()));
    }
}

node_ref make_stand_in(dtype type, const shape& extents) {
    return make_stored(stand_in_memory(extents.elements() * static_cast<std::int64_t>(type.itemsize())), type, extents,
                       dense_layout(extents, type.itemsize()));
}

bool has_algorithm(const flat_graph& graph) {
    return std::ranges::any_of(graph.nodes, [](const flat_node& each) { return each.kind == node_kind::step; });
}

}  // namespace lazy::detail
