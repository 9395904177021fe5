#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/harness.hpp"

// Tests that need a fresh process: another cache, a signal, an exit status.
namespace lazy::test {

using arguments = std::vector<std::string>;
/// Variables to set on top of this process's own.
using environment = std::map<std::string, std::string>;

struct process_result {
    /// The exit status, or 128 plus the number of the signal that ended it.
    int status;
    std::string output;
    std::string errors;
};

/// A running program whose output is captured. One that is not waited for is killed.
class process {
public:
    explicit process(arguments command, const environment& settings = {});
    process(const process&) = delete;
    process& operator=(const process&) = delete;
    ~process();

    void send_signal(int number) const;
    process_result wait();

private:
    scratch_directory captured_;
    pid_t id_ = 0;
};

/// Runs a program to its end.
process_result run(arguments command, const environment& settings = {});

/// The command that runs the `CHILD_PROGRAM` of this name in a new process.
arguments child(std::string_view name, const arguments& rest = {});

using child_main = int (*)(const arguments&);
std::map<std::string, child_main>& child_programs() noexcept;
bool register_child(const char* name, child_main entry) noexcept;

}  // namespace lazy::test

/// Defines the `main` of a process that a test starts with `run(child("name", {...}))`. It sees `args`.
#define CHILD_PROGRAM(name)                                                          \
    static int name(const lazy::test::arguments& args);                              \
    static const bool name##_registered = lazy::test::register_child(#name, (name)); \
    static int name([[maybe_unused]] const lazy::test::arguments& args)
