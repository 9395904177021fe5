#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace lazy {
namespace detail {
struct profile_log;
}

/// One kind of work at one place in the program.
struct profile_row {
    /// "kernel", "host", "transfer", "wait", "compile", "engine" or "numpy".
    std::string kind;
    std::string name;
    /// The labels and the lines that the work was written at, such as "blur" and "image.cpp:12-14". Either may be
    /// empty.
    std::string label;
    std::string lines;
    /// The device whose time this is. If empty, it is time of the program's own threads.
    std::string device;
    std::int64_t calls = 0;
    /// Those that are not in `seconds`, since they failed or their queue does not time its commands.
    std::int64_t untimed_calls = 0;
    double seconds = 0;
    std::int64_t bytes = 0;
    /// For kernels and the host's work, their rate as a share of that of a large copy; 0 if that is not known.
    double bandwidth_share = 0;
};

/// Something in the program that may cost time needlessly.
struct profile_advice {
    /// "read", "float64", "copy" or "loop".
    std::string kind;
    std::string label;
    std::string lines;
    /// What happened, and what to change.
    std::string text;
    std::int64_t count = 0;
    /// The time of the work that it affects, which is the most that a change can gain.
    double seconds = 0;
};

/// Measures what all threads have the library do, until it is stopped or destroyed. It changes no plan, and evaluates
/// nothing. Its reports wait for the work that has been queued, and cover the time so far.
class profile {
public:
    [[nodiscard]] profile();
    profile(const profile&) = delete;
    profile& operator=(const profile&) = delete;
    ~profile();

    /// Waits for the work that has been queued, and measures no more.
    void stop();

    /// The time by kernel and by line, and the advice, as text.
    std::string table() const;
    /// The longest first.
    std::vector<profile_row> rows() const;
    /// The one with the most time at stake first.
    std::vector<profile_advice> advice() const;
    /// Writes the latest events in Chrome's JSON format. The ranks of an MPI job share the file. Throws `io_error`.
    void save_trace(const std::string& path) const;

private:
    std::unique_ptr<detail::profile_log> log_;
};

}  // namespace lazy
