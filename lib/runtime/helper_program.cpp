#include "lib/runtime/helper_program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <array>
#include <system_error>

#include "lib/core/shared_library.hpp"

namespace lazy::detail {

std::string helper_path() { return own_folder() + "/lazy-array-helper"; }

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
