#include "lib/runtime/signal_handlers.hpp"

#include <dlfcn.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <mutex>
#include <string_view>

namespace lazy::detail {
namespace {

using signal_action = struct sigaction;

/// Drivers leave the real-time signals alone.
constexpr int standard_signals = 32;

std::mutex mutex;
int guards = 0;
std::array<signal_action, standard_signals> programs_actions;
bool ignores_children = false;

/// For SIGFPE. Neither changes once `route_division_fault` is installed.
signal_action pocls_division_action;
signal_action programs_division_action;
bool routes_division_faults = false;

signal_action action_of(int number) {
    signal_action action{};
    sigaction(number, nullptr, &action);
    return action;
}

/// The path of the loaded file that holds `address`; empty if none does.
std::string_view file_holding(const void* address) {
    Dl_info symbol{};
    return dladdr(address, &symbol) != 0 && symbol.dli_fname != nullptr ? symbol.dli_fname : "";
}

/// Takes the last part off a path.
std::string_view take_last_part(std::string_view& path) {
    const std::size_t slash = path.rfind('/');
    const std::string_view last = path.substr(slash + 1);
    path = path.substr(0, slash == std::string_view::npos ? 0 : slash);
    return last;
}

std::string_view library_of(const signal_action& action) {
    std::string_view path = file_holding(reinterpret_cast<const void*>(action.sa_handler));
    return take_last_part(path);
}

bool is_drivers(std::string_view library) {
    constexpr std::array<std::string_view, 8> parts{"LLVM",     "clang",    "pocl",  "OpenCL",
                                                    "intelocl", "oclgrind", "comgr", "libigc"};
    return library.starts_with("lib") &&
           std::ranges::any_of(parts, [&](std::string_view part) { return library.find(part) != library.npos; });
}

/// PoCL loads each kernel from KERNEL/GROUP_SIZE/KERNEL.so in its cache, whichever thread then runs it.
bool is_in_kernel(const void* instruction) {
    std::string_view path = file_holding(instruction);
    const std::string_view library = take_last_part(path);
    const std::string_view group_size = take_last_part(path);
    return library.ends_with(".so") && group_size.find_first_of("0123456789") == 0 &&
           take_last_part(path) == library.substr(0, library.size() - 3);
}

void route_division_fault(int number, siginfo_t* cause, void* context) {
    const bool is_division = cause->si_code == FPE_INTDIV || cause->si_code == FPE_INTOVF;
    if (is_division && is_in_kernel(cause->si_addr)) return pocls_division_action.sa_sigaction(number, cause, context);

    const signal_action& action = programs_division_action;
    const bool was_sent = cause->si_code <= 0;
    if (action.sa_handler == SIG_IGN && was_sent) return;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        std::signal(number, SIG_DFL);
        std::raise(number);
        return;
    }
    if ((action.sa_flags & SA_RESETHAND) != 0) std::signal(number, SIG_DFL);
    (action.sa_flags & SA_SIGINFO) != 0 ? action.sa_sigaction(number, cause, context) : action.sa_handler(number);
}

/// Only once: a later handler of the program's may pass a fault on to this one, which must not pass it back.
void start_routing_division_faults() {
    if (routes_division_faults || pocls_division_action.sa_sigaction == nullptr) return;
    routes_division_faults = true;
    programs_division_action = action_of(SIGFPE);
    signal_action router = programs_division_action;
    router.sa_sigaction = route_division_fault;
    router.sa_flags = (router.sa_flags & (SA_ONSTACK | SA_NODEFER | SA_RESTART)) | SA_SIGINFO;
    sigaction(SIGFPE, &router, nullptr);
}

void reclaim(int number) {
    const signal_action current = action_of(number);
    signal_action& programs = programs_actions[number];
    if (current.sa_handler == programs.sa_handler) return;
    const std::string_view library = library_of(current);
    if (!is_drivers(library)) {
        programs = current;
        return;
    }
    signal_action displaced{};
    sigaction(number, &programs, &displaced);
    // PoCL installs its handler right after LLVM's, and so perhaps since the look above.
    const bool is_pocls = number == SIGFPE && library_of(displaced).starts_with("libpocl");
    if (is_pocls && !routes_division_faults) pocls_division_action = displaced;
}

void reclaim_all() {
    for (int number = 1; number < standard_signals; ++number) reclaim(number);
}

}  // namespace

handler_guard::handler_guard() {
    const std::lock_guard lock(mutex);
    if (guards++ > 0) return;
    // PoCL runs a linker, and aborts if its exit status is lost.
    ignores_children = action_of(SIGCHLD).sa_handler == SIG_IGN;
    if (ignores_children) std::signal(SIGCHLD, SIG_DFL);
    for (int number = 1; number < standard_signals; ++number) programs_actions[number] = action_of(number);
}

handler_guard::~handler_guard() {
    const std::lock_guard lock(mutex);
    reclaim_all();
    if (programs_actions[SIGFPE].sa_handler == SIG_DFL) start_routing_division_faults();
    if (--guards > 0 || !ignores_children || action_of(SIGCHLD).sa_handler != SIG_DFL) return;
    std::signal(SIGCHLD, SIG_IGN);
    while (waitpid(-1, nullptr, WNOHANG) > 0) continue;
}

void reclaim_handlers() {
    const std::lock_guard lock(mutex);
    if (guards > 0) reclaim_all();
}

void expect_division_by_zero() {
    const std::lock_guard lock(mutex);
    start_routing_division_faults();
}

}  // namespace lazy::detail
