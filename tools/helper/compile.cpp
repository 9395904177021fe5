#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <optional>

#include <lazy_array/device.hpp>
#include <lazy_array/error.hpp>
#include <lazy_array/settings.hpp>

#include "lib/cache/store.hpp"
#include "lib/runtime/background_compiler.hpp"
#include "lib/runtime/helper_program.hpp"
#include "lib/runtime/machine_code.hpp"
#include "tools/helper/commands.hpp"

namespace lazy::helper {
namespace {

using detail::helper_channel;

/// Starting again costs a second or two, and staying costs the compiler's memory.
constexpr int idle_milliseconds = 10'000;
/// A driver that hangs would hold up every worker of its cache.
constexpr unsigned longest_job_seconds = 600;
constexpr int niceness = 10;

/// Lets go of all that the application could wait for: this process, its terminal, and the files that it had open.
void detach() {
    if (fork() != 0) _exit(EXIT_SUCCESS);
    setsid();
    closefrom(helper_channel + 1);
    setpriority(PRIO_PROCESS, 0, niceness);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    std::signal(SIGALRM, SIG_DFL);
}

std::optional<detail::compile_job> next_job() {
    pollfd waiting{helper_channel, POLLIN, 0};
    // A job that arrives just before this is still read.
    if (poll(&waiting, 1, idle_milliseconds) == 0) shutdown(helper_channel, SHUT_RD);
    std::string message(detail::longest_compile_message, '\0');
    ssize_t size = 0;
    // An application that ends with reports unread leaves an error, and then its other jobs.
    do size = recv(helper_channel, message.data(), message.size(), 0);
    while (size < 0 && (errno == ECONNRESET || errno == EINTR));
    if (size <= 0) return std::nullopt;
    return detail::compile_job::from_message(std::string_view(message).substr(0, size));
}

detail::hardware& device_with(std::string_view identity) {
    for (const device& each : devices()) {
        if (each.internal().device().identity == identity) return each.internal().device();
    }
    throw device_error("a new process does not find the device");
}

std::string_view carry_out(const detail::compile_job& job) {
    // Workers take turns, so that a program that is run many times has each kernel compiled once.
    const int folder = open(job.cache_dir.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    // A cache that has been removed meanwhile stays so.
    if (folder < 0) return detail::compile_report::found;
    const detail::file turn(folder);
    flock(turn.descriptor(), LOCK_EX);
    alarm(longest_job_seconds);
    set_cache_dir(job.cache_dir);
    set_cache_limit(job.cache_limit);
    detail::hardware& target = device_with(job.device_identity);
    const bool is_new = !detail::load_binary({job.source.text, target.build_options, target.identity});
    if (is_new) detail::program::compile(target, job.source);
    detail::store_machine_code(target, job.source);
    return is_new ? detail::compile_report::compiled : detail::compile_report::found;
}

}  // namespace

void compile() {
    detach();
    while (const std::optional<detail::compile_job> job = next_job()) {
        std::string report;
        try {
            report = carry_out(*job);
        } catch (const std::exception& failure) {
            report = failure.what();
        }
        alarm(0);
        send(helper_channel, report.data(), report.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    }
}

}  // namespace lazy::helper
