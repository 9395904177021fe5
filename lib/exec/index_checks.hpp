#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "lib/runtime/queue.hpp"

namespace lazy::detail {

/// The verdicts of the launches that checked indices on the way to some array. A bad one spoils the array, and every
/// read raises it. But a bad one on a write that was therefore left out is only a notice, which one read raises.
/// Wherever a pointer is null, there are none. Only `wait` and `verify` wait for the device.
class index_checks {
public:
    using pointer = std::shared_ptr<const index_checks>;
    /// What a launch reports: the extent, which is 0 if all was well, and the index.
    using fault = std::array<std::int64_t, 2>;

    /// A cleared buffer for launches to report a bad index to.
    static std::shared_ptr<storage> make_report(queue& target);
    /// The check whose verdict launches leave in `report`.
    static pointer of_report(std::shared_ptr<storage> report);
    /// The check whose verdict is known already.
    static pointer of_fault(const fault& found);
    /// The checks of both that still matter.
    static pointer join(const pointer& a, const pointer& b);
    static pointer as_notices(const pointer& checks);
    /// Those of `checks` that may spoil an array, and that `known` lacks.
    static pointer doubts_beyond(const pointer& checks, const pointer& known);
    /// Sets the checks that some memory depends on. The caller holds `graph_mutex`.
    static void attach(storage& memory, const pointer& checks);

    /// Whether it holds so many reports that it is time to `wait`.
    bool is_crowded() const;
    bool is_known_to_fail() const;
    void wait() const;
    /// Waits, and throws if a verdict is bad.
    void verify() const;

private:
    struct verdict {
        enum state : std::uint8_t { unknown, good, bad };

        /// Null once the verdict is known.
        std::shared_ptr<storage> unread_report();
        void settle(const fault& read);
        void wait();
        [[noreturn]] void raise();

        std::atomic<state> current{unknown};
        std::mutex mutex;
        std::shared_ptr<storage> report;
        fault found = {};
    };

    struct entry {
        std::shared_ptr<verdict> of;
        /// For a notice, whether it has been raised. Otherwise null.
        std::shared_ptr<std::atomic<bool>> is_raised = nullptr;

        bool is_notice() const { return is_raised != nullptr; }
        bool still_matters() const;
    };

    static pointer share(std::vector<entry> entries);
    /// Each read from a GPU is a wait of its own, so many reports are gathered there first.
    void read_together() const;

    std::vector<entry> entries_;
};

}  // namespace lazy::detail
