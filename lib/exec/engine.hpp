#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <utility>

#include "lib/graph/walk.hpp"
#include "lib/runtime/queue.hpp"
#include "lib/runtime/timed.hpp"

namespace lazy::detail {

struct cached_plan;

/// One thread's turn with the graph and the plan cache. It holds `graph_mutex`, and lets go of it for whatever may
/// wait: compiling, the device, or another evaluation. The graph may change meanwhile, and has to be walked afresh.
class engine_turn {
public:
    engine_turn();
    engine_turn(const engine_turn&) = delete;
    engine_turn& operator=(const engine_turn&) = delete;
    ~engine_turn();

    /// How many turns this thread is in. Those beyond the first serve an outer one.
    static int depth() noexcept;

    /// The result lasts until the next walk, or until the lock is let go.
    const walk& walk_from(std::span<node* const> roots, keep_held policy, node* owner = nullptr);

    /// Calls `work` and destroys it without the lock.
    template <class Work>
    void unlocked(Work work) {
        lock_.unlock();
        try {
            Work(std::move(work))();
        } catch (...) {
            lock_.lock();
            throw;
        }
        lock_.lock();
    }

    /// Runs the latest walk's first primitive, or what should be stored before it.
    void run_first_primitive();
    /// Queues the plan of the latest walk, which has no primitive and no write below its roots, and gives the queue,
    /// which is null in a rehearsal and on the host. Gives nothing if it had to let go of the lock first.
    std::optional<queue*> try_to_run();

private:
    std::optional<queue*> try_to_launch(const cached_plan& ready, queue& target, std::span<queue* const> owners);
    /// If it `earns`, its time counts towards compiling the plan's kernels.
    std::optional<queue*> try_on_host(const std::shared_ptr<cached_plan>& entry, queue& target, bool earns);
    /// Both let go of the lock, and give the plan its kernels. Only the second compiles.
    void seek_kernels(std::shared_ptr<cached_plan> entry, hardware& device);
    void await_kernels(std::shared_ptr<cached_plan> entry, hardware& device);
    void keep_borrowed_memory();

    /// Only a thread's outermost turn has a row.
    timed timing_;
    /// Destroying borrowed memory waits for the device, so these outlast the lock.
    small_vector<std::shared_ptr<storage>, 2> borrowed_;
    std::unique_lock<std::mutex> lock_;
    bool has_made_room_ = false;
    bool has_sought_kernels_ = false;
    bool has_waited_ = false;
    /// Whether strict mode has left the work to the host.
    bool falls_back_ = false;
};

/// The queue of each buffer that a walk has found.
small_vector<queue*, 8> owners_of(const walk& nodes);

}  // namespace lazy::detail
