// Threads, fork and exit. The sanitizers' quick run is made of this file.
#include <sys/wait.h>
#include <unistd.h>

#include <latch>
#include <thread>

#include <fmt/format.h>
#include <lazy_array/lazy_array.hpp>

#include "tests/cache/temporary_cache.hpp"

using lazy::lazy_array, lazy::slice;
using namespace lazy::test;

namespace {

constexpr int thread_count = 8;

/// How many of the threads, all started at once, got `false` from `work`.
template <class Work>
int failures_among_threads(const Work& work) {
    std::atomic<int> failures = 0;
    std::latch start(thread_count);
    std::vector<std::thread> threads;
    threads.reserve(thread_count);
    for (int i = 0; i < thread_count; ++i) {
        threads.emplace_back([&, i] {
            start.arrive_and_wait();
            failures += work(i) ? 0 : 1;
        });
    }
    for (std::thread& each : threads) each.join();
    return failures;
}

bool doubles_correctly() { return (lazy_array<int>{1, 2, 3} * 2).to_vector() == std::vector{2, 4, 6}; }

template <class Work>
int status_in_fork(const Work& work) {
    const pid_t forked = fork();
    if (forked == 0) {
        alarm(120);
        std::exit(work());
    }
    int status = 0;
    waitpid(forked, &status, 0);
    return status;
}

std::optional<lazy_array<float>> global_array;

}  // namespace

CHILD_PROGRAM(share_one_node) {
    const auto shared = lazy::from_host(std::vector<int>(5000, 3)) * 5 + 1;
    const int failures = failures_among_threads([&](int) { return shared.to_vector() == std::vector<int>(5000, 16); });
    fmt::print("{} compiled, {} launched", lazy::stats().kernels_compiled, lazy::stats().kernels_launched);
    return failures;
}

CHILD_PROGRAM(move_from_host_to_kernel) {
    lazy::set_host(lazy::host_use::automatic);
    constexpr int size = 1 << 20;
    const auto large = lazy::from_host(std::vector<int>(size, 3));
    const lazy_array<int> small{1, 2, 3};
    const int failures = failures_among_threads([&](int thread) {
        bool is_right = true;
        for (int rounds_left = 3; rounds_left > 0; rounds_left -= lazy::stats().kernels_launched > 0 ? 1 : 0) {
            lazy_array<int> own = small * 2;
            own(1) = thread;
            is_right = is_right && own.to_vector() == std::vector{2, thread, 6} &&
                       sum(large * 5 + thread).item() == size * (15 + thread);
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
        }
        return is_right;
    });
    fmt::print("{} compiled", lazy::stats().kernels_compiled);
    return failures;
}

CHILD_PROGRAM(fork_before_and_after) {
    if (status_in_fork([] { return doubles_correctly() ? 0 : 1; }) != 0) return 1;
    const auto pending = lazy_array<int>{1, 2, 3} * 2;
    const int refused = status_in_fork([&] {
        try {
            lazy::eval(pending);
        } catch (const lazy::device_error& failure) {
            fmt::print("{}", failure.what());
            return 0;
        }
        return 1;
    });
    return refused == 0 && doubles_correctly() ? 0 : 2;
}

CHILD_PROGRAM(leave_work_queued) {
    global_array = sin(lazy::arange<float>(1 << 22));
    lazy::eval(*global_array);
    return 0;
}

TEST_SUITE("threads") {
    TEST_CASE_FIXTURE(temporary_cache, "threads that evaluate one node on a cold cache compile and launch it once") {
        const process_result result = run(child("share_one_node"), for_child());
        CHECK_MESSAGE(result.status == 0, result.errors);
        CHECK(result.output == "1 compiled, 1 launched");
    }

    TEST_CASE_FIXTURE(temporary_cache, "threads work on the host until the kernel arrives from the background") {
        environment settings = for_child();
        settings["LAZY_ARRAY_DEVICE"] = "cpu";
        const process_result result = run(child("move_from_host_to_kernel"), settings);
        CHECK_MESSAGE(result.status == 0, result.errors);
        CHECK(result.output == "1 compiled");
        CHECK(result.errors == "");
    }

    TEST_CASE("threads on queues of their own build on shared arrays, write and record") {
        const scratch_directory scratch;
        lazy::set_record(scratch / "app.manifest");
        const auto shared = lazy::from_host(std::vector<int>(300, 2)) * 2;
        CHECK(failures_among_threads([&](int thread) {
                  const lazy::device_scope scope(thread % 2 == 0 ? lazy::current_device()
                                                                 : lazy::current_device().new_queue());
                  bool is_right = true;
                  for (int round = 0; round < 40; ++round) {
                      lazy_array<int> own = shared;
                      own(slice(0, 10 + round)) = thread;
                      is_right = is_right && sum(own).item() == (10 + round) * thread + (290 - round) * 4;
                  }
                  return is_right;
              }) == 0);
        lazy::set_record("");
        CHECK(shared.to_vector() == std::vector<int>(300, 4));
    }

    TEST_CASE("a child forked before the first use works, and one forked after it throws") {
        const process_result result = run(child("fork_before_and_after"));
        CHECK_MESSAGE(result.status == 0, result.errors);
        CHECK(result.output.find("do not survive fork") != std::string::npos);
    }

    TEST_CASE("returning from main with a global array and a new kernel queued is a clean exit") {
        const scratch_directory scratch;
        for (int round = 0; round < 6; ++round) {
            // A new cache makes the kernel new, and a new driver's cache has it unpacked or generated afresh.
            const process_result result =
                run(child("leave_work_queued"), {{"LAZY_ARRAY_CACHE_DIR", scratch / fmt::format("ours{}", round / 3)},
                                                 {"POCL_CACHE_DIR", scratch / fmt::format("drivers{}", round)}});
            CHECK(result.status == 0);
            CHECK(result.errors.empty());
        }
    }
}
