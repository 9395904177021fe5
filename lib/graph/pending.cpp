#include "lib/graph/pending.hpp"

#include <pthread.h>

#include "lib/graph/deferred_work.hpp"
#include "lib/graph/parts.hpp"
#include "lib/graph/weak_lists.hpp"

namespace lazy::detail {
namespace {

std::uintptr_t address(const void* source) { return reinterpret_cast<std::uintptr_t>(source); }

/// A reference to a listed node, or null if another thread is about to destroy it.
node_ref revive(node* target) {
    std::uint32_t count = target->references.load(std::memory_order_relaxed);
    while (count != 0 && !target->references.compare_exchange_weak(count, count + 1, std::memory_order_acquire)) {
    }
    return count != 0 ? node_ref::adopt(target) : node_ref();
}

/// No reference may be dropped under `mutex`, since the last one takes it.
struct pending_lists : weak_lists {
    node_ref first(name list) const {
        node_ref found;
        for_each(list, [&](node& each) { return !(found = revive(&each)); });
        return found;
    }

    void queue_versions(std::uintptr_t thread) {
        for_each({list_kind::versions, thread}, [&](node& version) {
            add({list_kind::writes, thread}, version);
            remove(version, list_kind::versions);
            return true;
        });
    }

    name queue_of(const node& target) const { return {list_kind::writes, source_of(target, list_kind::writes)}; }

    void file_recent_parts() {
        for (; !recent_parts.empty(); recent_parts.pop_back()) {
            const auto& [part, memory, serial] = recent_parts.back();
            add({list_kind::small_results, address(memory)}, *part, serial);
            add({list_kind::small_results, 0}, *part, serial);
        }
    }

    struct recent_part {
        node* part;
        const storage* memory;
        std::uint64_t serial;
    };
    static constexpr std::size_t most_recent_parts = 16;

    std::mutex mutex;
    /// Small results that join their lists only if they live until someone looks.
    small_vector<recent_part, most_recent_parts> recent_parts;
};

pending_lists& the_lists() {
    static pending_lists* const lists = [] {
        // A forked child must be able to destroy its arrays, whatever another thread was doing at the fork.
        const auto unlock = [] { the_lists().mutex.unlock(); };
        pthread_atfork([] { the_lists().mutex.lock(); }, unlock, unlock);
        return new pending_lists;
    }();
    return *lists;
}

/// It spares most evaluations the lock.
thread_local constinit bool may_have_versions = false;

std::uintptr_t this_thread() {
    static std::atomic<std::uintptr_t> threads{0};
    thread_local const std::uintptr_t number = ++threads;
    return number;
}

/// The large arrays that a small result reads first, looking through views and through other small work.
small_vector<node*, 4> large_sources(node& result) {
    constexpr int most_visits = 32;
    small_vector<node*, 4> found;
    small_vector<node*, 8> unvisited{&result};
    for (int visits = 0; visits < most_visits && !unvisited.empty(); ++visits) {
        node* const current = unvisited.back();
        unvisited.pop_back();
        const bool is_large = is_small_part(result.bytes(), current->bytes());
        if (current->is_stored() || (is_large && !only_rearranges(current->kind()))) {
            found.push_back(current);
            continue;
        }
        for (const node_ref& input : current->inputs) {
            if (!input->open) unvisited.push_back(input.get());
        }
    }
    return found;
}

}  // namespace

void queue_write(node& write) {
    if (defer_write(write)) return;
    pending_lists& lists = the_lists();
    const std::lock_guard lock(lists.mutex);
    write.is_listed = true;
    lists.queue_versions(this_thread());
    lists.add({list_kind::writes, this_thread()}, write);
    write.depth = 0;
    write.largest_source = write.bytes();
    write.source_bytes = static_cast<double>(write.bytes());
}

node_ref first_queued_write(std::size_t allowed) {
    pending_lists& lists = the_lists();
    const std::lock_guard lock(lists.mutex);
    std::size_t count = 0;
    lists.for_each({list_kind::writes, this_thread()}, [&](const node& each) {
        if (allowed == 0 || !each.is_version) ++count;
        return count <= allowed;
    });
    return count > allowed ? lists.first({list_kind::writes, this_thread()}) : node_ref();
}

node_ref first_queued_write(const node& write) {
    pending_lists& lists = the_lists();
    const std::lock_guard lock(lists.mutex);
    return lists.first(lists.queue_of(write));
}

void list_version(node& next, node& old) {
    next.is_version = true;
    if (defer_version(next, old)) return;
    pending_lists& lists = the_lists();
    const std::lock_guard lock(lists.mutex);
    if (old.is_version) lists.remove(old, list_kind::versions);
    next.is_listed = true;
    lists.add({list_kind::versions, this_thread()}, next);
    may_have_versions = true;
}

node_list current_versions(std::size_t most) {
    node_list found;
    pending_lists& lists = the_lists();
    const std::lock_guard lock(lists.mutex);
    lists.for_each_backwards({list_kind::versions, this_thread()}, [&](node& each) {
        if (node_ref version = revive(&each)) found.insert_at(0, std::move(version));
        return found.size() < most;
    });
    may_have_versions = !found.empty();
    return found;
}

bool has_current_versions() { return may_have_versions; }

void queue_versions() {
    if (!std::exchange(may_have_versions, false)) return;
    pending_lists& lists = the_lists();
    const std::lock_guard lock(lists.mutex);
    lists.queue_versions(this_thread());
}

node_list take_queued_versions(const node& first) {
    node_list taken;
    pending_lists& lists = the_lists();
    const std::lock_guard lock(lists.mutex);
    lists.for_each(lists.queue_of(first), [&](node& each) {
        if (!each.is_version) return false;
        if (node_ref version = revive(&each)) taken.push_back(std::move(version));
        lists.remove(each, list_kind::writes);
        return true;
    });
    return taken;
}

void list_small_result(node& result) {
    const std::lock_guard graph(graph_mutex());
    pending_lists& lists = the_lists();
    const std::lock_guard lock(lists.mutex);
    result.is_listed = true;
    // What is built on it then counts it as an array of its own size, and is not listed again.
    result.largest_source = result.bytes();
    lists.add({list_kind::small_results, 0}, result);
    for (node* source : large_sources(result)) {
        const bool is_stored = source->is_stored();
        if (!is_stored) source->has_listed_readers = true;
        lists.add({list_kind::small_results, is_stored ? address(source->memory.get()) : address(source)}, result);
    }
}

void list_part_of(const storage& memory, node& part) {
    pending_lists& lists = the_lists();
    const std::lock_guard lock(lists.mutex);
    if (lists.recent_parts.size() == pending_lists::most_recent_parts) lists.file_recent_parts();
    part.is_listed = true;
    part.largest_source = part.bytes();
    lists.recent_parts.push_back({&part, &memory, lists.next_serial()});
}

namespace {

std::vector<node_ref> small_results_under(std::uintptr_t source) {
    std::vector<node_ref> found;
    pending_lists& lists = the_lists();
    const std::lock_guard lock(lists.mutex);
    lists.file_recent_parts();
    lists.for_each({list_kind::small_results, source}, [&](node& each) {
        // A result that reads one array twice is in its list twice, side by side.
        if (!found.empty() && found.back().get() == &each) return true;
        if (!found.emplace_back(revive(&each))) found.pop_back();
        return true;
    });
    return found;
}

}  // namespace

std::vector<node_ref> small_results_of(const storage& memory) { return small_results_under(address(&memory)); }
std::vector<node_ref> small_results_of(const node& source) { return small_results_under(address(&source)); }
std::vector<node_ref> small_results() { return small_results_under(0); }

void add_shared_input(node& target, node_ref input) {
    pending_lists& lists = the_lists();
    const std::lock_guard lock(lists.mutex);
    target.is_listed = true;
    lists.add({list_kind::shared_reads, address(input->memory.get())}, target);
    target.inputs.push_back(std::move(input));
}

std::vector<shared_read> shared_reads_of(const storage& memory) {
    std::vector<node_ref> readers;
    std::vector<shared_read> reads;
    pending_lists& lists = the_lists();
    const std::lock_guard lock(lists.mutex);
    lists.for_each({list_kind::shared_reads, address(&memory)}, [&](node& each) {
        const node_ref& reader = readers.emplace_back(revive(&each));
        if (!reader) return true;
        for (const node_ref& input : reader->inputs) {
            if (input->is_stored() && input->memory.get() == &memory) reads.push_back({reader, input});
        }
        return true;
    });
    return reads;
}

void redirect(const shared_read& read, const node_ref& copy) {
    // `read` keeps the old input alive until the lock is released.
    const std::lock_guard lock(the_lists().mutex);
    std::ranges::replace(read.reader->inputs, read.input, copy);
}

void unlist(node& target, std::optional<list_kind> kind) noexcept {
    pending_lists& lists = the_lists();
    const std::lock_guard lock(lists.mutex);
    for (auto* each = lists.recent_parts.end(); !kind && each != lists.recent_parts.begin();) {
        if ((--each)->part != &target) continue;
        *each = lists.recent_parts.back();
        return lists.recent_parts.pop_back();
    }
    lists.remove(target, kind);
}

void refile_readers(node& stored) {
    pending_lists& lists = the_lists();
    const std::lock_guard lock(lists.mutex);
    lists.for_each({list_kind::small_results, address(&stored)}, [&](node& each) {
        lists.add({list_kind::small_results, address(stored.memory.get())}, each);
        return true;
    });
}

}  // namespace lazy::detail
