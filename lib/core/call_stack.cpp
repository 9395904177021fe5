#include "lib/core/call_stack.hpp"

#include <cxxabi.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <link.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <memory>
#include <sstream>

#include "lib/core/file.hpp"

namespace lazy::detail {
namespace {

/// Enough to get past the templates of the public headers in a build that inlines nothing,
constexpr std::size_t frames_beyond_library = 8;
/// and past the library's own frames where it is part of the program.
constexpr std::size_t frames_with_library = 40;
/// They have to fit on one command line.
constexpr std::size_t most_addresses = 8192;

/// The loaded segment that holds an address.
struct code_segment {
    /// Empty for the program itself.
    std::string path;
    std::uintptr_t base = 0, begin = 0, end = 0;
};

code_segment segment_at(std::uintptr_t address) {
    code_segment found{.path = {}, .begin = address};
    const auto visit = [](dl_phdr_info* object, std::size_t /*unused*/, void* result) {
        code_segment& wanted = *static_cast<code_segment*>(result);
        for (const auto& header : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
            const std::uintptr_t begin = object->dlpi_addr + header.p_vaddr;
            if (header.p_type != PT_LOAD || wanted.begin - begin >= header.p_memsz) continue;
            wanted = {object->dlpi_name, object->dlpi_addr, begin, begin + header.p_memsz};
            return 1;
        }
        return 0;
    };
    dl_iterate_phdr(visit, &found);
    return found;
}

/// Empty if the library is linked into something else.
const code_segment& library_code() {
    static const auto* const segment = [] {
        const code_segment own = segment_at(reinterpret_cast<std::uintptr_t>(&segment_at));
        const bool is_shared = std::filesystem::path(own.path).filename().string().starts_with("liblazy_array.");
        return new code_segment(is_shared ? own : code_segment());
    }();
    return *segment;
}

/// Empty if the program is not installed.
std::string output_of(std::vector<std::string> command) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) return {};
    const file reading(ends[0]);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    std::vector<char*> words;
    for (std::string& word : command) words.push_back(word.data());
    words.push_back(nullptr);
    pid_t child = 0;
    const int failure = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (failure != 0) return {};
    std::string text;
    std::array<char, 4096> block{};
    while (const std::size_t count = reading.read(std::as_writable_bytes(std::span(block))))
        text.append(block.data(), count);
    while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
    }
    return text;
}

bool is_system_library(const std::string& path) {
    return path.find("/libc.so") != std::string::npos || path.find("/libstdc++.so") != std::string::npos;
}

bool is_library_symbol(std::string_view symbol) {
    if (!symbol.starts_with("_Z")) return symbol == "_start";
    // Past the marks for local and nested names, and for a method's qualifiers, comes the outermost namespace.
    symbol.remove_prefix(std::min(symbol.find_first_not_of("ZNKRO", 1), symbol.size()));
    return symbol.starts_with("4lazy") || symbol.starts_with("St");
}

std::string function_name(const std::string& symbol) {
    const std::unique_ptr<char, void (*)(void*)> plain(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                       std::free);
    const std::string name = plain ? plain.get() : symbol;
    constexpr std::string_view unnamed = "(anonymous namespace)::";
    const std::size_t begin = name.starts_with(unnamed) ? unnamed.size() : 0;
    return name.substr(begin, name.find_first_of("(<", begin) - begin) + "()";
}

/// From the two lines that `addr2line` writes for a frame. Empty if that is a library's.
users_frame frame_from(const std::string& symbol, const std::string& position) {
    const std::size_t colon = position.rfind(':');
    const std::string path = position.substr(0, colon);
    const int line = colon == std::string::npos ? 0 : std::atoi(position.c_str() + colon + 1);
    const auto is_in = [&](const char* folder) { return path.find(folder) != std::string::npos; };
    if (is_library_symbol(symbol) || is_in("include/lazy_array/") || is_in("include/c++/")) return {};
    if (line > 0) return {path, line};
    return {symbol == "??" ? "" : function_name(symbol)};
}

/// Fills in the frames for addresses that all lie in one segment.
void look_up_frames(const code_segment& code, std::span<const std::uintptr_t> addresses,
                    std::map<std::uintptr_t, users_frame>& frames) {
    std::error_code ignored;
    const std::filesystem::path path =
        code.path.empty() ? std::filesystem::read_symlink("/proc/self/exe", ignored).string() : code.path;
    std::vector<std::string> command{"addr2line", "-a", "-f", "-i", "-e", path};
    // The call is the instruction before the one that it returns to.
    for (const std::uintptr_t address : addresses) command.push_back(fmt::format("{:#x}", address - 1 - code.base));
    std::istringstream lines(output_of(std::move(command)));
    std::size_t answered = 0;
    for (std::string symbol, position; std::getline(lines, symbol);) {
        if (symbol.starts_with("0x")) {
            ++answered;
        } else if (std::getline(lines, position) && answered - 1 < addresses.size()) {
            // Of the functions that are inlined at an address, the innermost comes first.
            users_frame& frame = frames[addresses[answered - 1]];
            if (frame.file.empty() && symbol != "??") frame = frame_from(symbol, position);
            if (symbol == "??") frames.erase(addresses[answered - 1]);
        }
    }
    for (const std::uintptr_t address : addresses)
        frames.try_emplace(address, users_frame{fmt::format("{}+{:#x}", path.string(), address - 1 - code.base)});
}

}  // namespace

call_stack current_call_stack() {
    struct collector {
        const code_segment& skipped = library_code();
        std::array<std::uintptr_t, frames_with_library> frames{};
        std::size_t count = 0;
    } found;
    const auto visit = [](_Unwind_Context* frame, void* state) {
        collector& stack = *static_cast<collector*>(state);
        const std::uintptr_t address = _Unwind_GetIP(frame);
        if (address == 0) return _URC_END_OF_STACK;
        if (address < stack.skipped.begin || address >= stack.skipped.end) stack.frames[stack.count++] = address;
        const std::size_t wanted = stack.skipped.end != 0 ? frames_beyond_library : frames_with_library;
        return stack.count < wanted ? _URC_NO_REASON : _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(visit, &found);
    return {found.frames.begin(), found.frames.begin() + found.count};
}

std::vector<users_frame> users_frames(std::span<const call_stack* const> stacks) {
    std::vector<std::uintptr_t> addresses;
    for (const call_stack* stack : stacks) addresses.insert(addresses.end(), stack->begin(), stack->end());
    std::ranges::sort(addresses);
    addresses.erase(std::unique(addresses.begin(), addresses.end()), addresses.end());
    std::map<std::uintptr_t, users_frame> frames;
    std::vector<users_frame> found(stacks.size());
    for (std::size_t i = 0; i < stacks.size(); ++i) {
        for (auto address = stacks[i]->begin(); address != stacks[i]->end() && found[i].file.empty(); ++address) {
            if (!frames.contains(*address)) {
                const code_segment code = segment_at(*address);
                // Its library may have been unloaded since.
                if (code.end == 0 || is_system_library(code.path)) continue;
                std::vector<std::uintptr_t> batch{*address};
                for (const std::uintptr_t other : addresses) {
                    const bool is_beside = other >= code.begin && other < code.end && other != *address;
                    if (is_beside && !frames.contains(other) && batch.size() < most_addresses) batch.push_back(other);
                }
                look_up_frames(code, batch, frames);
            }
            found[i] = frames[*address];
        }
    }
    return found;
}

}  // namespace lazy::detail
