#include "tests/support/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>
#include <utility>

namespace lazy::test {
namespace {

std::vector<std::string> environment_with(const environment& settings) {
    std::vector<std::string> entries;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string text = *entry;
        if (!settings.contains(text.substr(0, text.find('=')))) entries.push_back(text);
    }
    for (const auto& [name, value] : settings) entries.push_back(std::string(name).append("=").append(value));
    return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
    std::vector<char*> pointers(texts.size() + 1, nullptr);
    for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
    return pointers;
}

}  // namespace

process::process(arguments command, const environment& settings) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (captured_ / "output").c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (captured_ / "errors").c_str(), O_WRONLY | O_CREAT, 0600);
    std::vector<std::string> variables = environment_with(settings);
    const int failure = posix_spawnp(&id_, command.front().c_str(), &actions, nullptr, pointers_to(command).data(),
                                     pointers_to(variables).data());
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) throw std::system_error(failure, std::generic_category(), "cannot start " + command.front());
}

process::~process() {
    if (id_ == 0) return;
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
}

void process::send_signal(int number) const {
    if (id_ != 0) kill(id_, number);
}

process_result process::wait() {
    int status = 0;
    waitpid(std::exchange(id_, 0), &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(captured_ / "output"),
            read_file(captured_ / "errors")};
}

process_result run(arguments command, const environment& settings) {
    return process(std::move(command), settings).wait();
}

arguments child(std::string_view name, const arguments& rest) {
    arguments command{program_path(), "--child", std::string(name)};
    command.insert(command.end(), rest.begin(), rest.end());
    return command;
}

std::map<std::string, child_main>& child_programs() noexcept {
    static std::map<std::string, child_main> programs;
    return programs;
}

bool register_child(const char* name, child_main entry) noexcept {
    return child_programs().emplace(name, entry).second;
}

}  // namespace lazy::test
