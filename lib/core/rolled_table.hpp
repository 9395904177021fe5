#pragma once

#include <cstddef>
#include <cstdint>

// What the host tells a rolled kernel, which runs several launches of other kernels as one. The structs have twins in
// codegen/schedules/rolled.cl. A place counts bytes from the start of the table, which is the kernel's first buffer.
namespace lazy::detail {

/// The buffers that follow the table among the kernel's parameters. OpenCL promises room for 128 addresses.
inline constexpr std::size_t rolled_buffers = 96;
/// The most that one of its bodies may take.
inline constexpr std::size_t most_body_buffers = 32;
inline constexpr std::size_t most_body_argument_bytes = 1024;

/// One of the launches. Each of their groups has a ticket, and tickets count from 0 through all the commands.
struct rolled_command {
    std::uint16_t body;
    std::uint16_t groups;
    std::uint32_t first_ticket;
    /// How many tickets must be done before it starts.
    std::uint32_t awaited;
    /// Of the body's argument struct, which is followed by a byte for each of its buffers, to pick it.
    std::uint32_t place;
};

/// Every rolled kernel also has this body, which fills a few bytes of its first buffer from the start of its second.
inline constexpr std::uint16_t filling_body = 0xffff;
struct filling_arguments {
    std::uint32_t offset;
    std::uint32_t bytes;
    /// If not 0, it writes zeros, and has no second buffer.
    std::uint32_t clears;
};

struct rolled_arguments {
    /// The place of the commands, and their number.
    std::uint32_t commands;
    std::uint32_t count;
    std::uint32_t tickets;
    /// Where several groups count the tickets that are taken, and one line further those that are done.
    std::uint32_t counters;
};
inline constexpr std::size_t counter_line_bytes = 128;

}  // namespace lazy::detail
