#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "lib/core/storage.hpp"
#include "lib/graph/node.hpp"

// Which statements the host runs without a plan. That shapes the order of sums, so it follows from the program alone:
// whether the device is still busy decides only whether to wait first.
namespace lazy::detail {

/// What stands between some nodes and the host. The caller holds `graph_mutex`, and the shortcuts are on.
class survey {
public:
    /// `written` is the memory that the statement stores to, and `work` what it costs beside its nodes.
    explicit survey(const storage* written = nullptr, double work = 0);

    void take(const node& each);
    /// For memory that is stored to, the device must be done with reading it too.
    void take_memory(const std::shared_ptr<storage>& memory, bool is_written);

    /// What needs a plan anyway gains little by leaving the queue, where it can fuse with other writes.
    bool is_large() const { return work_ > (needs_plan && !is_from_host ? limit_ / 8 : limit_); }
    /// A statement calls this once, whichever way it runs, so that later ones know whether extents keep changing.
    void note_size() const;
    /// Whether the host can run it now, or as soon as it has waited.
    bool is_direct() const;

    queue& target;
    /// Whether it is out of the host's reach, as an array on a GPU is.
    bool is_refused = false;
    bool needs_plan = false;
    /// Whether nothing says how long it takes.
    bool is_unbounded = false;
    /// Whether it checks indices, which it may do only if it needs no plan.
    bool checks_indices = false;
    bool is_from_host = true;
    /// Set this to end the survey at the first node that needs a plan.
    bool stops_at_plan = false;
    bool reduces = false;
    bool reads_part = false;
    bool reads_written = false;
    /// A pending write, and memory that the device is not done with, if it reads any.
    const node* write = nullptr;
    const std::shared_ptr<storage>* awaited = nullptr;

private:
    void take_computed(const node& each);
    void take_planned(const node& each);
    bool has_loop(const node& each) const;

    const storage* written_;
    double work_;
    double limit_;
    int visits_ = 0;
    small_vector<const node*, 16> shared_;
};

/// What storing so many elements counts as.
constexpr double work_of_write(std::int64_t elements) { return 2 * static_cast<double>(elements); }

/// Makes this thread's next few small statements on the device's arrays queue behind the work, and fuse with it.
void note_large_work() noexcept;

enum class urgency : std::uint8_t {
    /// It may as well queue behind large work.
    statement,
    /// It is one number, for which the program is likely to wait anyway.
    number,
};

/// If the nodes are small work, runs the writes that they read, waits for the device, and gives true. The first is
/// written to if `writes`. Call it without `graph_mutex`.
bool bring_to_hand(std::span<node* const> nodes, urgency need, bool writes = false, double work = 0);
/// Waits until the device is done with the memory, and with checking the indices that led to it.
void await_memory(storage& memory);

/// Whether the host can load a node's elements now: it is at hand, or a CPU device is done with it and no large work
/// has just gone by.
bool is_within_reach(const node& value);
/// Whether sums of floats may go without a plan. A host that stands in for the device adds as its kernels do.
bool adds_without_plan();

}  // namespace lazy::detail
