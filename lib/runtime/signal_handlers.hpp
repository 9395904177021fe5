#pragma once

// LLVM, inside most drivers, takes over a dozen signals when it starts: it swallows SIGUSR1, and at SIGINT deletes the
// files that it is compiling. PoCL adds a handler of SIGFPE. Here the program gets its own handlers back.
namespace lazy::detail {

/// Lives while a driver starts or compiles. At its end, what the driver has installed is undone.
class handler_guard {
public:
    handler_guard();
    handler_guard(const handler_guard&) = delete;
    handler_guard& operator=(const handler_guard&) = delete;
    ~handler_guard();
};

/// Undoes it so far, while a guard lives. Handlers that the program's other threads install meanwhile stay.
void reclaim_handlers();

/// OpenCL C may divide an integer by zero, which PoCL survives by its handler of SIGFPE. From this call on, that
/// handler gets the faults of kernels, and the program's gets the rest. If the program has none, it is so from the
/// start.
void expect_division_by_zero();

}  // namespace lazy::detail
