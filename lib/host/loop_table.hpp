#pragma once

// The loops that tools/write_host_loops.cpp makes of the prelude.
namespace lazy::detail::host {

/// One op, conversion or call, on `count` elements of dense operands. A pointer operand is that pointer.
struct loop {
    void (*run)(long count, void* result, const void* const* operands);
    /// If so, the result may not take the place of an operand.
    bool rereads;
};

inline constexpr int real_types = 12;

/// Loops that do not exist are null.
struct loop_table {
    /// By op, and then by the type that it computes in.
    const loop (*ops)[real_types];
    /// From one type to another.
    const loop (*conversions)[real_types];
    /// In the order of `calls::signatures`.
    const loop* calls;
};

extern const loop_table portable_loops;
/// Only on x86-64.
extern const loop_table avx2_loops;

}  // namespace lazy::detail::host
