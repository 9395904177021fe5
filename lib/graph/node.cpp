#include "lib/graph/node.hpp"

#include <pthread.h>

#include <algorithm>
#include <new>
#include <set>

#include "lib/core/extents.hpp"
#include "lib/core/storage.hpp"
#include "lib/graph/pending.hpp"

namespace lazy::detail {
namespace {

/// The memory of a thread's latest dead nodes: a few rounds of a loop have more than the allocator keeps at hand.
struct spare_blocks {
    struct block {
        block* next;
    };

    void* take() { return --count, std::exchange(latest, latest->next); }

    block* latest;
    std::size_t count;
    /// 0 until the thread has arranged to free them, and again once it has freed them.
    std::size_t room;
};
thread_local constinit spare_blocks spares{};

struct spare_keeper {
    spare_keeper() {
#ifndef __SANITIZE_ADDRESS__
        spares.room = 2048;
#endif
    }
    spare_keeper(const spare_keeper&) = delete;
    spare_keeper& operator=(const spare_keeper&) = delete;
    ~spare_keeper() {
        while (spares.count > 0) ::operator delete(spares.take());
        spares.room = 0;
    }
};

}  // namespace

void* node::operator new(std::size_t bytes) {
    spare_blocks& own = spares;
    if (own.count > 0) return own.take();
    thread_local const spare_keeper keeper;
    return ::operator new(bytes);
}

void node::operator delete(void* block) noexcept {
    spare_blocks& own = spares;
    if (own.count == own.room) return ::operator delete(block);
    own.latest = new (block) spare_blocks::block{own.latest};
    ++own.count;
}

void node_ref::drop(node* target) noexcept {
    // Only a weak list can copy another's sole reference, so most need no locked instruction.
    const auto was_last = [](node* each) {
        return (each->references.load(std::memory_order_acquire) == 1 && !each->is_listed) ||
               each->references.fetch_sub(1, std::memory_order_acq_rel) == 1;
    };
    // A list instead of recursion: a chain can be deeper than the stack.
    node* dead = was_last(target) ? target : nullptr;
    while (dead != nullptr) {
        node* const current = std::exchange(dead, dead->next_dead);
        if (current->is_listed) unlist(*current);
        for (node_ref& reference : current->inputs) {
            node* const input = reference.release();
            if (was_last(input)) input->next_dead = std::exchange(dead, input);
        }
        delete current;
    }
}

std::mutex& graph_mutex() {
    static std::mutex* const mutex = [] {
        // A forked child must get as far as being refused, even if another thread held this at the fork.
        pthread_atfork(nullptr, nullptr, [] { std::construct_at(&graph_mutex()); });
        return new std::mutex;
    }();
    return *mutex;
}

const std::string* intern_text(std::string_view text) {
    static std::mutex mutex;
    static auto* const texts = new std::set<std::string, std::less<>>;
    const std::lock_guard lock(mutex);
    const auto found = texts->find(text);
    return &*(found != texts->end() ? found : texts->emplace(text).first);
}

void add_input(node& target, node_ref input) {
    const std::int32_t depth = input->is_stored() ? 1 : input->depth + 1;
    if (depth > target.depth) target.depth.store(depth, std::memory_order_relaxed);
    if (input->is_stored()) {
        const std::int64_t bytes = bytes_spanned(input->type, input->extents, input->numbers);
        target.largest_source = std::max(target.largest_source, bytes);
        target.source_bytes += static_cast<double>(bytes);
        if (const storage* const memory = input->memory.get()) {
            target.may_fault |= memory->is_unverified.load(std::memory_order_relaxed);
            target.reads_shared |= memory->is_shared();
            target.reads_device |= !memory->is_from_host.load(std::memory_order_relaxed);
            if (memory->is_external) return add_shared_input(target, std::move(input));
        }
    } else {
        target.largest_source = std::max(target.largest_source, input->largest_source);
        target.source_bytes += input->source_bytes;
        if (const std::int32_t allowed = input->allowed_depth; allowed > target.allowed_depth)
            target.allowed_depth.store(allowed, std::memory_order_relaxed);
        target.open |= input->open;
        target.may_fault |= input->may_fault;
        target.reads_shared |= input->reads_shared;
        target.reads_device |= input->reads_device;
    }
    target.inputs.push_back(std::move(input));
}

node_ref make_stored(std::shared_ptr<storage> memory, dtype type, shape extents, number_list layout) {
    node_ref result = make_node(node_kind::stored, type, std::move(extents));
    result->memory = std::move(memory);
    result->numbers = std::move(layout);
    return result;
}

number_list dense_layout(const shape& extents, std::size_t itemsize, order layout) {
    number_list numbers{0};
    numbers.append(dense_strides(extents, itemsize, layout));
    return numbers;
}

bool is_dense(const node& stored) {
    auto stride = static_cast<std::int64_t>(stored.type.itemsize());
    for (std::size_t axis = stored.extents.size(); axis-- > 0;) {
        if (stored.extents[axis] != 1 && stored.numbers[axis + 1] != stride) return stored.extents.elements() == 0;
        stride *= stored.extents[axis];
    }
    return true;
}

void become_stored(node& target, std::shared_ptr<storage> memory, number_list layout) {
    target.memory = std::move(memory);
    target.numbers = std::move(layout);
    target.current_kind.store(node_kind::stored, std::memory_order_release);
    if (target.is_listed) unlist(target);
    if (target.has_listed_readers) refile_readers(target);
    target.inputs.clear();
    target.call.reset();
}

bool may_fault(const node& value) { return value.is_stored() ? value.memory->is_unverified.load() : value.may_fault; }

node_list inputs_of(const node& target) {
    const std::lock_guard lock(graph_mutex());
    return target.inputs;
}

}  // namespace lazy::detail
