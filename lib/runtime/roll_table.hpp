#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "lib/core/device_traits.hpp"
#include "lib/core/rolled_table.hpp"

// Cuts a queue's held commands into launches, and writes the table that the rolled ones among them read.
namespace lazy::detail {

class program;

/// A kernel that can stand for any sequence of short launches of its bodies.
struct rolled_program {
    program* kernel;
    std::vector<const program*> bodies;
    device_traits traits;
};

struct held_command {
    /// Null for the `filling_body`.
    program* kernel;
    std::int64_t groups;
    bool is_short;
    /// A bit for each of its buffers.
    std::uint64_t written;
    /// Where its buffers and its arguments are among those of the list.
    std::size_t first_buffer;
    std::size_t buffers;
    std::size_t first_byte;
    std::size_t bytes;
};

struct command_list {
    std::vector<held_command> commands;
    /// Buffers go by numbers, which count from 0 up to `distinct_buffers`.
    std::vector<std::uint32_t> buffers;
    std::size_t distinct_buffers = 0;
    std::vector<std::byte> arguments;

    std::span<const std::uint32_t> buffers_of(const held_command& command) const {
        return std::span(buffers).subspan(command.first_buffer, command.buffers);
    }
    std::span<const std::byte> arguments_of(const held_command& command) const {
        return std::span(arguments).subspan(command.first_byte, command.bytes);
    }
};

/// The next `count` commands as one launch. Without a `roll`, that is one command as it is.
struct scheduled_launch {
    std::size_t count = 1;
    const rolled_program* roll = nullptr;
    std::vector<std::uint32_t> buffers = {};
    rolled_arguments arguments = {};
    std::int64_t groups = 1;
};

struct roll_table {
    std::vector<scheduled_launch> launches;
    /// Empty if none is rolled.
    std::vector<std::byte> bytes;
};

/// For the commands from `first` on.
roll_table make_roll_table(const command_list& list, std::size_t first, std::span<const rolled_program> rolls);

}  // namespace lazy::detail
