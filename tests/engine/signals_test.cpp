// What the program has set up for signals, before and after the driver starts and compiles.
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include <lazy_array/lazy_array.hpp>

#include "tests/support/process.hpp"

using namespace lazy::test;

namespace {

constexpr int handled_status = 42;

void do_nothing(int /*unused*/) {}

/// Every handler with its flags, the thread's mask, and its alternate stack.
std::vector<std::intptr_t> signal_state() {
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, nullptr, &mask);
    stack_t stack{};
    sigaltstack(nullptr, &stack);
    std::vector<std::intptr_t> state{reinterpret_cast<std::intptr_t>(stack.ss_sp), stack.ss_flags};
    for (int number = 1; number < SIGRTMIN - 2; ++number) {
        struct sigaction action {};
        sigaction(number, nullptr, &action);
        state.push_back(reinterpret_cast<std::intptr_t>(action.sa_handler));
        state.push_back(action.sa_flags & (SA_RESTART | SA_SIGINFO | SA_ONSTACK | SA_NODEFER));
        state.push_back(sigismember(&mask, number));
    }
    return state;
}

bool doubles_correctly() { return (lazy::from_host(std::vector{1, 2}) * 2).to_vector() == std::vector{2, 4}; }

}  // namespace

CHILD_PROGRAM(compile_with_handlers) {
    for (const int number : {SIGINT, SIGTERM, SIGUSR1, SIGFPE, SIGQUIT}) std::signal(number, do_nothing);
    for (const int number : {SIGHUP, SIGPIPE, SIGCHLD}) std::signal(number, SIG_IGN);
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR2);
    pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
    const auto before = signal_state();
    lazy::current_device();
    if (signal_state() != before) return 1;
    return doubles_correctly() && signal_state() == before ? 0 : 2;
}

CHILD_PROGRAM(wait_for_blocked_signal) {
    if (!doubles_correctly()) return 1;
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &awaited, nullptr);
    kill(getpid(), SIGALRM);
    int number = 0;
    return sigwait(&awaited, &number);
}

CHILD_PROGRAM(divide_by_zero) {
    const rlimit no_core{0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    std::signal(SIGFPE, args[0] == "handled" ? +[](int /*unused*/) { _exit(handled_status); } : SIG_DFL);
    const lazy::cl_function<int(int, int)> divide("int divide(int a, int b) { return a / b; }", "divide");
    std::cout << divide(lazy::from_host(std::vector{6, 6}), lazy::from_host(std::vector{0, 3})).item(1) << std::flush;

    auto values = lazy::from_host(std::vector{0, 2});
    lazy::kernel("kernel void invert(global int* v) { v[get_global_id(0)] = 8 / v[get_global_id(0)]; }", "invert")(
        {2}, values);
    std::cout << values.item(1) << std::flush;
#ifdef __x86_64__
    asm volatile("xor %%ecx, %%ecx; idiv %%ecx" ::: "eax", "ecx", "edx");
#else
    std::raise(SIGFPE);
#endif
    return 0;
}

TEST_SUITE("signals") {
    TEST_CASE("handlers, the mask and the alternate stack survive the driver's start and a compile") {
        // Without its handler of SIGFPE, PoCL lets LLVM install its own at the first compile instead of at the start.
        for (const char* installs_at_start : {"1", "0"}) {
            const scratch_directory scratch;
            const process_result result =
                run(child("compile_with_handlers"), {{"POCL_SIGFPE_HANDLER", installs_at_start},
                                                     {"POCL_CACHE_DIR", scratch / "driver"},
                                                     {"LAZY_ARRAY_CACHE_DIR", scratch / "ours"}});
            CHECK_MESSAGE(result.status == 0, result.errors);
        }
    }

    TEST_CASE("the driver's threads take no signal that the program waits for") {
        CHECK(run(child("wait_for_blocked_signal")).status == 0);
    }

    TEST_CASE("a kernel survives a division by zero, and the program's own is its own to handle") {
        const process_result handled = run(child("divide_by_zero", {"handled"}));
        CHECK(handled.output == "24");
        CHECK(handled.status == handled_status);
        const process_result unhandled = run(child("divide_by_zero", {"unhandled"}));
        CHECK(unhandled.output == "24");
        CHECK(unhandled.status == 128 + SIGFPE);
    }
}
