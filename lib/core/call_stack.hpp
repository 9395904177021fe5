#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

// C++ operators cannot take the line of their call, so a profile finds it on the stack.
namespace lazy::detail {

/// Return addresses, the innermost first, without those in this library if it is a shared one.
using call_stack = std::vector<std::uintptr_t>;
call_stack current_call_stack();

/// The innermost frame that is neither this library's nor the standard library's.
struct users_frame {
    /// Without debugging information, a function or an address; empty if there is no such frame.
    std::string file;
    int line = 0;
};
/// One for each stack. It runs `addr2line`, once for each program or library that the stacks pass through.
std::vector<users_frame> users_frames(std::span<const call_stack* const> stacks);

}  // namespace lazy::detail
