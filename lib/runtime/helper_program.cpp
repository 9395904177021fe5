#include "lib/runtime/helper_program.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <system_error>

namespace lazy::detail {
namespace {

/// The folder of the shared library, extension module or program that this code is part of.
std::filesystem::path own_folder() {
    Dl_info symbol;
    link_map* object = nullptr;
    dladdr1(reinterpret_cast<void*>(&own_folder), &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
    const bool is_program = object == nullptr || object->l_name[0] == '\0';
    std::error_code ignored;
    return std::filesystem::canonical(is_program ? "/proc/self/exe" : object->l_name, ignored).parent_path();
}

/// The loader's path may be relative, so it is resolved before the application can change its working directory.
const std::filesystem::path& program_path() {
    static const auto* const path = new std::filesystem::path(own_folder() / "lazy-array-helper");
    return *path;
}
[[maybe_unused]] const std::filesystem::path& resolved_at_load = program_path();

}  // namespace

std::string helper_path() { return program_path(); }

pid_t start_helper(std::string command, std::string argument, const file& channel, bool shows_errors) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, channel.descriptor(), helper_channel);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    if (!shows_errors) posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    std::string path = helper_path();
    const std::array<char*, 4> arguments{path.data(), command.data(), argument.data(), nullptr};
    pid_t id = 0;
    const int failure = posix_spawn(&id, path.c_str(), &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) throw std::system_error(failure, std::generic_category(), "starting " + path);
    return id;
}

}  // namespace lazy::detail
