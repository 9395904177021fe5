#include "lib/runtime/check_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <optional>
#include <system_error>

#include "lib/core/file.hpp"
#include "lib/core/interruption.hpp"
#include "lib/core/log.hpp"
#include "lib/runtime/helper_program.hpp"

namespace lazy::detail {
namespace {

/// A step compiles a few kernels, which takes seconds even on a busy machine.
constexpr std::chrono::seconds longest_step{120};
constexpr int poll_milliseconds = 100;

/// The running program, which does not outlive this.
class check_process {
public:
    check_process(std::string identity, const file& reports)
        : id_(start_helper("check", std::move(identity), reports, log_enabled())) {}
    check_process(const check_process&) = delete;
    check_process& operator=(const check_process&) = delete;
    ~check_process() {
        if (id_ == 0 || waitpid(id_, nullptr, WNOHANG) != 0) return;
        kill(id_, SIGKILL);
        wait();
    }

    /// Its wait status; none if the application ignores its children's ends, or has collected this one.
    std::optional<int> wait() {
        int status = 0;
        pid_t ended = 0;
        while ((ended = waitpid(id_, &status, 0)) < 0 && errno == EINTR) continue;
        id_ = 0;
        return ended < 0 ? std::nullopt : std::optional(status);
    }

private:
    pid_t id_ = 0;
};

enum class line_end { complete, closed, overdue };

line_end read_line(const file& reports, std::string& line) {
    line.clear();
    // Counting polls leaves out the time for which the job was stopped or the machine asleep.
    for (auto polls = longest_step / std::chrono::milliseconds(poll_milliseconds); polls > 0;) {
        pollfd waiting{reports.descriptor(), POLLIN, 0};
        const int ready = poll(&waiting, 1, poll_milliseconds);
        if (ready == 0) --polls;
        if (ready <= 0) {
            check_interruption();
            continue;
        }
        char letter = 0;
        if (reports.read(std::as_writable_bytes(std::span(&letter, 1))) == 0) return line_end::closed;
        if (letter == '\n') return line_end::complete;
        line += letter;
    }
    return line_end::overdue;
}

check_outcome outcome_of_death(std::optional<int> status, const std::string& step) {
    const int signal = status && WIFSIGNALED(*status) ? WTERMSIG(*status) : 0;
    const std::string how = !status       ? "no status"
                            : signal != 0 ? strsignal(signal)
                                          : fmt::format("exit status {}", WEXITSTATUS(*status));
    const bool is_own_doing = signal == 0 || signal == SIGSEGV || signal == SIGBUS || signal == SIGILL ||
                              signal == SIGFPE || signal == SIGABRT || signal == SIGTRAP;
    if (step.empty() || !is_own_doing) return {fmt::format("{} ended early ({})", helper_path(), how)};
    return {fmt::format("{}it crashed in {} ({})", check_report::failed, step, how), status.has_value()};
}

}  // namespace

check_outcome run_check_process(const std::string& identity) try {
    const auto judging = without_reentry();
    std::array<int, 2> ends{};
    check_system_call(pipe2(ends.data(), O_CLOEXEC));
    const file reports(ends[0]);
    check_process running(identity, file(ends[1]));
    std::string step;
    for (std::string line;; step = line.substr(check_report::step.size())) {
        const line_end end = read_line(reports, line);
        if (end == line_end::closed) return outcome_of_death(running.wait(), step);
        if (end == line_end::overdue) {
            return {fmt::format("{}it hung for {} s in {}", check_report::failed, longest_step.count(),
                                step.empty() ? "starting" : step),
                    false};
        }
        if (line.starts_with(check_report::step)) continue;
        // The program has files of the driver's to remove, so it gets time to end by itself.
        std::string rest;
        if (read_line(reports, rest) == line_end::closed) running.wait();
        return {line};
    }
} catch (const std::system_error& failure) {
    return {failure.what()};
}

}  // namespace lazy::detail
