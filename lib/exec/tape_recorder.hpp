#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "lib/core/symbols.hpp"
#include "lib/exec/launch_tape.hpp"

namespace lazy::detail {

/// While one lives, it notes the plans that this thread runs. It holds no memory, so that it changes none of them.
class tape_recorder {
public:
    struct given_buffer {
        std::weak_ptr<storage> memory;
        /// Whether nothing but this call can read it afterwards.
        bool is_spent;
    };

    tape_recorder(queue& target, std::span<const given_buffer> given, const symbol_table& numbers);
    tape_recorder(const tape_recorder&) = delete;
    tape_recorder& operator=(const tape_recorder&) = delete;
    ~tape_recorder();

    /// This thread's, or null.
    static tape_recorder* active() noexcept;
    /// Says that this thread's work is going a way that a tape must not settle on.
    static void spoil() noexcept;

    /// A plan is about to run, and then gets the memory for each output. The caller holds `graph_mutex`.
    void note_plan(const cached_plan& ready, const walk& nodes, queue& target, bool on_host);
    void note_output(int slot, const std::shared_ptr<storage>& memory);

    /// Whether a plan has checked indices in such a way that a write which read its result would wait for the verdict.
    bool leaves_doubts() const { return leaves_doubts_; }
    /// The tape that gives these stored nodes, if the plans tell the whole story.
    std::optional<launch_tape> finish(const node_list& outputs);

private:
    /// One value's time in a buffer. Times count kernels.
    struct tenancy {
        std::int64_t bytes = 0;
        bool on_host = false;
        bool is_spent = true;
        int first = -1;
        int last = -1;
    };

    /// The tenancy of a buffer, or -1, which spoils the tape.
    int find(const std::shared_ptr<storage>& memory);
    void measure_tenancies();
    /// Gives each tenancy a buffer of the tape, and lets those that do not overlap share one.
    std::vector<int> assign_buffers();

    tape_recorder* outer_;
    const symbol_table& numbers_;
    /// Until `finish`, the buffers in it are tenancies.
    launch_tape tape_;
    std::size_t given_;
    std::vector<tenancy> tenancies_;
    /// Weak pointers keep the addresses from being used again.
    std::map<std::weak_ptr<storage>, int, std::owner_less<>> known_;
    bool is_spoiled_ = false;
    bool leaves_doubts_ = false;
};

}  // namespace lazy::detail
