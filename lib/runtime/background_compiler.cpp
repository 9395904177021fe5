#include "lib/runtime/background_compiler.hpp"

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <filesystem>
#include <system_error>

#include <lazy_array/settings.hpp>

#include "lib/cache/directory.hpp"
#include "lib/core/log.hpp"
#include "lib/runtime/counters.hpp"
#include "lib/runtime/helper_program.hpp"

namespace lazy::detail {

std::string compile_job::to_message() const {
    return fmt::format("{1}{0}{2}{0}{3}{0}{4}{0}{5}{0}{6}{0}{7}{0}{8}", '\0', device_identity, cache_dir, cache_limit,
                       source.name, source.buffers, source.argument_bytes, source.group_size, source.text);
}

compile_job compile_job::from_message(std::string_view message) {
    const auto next = [&] {
        std::string field(message.substr(0, message.find('\0')));
        message.remove_prefix(std::min(field.size() + 1, message.size()));
        return field;
    };
    compile_job job{next(), next(), std::stoll(next()), {}};
    job.source.name = next();
    for (std::size_t* number : {&job.source.buffers, &job.source.argument_bytes, &job.source.group_size})
        *number = std::stoull(next());
    job.source.text = message;
    return job;
}

background_compiler& background_compiler::get() {
    static auto* const instance = new background_compiler;
    return *instance;
}

background_compiler::ticket background_compiler::start(const hardware& device, const kernel_source& source) {
    const std::lock_guard lock(mutex_);
    auto state = std::make_shared<std::atomic<progress>>(progress::impossible);
    try {
        if (const std::string cache = cache_dir(); !cache.empty()) {
            cache_directory::create(cache).require_trust();
            *state = send(
                compile_job{device.identity, std::filesystem::absolute(cache), cache_limit(), source}.to_message());
        }
    } catch (const std::runtime_error& failure) {
        if (log_enabled()) log_line(fmt::format("cannot compile in the background: {}", failure.what()));
    }
    if (*state != progress::started) return state;
    unanswered_.emplace_back(state, source.name);
    if (log_enabled()) log_line(fmt::format("compiling {} in the background", source.name));
    return state;
}

background_compiler::progress background_compiler::send(const std::string& message) {
    if (message.size() > longest_compile_message) return progress::impossible;
    read_reports();
    if (!channel_) start_worker();
    if (::send(channel_->descriptor(), message.data(), message.size(), MSG_DONTWAIT | MSG_NOSIGNAL) >= 0)
        return progress::started;
    // A worker that has been idle takes no more jobs, and ends.
    return errno == EAGAIN || errno == EPIPE || errno == ECONNRESET ? progress::postponed : progress::impossible;
}

void background_compiler::start_worker() {
    std::array<int, 2> ends{};
    check_system_call(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()));
    file own(ends[0]);
    const pid_t starter = start_helper("compile", "", file(ends[1]), false);
    // It forks and ends at once, so the application has no child that it does not know of.
    while (waitpid(starter, nullptr, 0) < 0 && errno == EINTR) continue;
    channel_.emplace(std::move(own));
}

void background_compiler::poll() {
    const std::lock_guard lock(mutex_);
    read_reports();
}

void background_compiler::read_reports() {
    std::array<char, 4096> report;
    while (channel_) {
        const ssize_t size = recv(channel_->descriptor(), report.data(), report.size(), MSG_DONTWAIT);
        if (size < 0 && (errno == EAGAIN || errno == EINTR)) return;
        if (size > 0 && !unanswered_.empty()) {
            finish_first({report.data(), static_cast<std::size_t>(size)});
            continue;
        }
        channel_.reset();
        if (!unanswered_.empty()) finish_first(helper_path() + " ended early");
        for (const auto& each : std::exchange(unanswered_, {})) *each.first = progress::postponed;
    }
}

void background_compiler::finish_first(std::string_view report) {
    const auto [state, name] = std::move(unanswered_.front());
    unanswered_.pop_front();
    const bool is_stored = report == compile_report::compiled || report == compile_report::found;
    *state = is_stored ? progress::stored : progress::failed;
    if (report == compile_report::compiled) ++counters.kernels_compiled;
    if (!is_stored && (!std::exchange(has_reported_, true) || log_enabled()))
        log_line(fmt::format("compiling {} in the background failed: {}", name, report));
}

}  // namespace lazy::detail
