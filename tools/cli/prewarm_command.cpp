// Prewarms in several processes, because PoCL compiles under a process-wide lock. Each goes through all the jobs, and
// takes the kernels that no other has taken. The parent uses no device, so it can fork, and outlives a driver's crash.
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <map>
#include <thread>

#include <fmt/format.h>
#include <lazy_array/device.hpp>
#include <lazy_array/error.hpp>
#include <lazy_array/prewarm.hpp>
#include <lazy_array/settings.hpp>

#include "lib/cache/store.hpp"
#include "lib/core/file.hpp"
#include "lib/prewarm/strict.hpp"
#include "lib/runtime/machine_code.hpp"
#include "tools/cli/prewarm_jobs.hpp"
#include "tools/cli/report.hpp"

namespace lazy::cli {
namespace {

constexpr std::size_t most_processes = 256;
constexpr std::size_t no_job = SIZE_MAX;

/// What the processes share. It lies in zeroed memory, whose pages cost nothing until they are used.
struct shared_progress {
    /// Whether this is the first process to ask for `task`.
    bool claim(std::string_view task) {
        const std::size_t hash = std::hash<std::string_view>()(task) | 1;
        for (std::size_t probe = 0; probe < 4096; ++probe) {
            std::size_t holder = 0;
            if (claims[(hash / 2 + probe) % claims.size()].compare_exchange_strong(holder, hash)) return true;
            if (holder == hash) return false;
        }
        return true;
    }

    std::atomic<int> compiled, present, missing, failed;
    /// The job that each process is at.
    std::array<std::atomic<std::size_t>, most_processes> positions;
    std::array<std::atomic<std::size_t>, 1 << 20> claims;
};

class prewarmer {
public:
    prewarmer(const prewarm_options& options, const std::vector<prewarm_job>& jobs, shared_progress& shared)
        : options_(options), jobs_(jobs), shared_(shared) {}

    void run() {
        const unsigned cores = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
        const std::size_t count = options_.processes > 0 ? options_.processes : options_.only_checks ? 1 : cores;
        for (std::size_t slot = 0; slot < count; ++slot) start(slot, 0);
        while (!running_.empty()) {
            int status = 0;
            const pid_t ended = wait(&status);
            if (ended < 0 && errno != EINTR) detail::check_system_call(ended);
            const auto entry = running_.extract(ended);
            if (entry && status != 0) replace(entry.mapped(), status);
        }
    }

private:
    void start(std::size_t slot, std::size_t first_job) {
        shared_.positions[slot] = no_job;
        std::fflush(nullptr);
        const pid_t child = fork();
        detail::check_system_call(child);
        if (child == 0) {
            prctl(PR_SET_PDEATHSIG, SIGTERM);
            work(slot, first_job);
            std::exit(EXIT_SUCCESS);
        }
        running_[child] = slot;
    }

    void replace(std::size_t slot, int status) {
        const std::size_t job = shared_.positions[slot];
        fail(job == no_job ? "prewarm" : jobs_[job].origin,
             WIFSIGNALED(status) ? fmt::format("the compiling process died: {}", strsignal(WTERMSIG(status)))
                                 : fmt::format("the compiling process ended with status {}", WEXITSTATUS(status)));
        if (job != no_job) start(slot, job + 1);
    }

    void fail(std::string_view origin, std::string_view cause) {
        const std::string message = fmt::format("{}: {}\n", origin, cause);
        if (!shared_.claim(message)) return;
        ++shared_.failed;
        std::fputs(message.c_str(), stderr);
    }

    /// Choosing a device also puts the verdict on an untested driver in the cache, unless strict mode forbids that.
    std::vector<device> chosen_devices() {
        set_strict(options_.only_checks);
        std::vector<device> chosen;
        for (std::size_t i = 0; i < std::max<std::size_t>(options_.devices.size(), 1); ++i) {
            try {
                chosen.push_back(options_.devices.empty() ? current_device() : find_device(options_.devices[i]));
            } catch (const error& failure) {
                fail("prewarm", failure.what());
            }
        }
        set_strict(false);
        return chosen;
    }

    void work(std::size_t slot, std::size_t first_job) {
        const std::vector<device> chosen = chosen_devices();
        for (std::size_t job = first_job; job < jobs_.size(); ++job) {
            shared_.positions[slot] = job;
            for (const device& each : chosen) {
                const device_scope scope(each);
                try {
                    for (const wanted_kernel& wanted : kernels_of(jobs_[job], each.internal().device()))
                        provide(job, wanted);
                } catch (const std::exception& failure) {
                    fail(jobs_[job].origin, failure.what());
                }
            }
        }
        shared_.positions[slot] = no_job;
    }

    void provide(std::size_t job, const wanted_kernel& wanted) {
        const detail::kernel_source& source = wanted.source;
        detail::hardware& target = detail::current_queue().device();
        if (!shared_.claim(target.identity + source.name + source.text)) return;
        if (detail::program::load(target, source)) {
            ++shared_.present;
        } else if (options_.only_checks) {
            ++shared_.missing;
            const std::string line =
                fmt::format("{}: missing on {}: {:.200}\n", jobs_[job].origin, target.name, wanted.purpose);
            if (shared_.claim(line)) std::fputs(line.c_str(), stderr);
            const std::string cause = shared_.claim(target.identity) ? detail::why_cache_is_cold(target) : "";
            if (!cause.empty()) fmt::print(stderr, "prewarm: {}\n", cause);
        } else {
            detail::program::compile(target, source)->store(target);
            if (!detail::load_binary({source.text, target.build_options, target.identity}))
                throw io_error(fmt::format("its kernels cannot be kept in the cache \"{}\"", cache_dir()));
            ++shared_.compiled;
            fmt::print(stderr, "[{}/{}] compiled {} for {:.140}\n", job + 1, jobs_.size(), source.name, wanted.purpose);
        }
        if (!options_.only_checks) detail::store_machine_code(target, source);
    }

    const prewarm_options& options_;
    const std::vector<prewarm_job>& jobs_;
    shared_progress& shared_;
    std::map<pid_t, std::size_t> running_;
};

struct outcome {
    int compiled, present, missing, failed;
};

outcome run_processes(const prewarm_options& options, const std::vector<prewarm_job>& jobs) {
    void* const memory =
        mmap(nullptr, sizeof(shared_progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    detail::check_system_call(memory == MAP_FAILED ? -1 : 0);
    auto& shared = *static_cast<shared_progress*>(memory);
    prewarmer(options, jobs, shared).run();
    const outcome counts{shared.compiled, shared.present, shared.missing, shared.failed};
    munmap(memory, sizeof(shared_progress));
    return counts;
}

}  // namespace

void run_prewarm(const prewarm_options& options) {
    if (options.words.empty() && options.expressions.empty())
        throw value_error("prewarm needs a manifest, or an expression after -e");
    std::signal(SIGCHLD, SIG_DFL);
    const std::vector<prewarm_job> jobs = read_jobs(options);
    const outcome counts = run_processes(options, jobs);

    fmt::print("kernels: {} {}, {} already in the cache; {} failed\n",
               options.only_checks ? counts.missing : counts.compiled, options.only_checks ? "missing" : "compiled",
               counts.present, counts.failed);
    if (counts.failed > 0) throw error("not everything could be prewarmed");
    if (counts.missing > 0) throw error("the cache lacks kernels; run prewarm without --check");

    // Making room for the later kernels may have evicted earlier ones.
    prewarm_options check = options;
    check.only_checks = true;
    if (counts.compiled == 0) return;
    if (const outcome left = run_processes(check, jobs); left.missing + left.failed > 0) {
        throw error(fmt::format("the kernels do not all fit the cache's limit of {}; raise LAZY_ARRAY_CACHE_LIMIT",
                                readable_size(cache_limit())));
    }
}

}  // namespace lazy::cli
